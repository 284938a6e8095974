"""A project: a folder of small files, one for each frame and annotator."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from napari_edgeattnet.coco import Record
from napari_edgeattnet.coco.categories import NAMES
from napari_edgeattnet.coco.record import entries_of, record_of
from napari_edgeattnet.coco.schema import Origin
from napari_edgeattnet.errors import InputError, blaming
from napari_edgeattnet.filaments import Labels
from napari_edgeattnet.files import safe_name, user_folder
from napari_edgeattnet.frames import frames_by_name, gong_time
from napari_edgeattnet.project.schema import (
    Bookmark,
    Header,
    LabelsFile,
    Location,
    ProjectFile,
    Survey,
)

_CATEGORY_NAMES = {str(id_): name for id_, name in NAMES.items()}
_LONGEST_NAME = 300  # so that a header always fits its extent


class StaleError(InputError):
    """Somebody else saved this record since it was read."""


class Saved(NamedTuple):
    record: Record
    revision: int


class Project:
    def __init__(self, folder: Path | str) -> None:
        """Nothing is written until there is something to keep."""
        self.folder = Path(folder).absolute()
        self.context = self.folder / "context"  # frames to look at, which are not in the queue
        self._file = self.folder / "project.json"

    @classmethod
    def existing(cls, folder: Path | str) -> Project:
        project = cls(folder)
        if not project._file.is_file():
            raise InputError(f"{folder}: is not a project (it has no project.json)")
        return project

    @classmethod
    def default_for(cls, files: list[Path]) -> Project:
        """The project of some frames' folder, among this user's own."""
        home, named = user_folder() / "projects", frames_by_name(files)
        folder = Path(os.path.commonpath([file.parent for file in files])).resolve()
        usual = cls(home / safe_name(folder.name, str(folder)))
        if usual._file.exists():
            return usual
        # The frames may have been opened through another folder before, or have moved since.
        for other in (cls(file.parent) for file in sorted(home.glob("*/project.json"))):
            with suppress(InputError):
                for name, known in other.frames().items():
                    moved = not known.exists() and gong_time(name)
                    if name in named and (moved or known.resolve() == named[name].resolve()):
                        return other
        return usual

    @property
    def is_default(self) -> bool:
        return self.folder.parent == (user_folder() / "projects").absolute()

    def frames(self) -> dict[str, Path]:
        """Each frame's file, by frame name. A file may have gone missing."""
        listed = ProjectFile.read(self._file) or ProjectFile()
        return {name: self._located(listed.frames[name]) for name in sorted(listed.frames)}

    def _located(self, location: Location) -> Path:
        beside = Path(os.path.normpath(self.folder / location.relative))
        return beside if beside.exists() else Path(location.absolute)

    def add_frames(self, files: Iterable[Path]) -> None:
        """Refer to more frames, or find again those that moved."""
        with self._locked(self.folder):
            known = self.frames()
            present = [file for file in known.values() if file.exists()]
            found = known | frames_by_name([*present, *files])
            locations = {
                name: Location(relative=self._way_to(file), absolute=str(file))
                for name, file in found.items()
            }
            listed = ProjectFile(frames=locations)
            if listed != ProjectFile.read(self._file):
                listed.write(self._file)

    def _way_to(self, file: Path) -> str:
        same_drive = file.drive == self.folder.drive
        return Path(os.path.relpath(file, self.folder) if same_drive else file).as_posix()

    def headers(self, frame: str | None = None) -> list[Header]:
        """Every annotator's record of one frame, or of all frames."""
        labels = self.folder / "labels"
        paths = (
            (labels / safe_name(frame)).glob("[!.]*.json") if frame else labels.glob("*/[!.]*.json")
        )
        found = ((path, Header.read(path)) for path in sorted(paths))
        # A copy that a sync tool or a person left beside a record is not a second record.
        return [one for path, one in found if one and path == self._path(one.frame, one.annotator)]

    @staticmethod
    def shown_to(annotator: str, headers: list[Header], blind: bool = False) -> Header | None:
        """Of one frame's records: the annotator's own, or else an import, finished ones first."""
        usable = (
            one for one in headers if (one.imported and not blind) or one.annotator == annotator
        )
        return min(
            usable,
            key=lambda one: (one.annotator != annotator, not one.state.is_finished),
            default=None,
        )

    def load(self, frame: str, annotator: str) -> Saved | None:
        path = self._path(frame, annotator)
        stored = LabelsFile.read(path)
        if stored is None:
            return None
        with blaming(path):
            Origin.model_validate(stored.origin)
            record = record_of(stored.image, stored.annotations, _CATEGORY_NAMES, stored.origin)
        labels = replace(record.labels, comments=stored.comments)
        return Saved(replace(record, annotator=stored.annotator, labels=labels), stored.revision)

    def load_shown(self, frame: str, annotator: str, blind: bool) -> Record | None:
        header = self.shown_to(annotator, self.headers(frame), blind)
        saved = header and self.load(frame, header.annotator)
        return saved.record if saved else None

    def load_all(self, headers: Iterable[Header]) -> Iterator[Saved]:
        return filter(None, (self.load(header.frame, header.annotator) for header in headers))

    def header(self, frame: str, annotator: str) -> Header | None:
        return Header.read(self._path(frame, annotator))

    def revision(self, frame: str, annotator: str) -> int:
        """How often this record has been saved."""
        header = self.header(frame, annotator)
        return header.revision if header else 0

    def save(
        self, record: Record, over_revision: int, *, imported: bool = False, seconds: float = 0
    ) -> int:
        """Replace the revision that was read, and give the new one. `seconds` of work are added."""
        frame, path = record.frame, self._path(record.frame, record.annotator)
        if max(map(len, (frame, record.annotator, record.corrects or ""))) > _LONGEST_NAME:
            raise InputError(f"{frame[:40]}: a name is over {_LONGEST_NAME} characters long")
        image, annotations = entries_of(record, with_anatomy=False)
        with self._locked(path.parent):
            old = Header.read(path)
            if (old.revision if old else 0) != over_revision:
                raise StaleError(f"{frame}: was changed in another window")
            LabelsFile(
                revision=over_revision + 1,
                frame=frame,
                annotator=record.annotator,
                state=record.labels.state,
                corrects=record.corrects,
                imported=imported or bool(old and old.imported),
                filaments=len(annotations),
                seconds=round(seconds + (old.seconds if old else 0), 1),
                comments=record.labels.comments,
                origin=record.origin,
                image=image,
                annotations=annotations,
            ).write(path)
        return over_revision + 1

    def amend(self, seen: Saved, labels: Labels) -> Saved:
        """Change somebody's record, provided that it is still as it was seen."""
        record = replace(seen.record, labels=labels)
        return Saved(record, self.save(record, seen.revision))

    def bookmark(self, annotator: str) -> Bookmark:
        with suppress(InputError):  # it holds no work, so a damaged one is no reason to stop
            return Bookmark.read(self._aside("bookmarks", annotator)) or Bookmark()
        return Bookmark()

    def set_bookmark(self, annotator: str, bookmark: Bookmark) -> None:
        with suppress(InputError):  # looking through a read-only project is fine
            bookmark.write(self._aside("bookmarks", annotator))

    def survey(self, frame: str) -> Survey:
        with suppress(InputError):
            return Survey.read(self._aside("index", frame)) or Survey()
        return Survey()

    def set_survey(self, frame: str, survey: Survey) -> None:
        with suppress(InputError):
            survey.write(self._aside("index", frame))

    def _aside(self, folder: str, name: str) -> Path:
        return self.folder / folder / f"{safe_name(name)}.json"

    def _path(self, frame: str, annotator: str) -> Path:
        return self.folder / "labels" / safe_name(frame) / f"{safe_name(annotator)}.json"

    @contextmanager
    def _locked(self, folder: Path) -> Iterator[None]:
        lock = FileLock(folder / ".lock", timeout=5, poll_interval=0.005)
        with blaming(folder):
            folder.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()
