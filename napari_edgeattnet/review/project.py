"""A project: a folder of small files, one for each frame and annotator."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from filelock import FileLock
from pydantic import BaseModel
from pydantic_core import from_json

from napari_edgeattnet.coco import Record
from napari_edgeattnet.coco.categories import NAMES
from napari_edgeattnet.coco.reading import check_format
from napari_edgeattnet.coco.record import entries_of, record_of
from napari_edgeattnet.coco.schema import FORMAT, Json
from napari_edgeattnet.errors import InputError, blaming
from napari_edgeattnet.filaments import State
from napari_edgeattnet.files import user_folder, write_atomically
from napari_edgeattnet.frames import frames_by_name, gong_time

_CATEGORY_NAMES = {str(id_): name for id_, name in NAMES.items()}


class StaleError(InputError):
    """Somebody else saved this record since it was read."""


class Stored(BaseModel):
    format: int = FORMAT


class Header(Stored):
    """The start of a labels file, which is all that lists need."""

    revision: int
    frame: str
    annotator: str
    state: State
    corrects: str | None = None
    imported: bool = False


class LabelsFile(Header):
    origin: Json
    image: Json
    annotations: list[Json]


class Location(BaseModel):
    """Both ways to a frame's file, so the project can move alone or with its frames."""

    relative: str
    absolute: str


class ProjectFile(Stored):
    frames: dict[str, Location] = {}


class Bookmark(Stored):
    """Where an annotator stopped, and how they were working."""

    frame: str | None = None
    model: str | None = None
    blind: bool = False


class Saved(NamedTuple):
    record: Record
    revision: int


Schema = TypeVar("Schema", bound=Stored)


class Project:
    def __init__(self, folder: Path | str) -> None:
        """Nothing is written until there is something to keep."""
        self.folder = Path(folder).absolute()
        self._file = self.folder / "project.json"

    @classmethod
    def existing(cls, folder: Path | str) -> "Project":
        project = cls(folder)
        if not project._file.is_file():
            raise InputError(f"{folder}: is not a project (it has no project.json)")
        return project

    @classmethod
    def default_for(cls, files: list[Path]) -> "Project":
        """The project of some frames' folder, among this user's own."""
        home, named = user_folder() / "projects", frames_by_name(files)
        folder = Path(os.path.commonpath([file.parent for file in files])).resolve()
        usual = cls(home / _file_name(folder.name, str(folder)))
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
        listed = _read(self._file, ProjectFile) or ProjectFile()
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
            if listed != _read(self._file, ProjectFile):
                _write(self._file, listed)

    def _way_to(self, file: Path) -> str:
        same_drive = file.drive == self.folder.drive
        return Path(os.path.relpath(file, self.folder) if same_drive else file).as_posix()

    def headers(self, frame: str | None = None) -> list[Header]:
        """Every annotator's record of one frame, or of all frames."""
        labels = self.folder / "labels"
        paths = sorted(
            (labels / _file_name(frame)).glob("[!.]*.json")
            if frame
            else labels.glob("*/[!.]*.json")
        )
        found = ((path, _read(path, Header)) for path in paths)
        # A copy that a sync tool or a person left beside a record is not a second record.
        return [one for path, one in found if one and path == self._path(one.frame, one.annotator)]

    @staticmethod
    def shown_to(annotator: str, headers: list[Header]) -> Header | None:
        """Of one frame's records: the annotator's own, or else an import, finished ones first."""
        usable = (one for one in headers if one.imported or one.annotator == annotator)
        return min(
            usable,
            key=lambda one: (one.annotator != annotator, one.state is not State.DONE),
            default=None,
        )

    def states(self, annotator: str) -> dict[str, State]:
        """How far each frame is, as this annotator sees it."""
        states = {}
        for frame in self.frames():
            with suppress(InputError):  # a damaged file is reported when its frame is opened
                if header := self.shown_to(annotator, self.headers(frame)):
                    states[frame] = header.state
        return states

    def load(self, frame: str, annotator: str) -> Saved | None:
        path = self._path(frame, annotator)
        stored = _read(path, LabelsFile)
        if stored is None:
            return None
        with blaming(path):
            record = record_of(stored.image, stored.annotations, _CATEGORY_NAMES, stored.origin)
        return Saved(replace(record, annotator=stored.annotator), stored.revision)

    def revision(self, frame: str, annotator: str) -> int:
        """How often this record has been saved."""
        header = _read(self._path(frame, annotator), Header)
        return header.revision if header else 0

    def save(self, record: Record, over_revision: int, *, imported: bool = False) -> int:
        """Replace the revision that was read, and give the new one."""
        path = self._path(record.frame, record.annotator)
        image, annotations = entries_of(record, with_anatomy=False)
        stored = LabelsFile(
            revision=over_revision + 1,
            frame=record.frame,
            annotator=record.annotator,
            state=record.labels.state,
            corrects=record.corrects,
            imported=imported,
            origin=record.origin,
            image=image,
            annotations=annotations,
        )
        with self._locked(path.parent):
            if self.revision(record.frame, record.annotator) != over_revision:
                raise StaleError(f"{record.frame}: was changed in another window")
            _write(path, stored)
        return stored.revision

    def bookmark(self, annotator: str) -> Bookmark:
        with suppress(InputError):  # it holds no work, so a damaged one is no reason to stop
            return _read(self._bookmark_path(annotator), Bookmark) or Bookmark()
        return Bookmark()

    def set_bookmark(self, annotator: str, bookmark: Bookmark) -> None:
        _write(self._bookmark_path(annotator), bookmark)

    def _bookmark_path(self, annotator: str) -> Path:
        return self.folder / "bookmarks" / f"{_file_name(annotator)}.json"

    def _path(self, frame: str, annotator: str) -> Path:
        return self.folder / "labels" / _file_name(frame) / f"{_file_name(annotator)}.json"

    @contextmanager
    def _locked(self, folder: Path) -> Iterator[None]:
        lock = FileLock(folder / ".lock", timeout=5)
        with blaming(folder):
            folder.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()


def _file_name(text: str, identity: str | None = None) -> str:
    """A name that is safe on every file system, also those that ignore case, and yet readable."""
    digest = hashlib.sha256((identity or text).encode(errors="replace")).hexdigest()[:8]
    return f"{re.sub('[^A-Za-z0-9-]+', '_', text)[:40]}-{digest}"


def _read(path: Path, schema: type[Schema]) -> Schema | None:
    with blaming(path):
        try:
            content = path.read_bytes()
        except FileNotFoundError:
            return None
        fields = from_json(content)
        check_format(fields)
        return schema.model_validate(fields)


def _write(path: Path, content: Stored) -> None:
    write_atomically(path, content.model_dump_json().encode() + b"\n")
