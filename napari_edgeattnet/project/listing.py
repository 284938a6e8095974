"""project.json: which frames a project has, and where their files are."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.files import locked
from napari_edgeattnet.frames.names import family_of
from napari_edgeattnet.project import migration
from napari_edgeattnet.project.schema import FrameEntry, Location, ProjectFile
from napari_edgeattnet.project.syncing import with_conflicted_copies

_MOST_MISSING = 4  # files of a frame that are not here are kept: they may be a colleague's


class Listing:
    def __init__(self, folder: Path) -> None:
        self._folder, self.path = folder, folder / "project.json"
        self._known: tuple[object, ProjectFile, dict[str, list[str]]] | None = None

    @property
    def stored(self) -> ProjectFile:
        """The file's content, which is the same object until the file changes."""
        return self._current()[0]

    def namesakes(self, name: str) -> list[str]:
        """The frames whose files have names like this one, the plainest first."""
        return self._current()[1].get(family_of(name), [])

    def files(self, name: str) -> list[Path]:
        """A frame's files, some of which may have gone missing."""
        return self.located(self.stored.frames.get(name))

    def located(self, entry: FrameEntry | None) -> list[Path]:
        return list(map(self._located, entry.files)) if entry else []

    def frames(self) -> dict[str, list[Path]]:
        entries = sorted(self.stored.frames.items())
        return {name: self.located(entry) for name, entry in entries}

    def is_north_up(self, name: str) -> bool:
        entry = self.stored.frames.get(name)
        return bool(entry and entry.north_up)

    def state_north_up(self, names: Iterable[str], north_up: bool = True) -> None:
        with self.changing() as listed:
            for name in listed.frames.keys() & set(names):
                listed.frames[name] = listed.frames[name].model_copy(update={"north_up": north_up})

    def entry_with(self, name: str, files: list[Path]) -> FrameEntry:
        """A frame's entry, with `files` as those that it has here."""
        old = self.stored.frames.get(name) or FrameEntry(files=[])
        known = {self._located(one): one for one in old.files}
        missing = [one for file, one in known.items() if file not in files and not file.exists()]
        here = [self._location(file, known.get(file)) for file in files]
        return FrameEntry(files=[*here, *missing[:_MOST_MISSING]], north_up=old.north_up)

    @contextmanager
    def changing(self) -> Iterator[ProjectFile]:
        """A copy to change, which is saved if it was."""
        self._current()  # migrating takes the lock by itself
        with locked(self._folder):
            self._known = None
            old = self.stored
            new = old.model_copy(update={"frames": dict(old.frames)})
            yield new
            if new != old or not self.path.exists():
                new.write(self.path)

    def _current(self) -> tuple[ProjectFile, dict[str, list[str]]]:
        stamp = None
        with suppress(OSError):
            status = self.path.stat()
            stamp = status.st_ino, status.st_mtime_ns, status.st_size
        known = self._known
        if known is None or known[0] != stamp:
            listed, families = self._read(), defaultdict(list)
            for name in sorted(listed.frames, key=lambda name: (len(name), name)):
                families[family_of(name)].append(name)
            known = self._known = stamp, listed, dict(families)
        return known[1:]

    def _read(self) -> ProjectFile:
        if migration.is_old(self.path):
            with suppress(InputError), locked(self._folder):  # it may be on a read-only drive
                if migration.is_old(self.path):
                    migration.converted_listing(self.path).write(self.path)
        if migration.is_old(self.path):
            return migration.converted_listing(self.path)
        return with_conflicted_copies(ProjectFile.read(self.path) or ProjectFile(), self.path)

    def _located(self, location: Location) -> Path:
        beside = Path(os.path.normpath(self._folder / location.relative))
        return beside if beside.exists() else Path(location.absolute)

    def _location(self, file: Path, old: Location | None) -> Location:
        size = old.size if old else None
        with suppress(OSError):
            size = file.stat().st_size
        way = os.path.relpath(file, self._folder) if file.drive == self._folder.drive else file
        return Location(relative=Path(way).as_posix(), absolute=str(file), size=size)
