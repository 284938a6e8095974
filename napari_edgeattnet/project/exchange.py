"""Labels into a project, and out of it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from napari_edgeattnet.coco import Record, write_records
from napari_edgeattnet.coco.masks import write_masks
from napari_edgeattnet.coco.record import entries_of
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import State
from napari_edgeattnet.files import safe_name
from napari_edgeattnet.frames import frame_name
from napari_edgeattnet.project.folder import Project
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


class FinishedWork:
    """A project's finished records. A correction takes the place of the import it began as."""

    def __init__(self, project: Project, only_approved: bool = False) -> None:
        self._project, self._all = project, project.headers()
        self._states = {State.APPROVED} if only_approved else {State.APPROVED, State.DONE}
        self._word = "approved" if only_approved else "done"
        finished = [header for header in self._all if header.state in self._states]
        if not finished:
            left_out = counted(len(project.frames()), "frame")
            raise InputError(
                f"{project.folder}: no frame is marked {self._word}; left out {left_out}"
            )
        corrected = {(header.frame, header.corrects) for header in finished}
        self._chosen = [one for one in finished if (one.frame, one.annotator) not in corrected]

    def records(self) -> Iterator[Record]:
        # Somebody may have taken a record up again since its header was read.
        saved = self._project.load_all(self._chosen)
        return (one.record for one in saved if one.record.labels.state in self._states)

    def exported_to(self, path: Path) -> Exported:
        frames = {header.frame for header in self._chosen}
        left_out = {*self._project.frames(), *(header.frame for header in self._all)} - frames
        unfinished = sum(
            one.state in (State.IN_PROGRESS, State.SENT_BACK) and one.frame in frames
            for one in self._all
        )
        return Exported(path, self._word, len(frames), len(left_out), unfinished)


def export_project(
    project: Project, path: Path, form: str = "magfilo", only_approved: bool = False
) -> Exported:
    """Write each annotator's record, or only the approved ones, as magfilo, coco or png."""
    work = FinishedWork(project, only_approved)
    is_among_labels = path.resolve().is_relative_to((project.folder / "labels").resolve())
    if is_among_labels or path.name == "project.json":
        raise InputError(f"{path}: is a project's own file; choose another name")
    if form == "png":
        _export_masks(work.records(), path, only_approved)
    else:
        write_records(work.records(), path, plain=form == "coco")
    return work.exported_to(path)


def snapshot(project: Project, path: Path) -> list[Path]:
    """Export a copy for a training run, safe from further edits. Returns the frames' folders."""
    export_project(project, path)
    return sorted({file.parent for file in project.frames().values() if file.exists()})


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
