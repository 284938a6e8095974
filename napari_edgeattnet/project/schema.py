"""The files of a project. docs/formats.md describes them."""

import time
import uuid
from collections.abc import Iterable
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated, ClassVar, Self

from pydantic import BaseModel, Field
from pydantic_core import from_json

from napari_edgeattnet.coco import Comment, Record, State
from napari_edgeattnet.coco.categories import NAMES
from napari_edgeattnet.coco.reading import check_format
from napari_edgeattnet.coco.record import RESOLUTION, person_key, record_of
from napari_edgeattnet.coco.schema import FORMAT, Json, Origin
from napari_edgeattnet.errors import blaming
from napari_edgeattnet.filaments import Chirality
from napari_edgeattnet.files import write_atomically

_CATEGORY_NAMES = {str(id_): name for id_, name in NAMES.items()}


class Stored(BaseModel):
    extent: ClassVar[int] = -1  # how many bytes of the file hold these fields; -1 is all

    format: int = FORMAT

    @classmethod
    def read(cls, path: Path) -> Self | None:
        with blaming(path):
            try:
                with path.open("rb") as stream:
                    content = stream.read(cls.extent)
            except FileNotFoundError:
                return None
            fields = from_json(content, allow_partial=len(content) == cls.extent)
            check_format(fields)
            return cls.model_validate(fields)

    def write(self, path: Path) -> None:
        write_atomically(path, self.model_dump_json().encode() + b"\n")


def number_after(numbers: Iterable[int]) -> int:
    """By the clock where it can be, which orders files from machines that are apart."""
    return max([time.time_ns() // 1000, *(number + 1 for number in numbers)])


class Header(Stored):
    """The start of a labels file, which is all that lists need."""

    extent = 4096

    revision: int
    mark: str = ""  # random, since two machines that sync can count to the same revision
    state: State  # the annotator's own progress on disk; with verdicts, as a project lists it
    answered: int = 0  # the number of the last verdict that they had seen when they finished
    is_resolution: bool = False
    imported: bool = False
    filaments: int = 0
    seconds: float = 0  # that its annotator spent on it
    frame: str
    annotator: str
    corrects: str | None = None

    @property
    def author(self) -> str:
        return self.annotator + RESOLUTION * self.is_resolution


class LabelsFile(Header):
    extent = -1

    comments: tuple[Comment, ...] = ()  # the annotator's own, on skipping
    origin: Json
    image: Json
    annotations: list[Json]

    def record(self) -> Record:
        Origin.model_validate(self.origin)
        record = record_of(self.image, self.annotations, _CATEGORY_NAMES, self.origin)
        return replace(
            record,
            annotator=self.annotator,
            name=self.frame,
            state=self.state,
            comments=self.comments,
        )


class Kind(StrEnum):
    APPROVAL = "approval"
    RETURN = "return"  # sending back
    CLASSES = "classes"  # of single filaments, in the gallery


class Verdict(Stored):
    """What a reviewer said about one revision of one record. It is never changed."""

    id: str = Field(default_factory=lambda: uuid.uuid4().hex, pattern="^[0-9a-f]+$")
    number: int = 0  # later verdicts have higher ones
    kind: Kind
    reviewer: str
    author: str = ""  # of the record
    revision: int = 0
    mark: str = ""
    text: str = ""
    filament: str | None = None  # the id of the one that the text is pinned to
    classes: dict[str, Chirality] = {}  # by the filaments' digests

    def is_about(self, header: Header) -> bool:
        return person_key(self.author) == person_key(header.author)

    def is_about_revision(self, header: Header) -> bool:
        return (self.revision, self.mark) == (header.revision, header.mark)

    def given_on(self, header: Header) -> Verdict:
        """About that record. One that its annotator has answered was about an earlier revision."""
        revision = header.revision - (self.number <= header.answered)
        about = {"author": header.author, "revision": revision, "mark": header.mark}
        return self.model_copy(update=about)


class Assignment(Stored):
    """Frames that a lead gave to people, or took back. It is never changed."""

    id: str = Field(default_factory=lambda: uuid.uuid4().hex)
    number: int  # later ones have higher numbers
    frames: dict[str, list[str]]  # by person
    is_withdrawal: bool = False


class Person(Stored):
    name: str  # as it was first spelled


class Location(BaseModel):
    """Both ways to a file, so that the project can move alone or with its frames."""

    relative: str
    absolute: str
    size: int | None = None  # in bytes, which helps to find it again


class FrameEntry(BaseModel):
    files: list[Location]
    north_up: bool = False  # as a person stated


class ProjectFile(Stored):
    id: str = Field(default_factory=lambda: uuid.uuid4().hex)
    merged_into: Annotated[str, Field(pattern=r"^[\w-]+$")] | None = (
        None  # the neighbouring project that took over its work
    )
    frames: dict[str, FrameEntry] = {}


class Bookmark(Stored):
    """Where an annotator stopped, and how they were working."""

    frame: str | None = None
    model: str | None = None
    blind: bool = False
    comparing: bool = False


class Survey(Stored):
    """What has been worked out about a frame. It can all be worked out again."""

    stamp: str = ""  # of the frame's files
    flaw: str | None = None
    model: str | None = None
    uncertainty: float | None = None  # that model's
    revisions: dict[str, int] = {}
    disagreement: float | None = None  # between the records at those revisions
