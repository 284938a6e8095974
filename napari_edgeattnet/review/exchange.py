"""Labels into a project, and out of it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from napari_edgeattnet.coco import Record, write_records
from napari_edgeattnet.coco.masks import write_masks
from napari_edgeattnet.coco.record import entries_of
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import State
from napari_edgeattnet.files import safe_name
from napari_edgeattnet.frames import frame_name
from napari_edgeattnet.review.project import Project
from napari_edgeattnet.review.stored import Header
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
    state: str
    frames: int
    left_out: int
    unfinished_corrections: int

    def __str__(self) -> str:
        text = f"Exported {counted(self.frames, f'{self.state} frame')} to {self.path}"
        text += f"; left out {counted(self.left_out, 'frame')} not marked {self.state}"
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
            result.done += record.labels.state.is_finished
            result.unfinished += not record.labels.state.is_finished
    return result


def exportable(project: Project, only_approved: bool = False) -> list[Header]:
    """The finished records. A finished correction takes the place of the import it began as."""
    states = {State.APPROVED} if only_approved else {State.APPROVED, State.DONE}
    finished = [header for header in project.headers() if header.state in states]
    if not finished:
        word, count = "approved" if only_approved else "done", len(project.frames())
        raise InputError(
            f"{project.folder}: no frame is marked {word}; left out {counted(count, 'frame')}"
        )
    corrected = {(header.frame, header.corrects) for header in finished}
    return [header for header in finished if (header.frame, header.annotator) not in corrected]


def export_project(
    project: Project, path: Path, form: str = "magfilo", only_approved: bool = False
) -> Exported:
    """Write each annotator's record, or only the approved ones, as magfilo, coco or png."""
    headers, chosen = project.headers(), exportable(project, only_approved)
    frames, word = {header.frame for header in chosen}, "approved" if only_approved else "done"
    left_out = len({*project.frames(), *(header.frame for header in headers)} - frames)
    if (
        path.resolve().is_relative_to((project.folder / "labels").resolve())
        or path.name == "project.json"
    ):
        raise InputError(f"{path}: is a project's own file; choose another name")
    # Somebody may have taken a record up again since its header was read.
    states = {State.APPROVED} if only_approved else {State.APPROVED, State.DONE}
    records = (one.record for one in project.load_all(chosen) if one.record.labels.state in states)
    if form == "png":
        _export_masks(records, path, only_approved)
    else:
        write_records(records, path, plain=form == "coco")
    unfinished = sum(
        one.state in (State.IN_PROGRESS, State.SENT_BACK) and one.frame in frames for one in headers
    )
    return Exported(path, word, len(frames), left_out, unfinished)


def _export_masks(records: Iterable[Record], folder: Path, only_approved: bool) -> None:
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder}: masks need a new or empty folder, so that no old ones mix in")
    for record in records:
        name = (
            record.frame
            if re.fullmatch(r"\w[\w .-]{4,99}", record.frame)
            else safe_name(record.frame)
        )
        write_masks(record, folder if only_approved else folder / safe_name(record.annotator), name)
