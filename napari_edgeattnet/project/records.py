"""One frame's folder: a file for each record, and the verdicts on them."""

import re
import secrets
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from napari_edgeattnet.coco import Record, State
from napari_edgeattnet.coco.record import entries_of
from napari_edgeattnet.errors import InputError, blaming
from napari_edgeattnet.files import locked, safe_name, write_atomically
from napari_edgeattnet.frames.finding import are_equal
from napari_edgeattnet.project import migration, workflow
from napari_edgeattnet.project.people import People, file_name_of
from napari_edgeattnet.project.schema import Header, Kind, LabelsFile, Verdict
from napari_edgeattnet.project.workflow import Move, Progress, Verdicts

_LONGEST_NAME = 300  # so that a header always fits its extent
_RECORD_FILE = re.compile(r"[\w-]*-[0-9a-f]{8}\.json")


class StaleError(InputError):
    """Somebody else saved this record since it was read."""


class Saved(NamedTuple):
    record: Record  # as its annotator left it, with its state and comments
    reviewed: Record  # as it is exported: with what reviewers said of its filaments
    header: Header
    progress: Progress

    @property
    def revision(self) -> int:
        return self.header.revision


class ConflictedCopy(NamedTuple):
    """Another version of a record, as a sync tool leaves when two machines changed it."""

    path: Path
    header: Header

    def read(self) -> Record:
        with blaming(self.path):
            if stored := LabelsFile.read(self.path):
                return stored.record()
            raise InputError("is gone")


