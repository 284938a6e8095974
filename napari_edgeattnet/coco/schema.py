"""What we require of a COCO file. Fields that are not named here pass through untouched."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field, FiniteFloat

from napari_edgeattnet.coco.states import State
from napari_edgeattnet.filaments import BarbStatus, Basis, Chirality, Decider, FilamentType
from napari_edgeattnet.frames import fingerprint
from napari_edgeattnet.frames.pictures import LARGEST_SIDE

KEY = "edgeattnet"  # all our own fields lie under this key, so other readers ignore them
FORMAT = 2

Json = dict[str, Any]
Id = int | str
Side = Annotated[int, Field(ge=1, le=LARGEST_SIDE)]
Coordinate = Annotated[float, Field(ge=-LARGEST_SIDE, le=2 * LARGEST_SIDE, allow_inf_nan=False)]
FingerprintText = Annotated[str, Field(pattern=fingerprint.PATTERN)]


def _paired(numbers: list[float]) -> list[float]:
    if len(numbers) % 2:
        raise ValueError("needs an even count of numbers (x, y, x, y, ...)")
    return numbers


Points = Annotated[list[Coordinate], AfterValidator(_paired)]


class RunLengths(BaseModel):
    size: tuple[Side, Side]
    counts: str | list[Annotated[int, Field(ge=0, le=LARGEST_SIDE**2)]]


class StoredBarb(BaseModel):
    root: tuple[Coordinate, Coordinate]
    tip: tuple[Coordinate, Coordinate]
    width: float = Field(ge=0, le=LARGEST_SIDE)
    status: BarbStatus


class AnnotationNotes(BaseModel):
    outline_by: Decider = Decider.IMPORTED
    spine_by: Decider = Decider.IMPORTED
    class_by: Decider = Decider.IMPORTED
    confidence: FiniteFloat | None = None
    class_probability: FiniteFloat | None = None
    type: FilamentType | None = None
    note: str = ""
    basis: Basis | None = None
    model: str | None = None
    track: str | None = None
    approved_by: str | None = None
    overruled: Chirality | None = None
    barbs: list[StoredBarb] = []
    proposal: list[Points] | None = None


class Annotation(BaseModel):
    id: Id
    category_id: Id
    spine: Points | None = None
    edgeattnet: AnnotationNotes = AnnotationNotes()


class ImageNotes(BaseModel):
    state: State | None = None
    annotator: str | None = None
    frame: str | None = None
    fingerprint: FingerprintText | None = None
    mirrored: bool = False
    north_up: bool = False
    model: str | None = None
    cuts: dict[str, FiniteFloat] = {}
    flaw: str | None = None
    corrects: str | None = None
    resolves: tuple[str, ...] = ()
    out_of_scope: list[Json] = []
    rejected: list[list[Points]] = []


class Image(BaseModel):
    id: Id
    file_name: str = Field(min_length=1)
    height: Side
    width: Side
    edgeattnet: ImageNotes = ImageNotes()


class Category(BaseModel):
    id: Id
    name: str | int


class FileNotes(BaseModel):
    format: Literal[1, 2] = 2


class Origin(BaseModel):
    """The credit of the file that a record came from."""

    info: Json = {}
    licenses: Json | list[Json] = []


class Document(BaseModel):
    images: list[Json]
    annotations: list[Json]
    categories: list[Category]
    info: Json | None = None
    licenses: Json | list[Json] | None = None
    edgeattnet: FileNotes = FileNotes()
