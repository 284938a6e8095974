"""Labels into a project, and out of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from napari_edgeattnet.coco import Record, write_records
from napari_edgeattnet.coco.record import entries_of
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import State
from napari_edgeattnet.frames import frame_name
from napari_edgeattnet.review.project import Project
from napari_edgeattnet.wording import counted


@dataclass
class Imported:
    done: int = 0
    unfinished: int = 0
    unchanged: int = 0
    kept: int = 0
    without_image: int = 0

    def __str__(self) -> str:
        notes = {
            "model-made or unfinished, and waiting for review": self.unfinished,
            "already in the project": self.unchanged,
            "not imported, since the project holds other work under that annotator": self.kept,
            "without an image, and hidden until you open the frames": self.without_image,
        }
        parts = [f"{count} {what}" for what, count in notes.items() if count]
        return (
            "; ".join([f"Imported {counted(self.done + self.unfinished, 'record')}", *parts]) + "."
        )


@dataclass(frozen=True)
class Exported:
    path: Path
    frames: int
    left_out: int
    unfinished_corrections: int

    def __str__(self) -> str:
        text = f"Exported {counted(self.frames, 'done frame')} to {self.path}"
        text += f"; left out {counted(self.left_out, 'frame')} not marked done"
        if self.unfinished_corrections:
            text += (
                f", and {counted(self.unfinished_corrections, 'unfinished record')} of the others"
            )
        return text + "."


def import_records(project: Project, records: Sequence[Record], files: Sequence[Path]) -> Imported:
    """Add records, and those of `files` that they name. A person's work is never replaced."""
    wanted = {record.frame for record in records}
    project.add_frames(file for file in files if frame_name(file) in wanted)
    known, result = project.frames(), Imported()
    for record in records:
        result.without_image += record.frame not in known
        old = project.load(record.frame, record.annotator)
        if old and entries_of(old.record, with_anatomy=False) == entries_of(
            record, with_anatomy=False
        ):
            result.unchanged += 1
        elif old and old.record.labels.state is not State.PROPOSED:
            result.kept += 1
        else:
            project.save(record, old.revision if old else 0, imported=True)
            result.done += record.labels.state is State.DONE
            result.unfinished += record.labels.state is not State.DONE
    return result


def export_project(project: Project, path: Path) -> Exported:
    """Write the done records. A finished correction takes the place of the import it began as."""
    headers = project.headers()
    done = [header for header in headers if header.state is State.DONE]
    corrected = {(header.frame, header.corrects) for header in done}
    done = [header for header in done if (header.frame, header.annotator) not in corrected]
    frames = {header.frame for header in done}
    left_out = len({*project.frames(), *(header.frame for header in headers)} - frames)
    if not done:
        raise InputError(
            f"{project.folder}: no frame is marked done; left out {counted(left_out, 'frame')}"
        )
    saved = (project.load(header.frame, header.annotator) for header in done)
    write_records(
        (one.record for one in saved if one and one.record.labels.state is State.DONE), path
    )
    unfinished = sum(one.state is State.IN_PROGRESS and one.frame in frames for one in headers)
    return Exported(path, len(frames), left_out, unfinished)
