"""The files of a project. docs/formats.md describes them."""

from pathlib import Path
from typing import ClassVar, Self

from pydantic import BaseModel
from pydantic_core import from_json

from napari_edgeattnet.coco.reading import check_format
from napari_edgeattnet.coco.schema import FORMAT, Json
from napari_edgeattnet.errors import blaming
from napari_edgeattnet.filaments import Comment, State
from napari_edgeattnet.files import write_atomically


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


class Header(Stored):
    """The start of a labels file, which is all that lists need."""

    extent = 4096

    revision: int
    frame: str
    annotator: str
    state: State
    corrects: str | None = None
    imported: bool = False
    filaments: int = 0
    seconds: float = 0  # that its annotator spent on it


class LabelsFile(Header):
    extent = -1

    comments: tuple[Comment, ...] = ()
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
    comparing: bool = False


class Survey(Stored):
    """What has been worked out about a frame. It can all be worked out again."""

    flaw: str | None = None
    model: str | None = None
    uncertainty: float | None = None  # that model's
    revisions: dict[str, int] = {}
    disagreement: float | None = None  # between the records at those revisions