class FrameRecords:
    def __init__(self, folder: Path, people: People) -> None:
        self._folder, self._people = folder, people
        self._readable = folder  # elsewhere, if its records are of format 1 and cannot be written
        self._obstacle: InputError | None = None

    def headers(self) -> list[Header]:
        """Every record's header, with the state that verdicts give it."""
        headers = [one for path, one in self._files().items() if self._is_record(path, one)]
        verdicts = self.verdicts() if headers else Verdicts(())
        return [one.model_copy(update={"state": verdicts.state(one)}) for one in headers]

    def copies(self) -> list[ConflictedCopy]:
        return [
            ConflictedCopy(path, one)
            for path, one in self._files().items()
            if not self._is_record(path, one) and not are_equal(path, self.path_of(one.author))
        ]

    def verdicts(self) -> Verdicts:
        paths = self._readable.glob(
            "verdicts*/[!.]*.json"
        )  # a sync tool may have doubled the folder
        return Verdicts(filter(None, map(Verdict.read, paths)))

    def header(self, author: str) -> Header | None:
        """As it is stored, without the verdicts."""
        return self._files().get(self.path_of(author))

    def load(self, author: str) -> Saved | None:
        self._files()
        path = self.path_of(author)
        stored = LabelsFile.read(path)
        if stored is None:
            return None
        with blaming(path):
            record = stored.record()
        header, verdicts = Header(**dict(stored)), self.verdicts()
        comments = (*verdicts.comments(header), *stored.comments)
        record = replace(record, state=verdicts.state(header), comments=comments)
        progress = Progress(stored.state, stored.answered, stored.comments)
        return Saved(record, verdicts.applied_to(record, header), header, progress)

    def save(
        self,
        record: Record,
        over_revision: int,
        progress: Progress | None = None,
        *,
        seconds: float = 0,
    ) -> Header:
        """Replace the revision that was read. `seconds` of work are added."""
        progress = progress or Progress.within(record.state)
        with self._writing():
            return self._write(record, over_revision, progress, seconds)

    def take_in(
        self, record: Record, over_revision: int, *, imported: bool, seconds: float = 0
    ) -> State:
        """Save a record from elsewhere with its verdicts, unless they would end an approval."""
        with self._writing():
            if record.state is State.APPROVED and self._has_approved():
                record = replace(record, state=State.DONE)
            progress, verdicts = workflow.taken_apart(record, self.verdicts().next_number())
            header = self._write(record, over_revision, progress, seconds, imported)
            for verdict in verdicts:
                self._add(verdict.given_on(header))
        return record.state

    def give(self, verdict: Verdict, seen: Header, *, unless_approved: bool = False) -> str | None:
        """Keep a verdict on a record that is still as it was seen, and give the verdict's id."""
        if verdict.kind is Kind.RETURN and not verdict.text.strip():
            raise InputError("That needs a reason, so nothing was changed.")
        with self._writing():
            header, verdicts = Header.read(self.path_of(seen.author)), self.verdicts()
            if header is None or (header.revision, header.mark) != (seen.revision, seen.mark):
                raise StaleError(f"{seen.author} has changed these labels since. Look again.")
            move = Move.SEND_BACK if verdict.kind is Kind.RETURN else Move.APPROVE
            workflow.after(verdicts.state(header), move)
            if unless_approved and (self._has_approved() or verdicts.open_returns(header)):
                return None
            number = max(verdicts.next_number(), header.answered + 1)
            self._add(verdict.model_copy(update={"number": number}).given_on(header))
        return verdict.id

    def withdraw(self, verdict_id: str) -> None:
        """Take back a verdict, which only its own reviewer is offered."""
        with self._writing(), blaming(self._folder):
            for path in list(self._folder.glob(f"verdicts*/{verdict_id}*.json")):
                path.unlink()

    def set_aside(self, path: Path, *, leave: bool = False) -> None:
        """Keep a version of a record where it is out of the way, and no longer offered."""
        with self._writing(), blaming(path):
            name = f"{safe_name(path.name)}-{uuid.uuid4().hex[:6]}.json"
            write_atomically(self._folder / "set-aside" / name, path.read_bytes())
            if not leave:
                path.unlink()

    def _write(
        self,
        record: Record,
        over_revision: int,
        progress: Progress,
        seconds: float,
        imported: bool = False,
    ) -> Header:
        frame, path = record.frame, self.path_of(record.author)
        if max(map(len, (frame, record.annotator, record.corrects or ""))) > _LONGEST_NAME:
            raise InputError(f"{frame[:40]}: a name is over {_LONGEST_NAME} characters long")
        old = Header.read(path)
        if (old.revision if old else 0) != over_revision:
            raise StaleError(f"{frame}: was changed in another window")
        record = replace(record, state=progress.state, north_up=False)
        image, annotations = entries_of(record, with_anatomy=False)
        stored = LabelsFile(
            revision=over_revision + 1,
            mark=secrets.token_hex(6),
            state=progress.state,
            answered=progress.answered,
            is_resolution=bool(record.resolves),
            imported=imported or bool(old and old.imported),
            filaments=len(annotations),
            seconds=round(seconds + (old.seconds if old else 0), 1),
            frame=frame,
            annotator=self._people.register(record.annotator),
            corrects=record.corrects,
            comments=progress.reasons,
            origin=record.origin,
            image=image,
            annotations=annotations,
        )
        stored.write(path)
        return Header(**dict(stored))

    def _add(self, verdict: Verdict) -> None:
        verdict.write(self._folder / "verdicts" / f"{verdict.id}.json")

    def _has_approved(self) -> bool:
        return any(one.state is State.APPROVED for one in self.headers())

    @contextmanager
    def _writing(self) -> Iterator[None]:
        self._files()  # migrating takes the lock by itself
        if self._obstacle:
            raise self._obstacle
        with locked(self._folder):
            yield

    def path_of(self, author: str) -> Path:
        return self._readable / file_name_of(author)

    def _is_record(self, path: Path, header: Header) -> bool:
        return path == self.path_of(header.author) and self._folder.name == safe_name(header.frame)

    def _files(self) -> dict[Path, Header]:
        """The header of every labels file, once any of format 1 have been migrated."""
        files = _headers_in(self._readable)
        if old := [path for path, one in files.items() if migration.is_old_record(path, one)]:
            try:
                migration.upgrade_records(self._folder, old, self._people)
            except InputError as error:
                self._read_from_a_copy(error)
            return _headers_in(self._readable)
        return files

    def _read_from_a_copy(self, obstacle: InputError) -> None:
        """A project on a read-only drive can still be looked at and exported."""
        if not isinstance(_root_cause(obstacle), OSError):
            raise obstacle
        self._scratch = tempfile.TemporaryDirectory()
        self._readable, self._obstacle = Path(self._scratch.name), obstacle
        with blaming(self._folder):
            for file in self._folder.rglob("[!.]*.json"):
                copy = self._readable / file.relative_to(self._folder)
                copy.parent.mkdir(exist_ok=True)
                shutil.copy2(file, copy)
        migration.upgrade_records(self._readable, list(_headers_in(self._readable)), self._people)


def _root_cause(error: BaseException) -> BaseException:
    return _root_cause(error.__cause__) if error.__cause__ else error


def _headers_in(folder: Path) -> dict[Path, Header]:
    headers = {}
    for path in sorted(folder.glob("[!.]*.json*")):
        try:
            if header := Header.read(path):
                headers[path] = header
        except InputError:
            if _RECORD_FILE.fullmatch(path.name):  # any other file is not ours to worry about
                raise
    return headers
