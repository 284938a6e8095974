"""One annotator's labels for one frame: a COCO image with its annotations."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime

from napari_edgeattnet.coco import schema
from napari_edgeattnet.coco.annotations import annotation_of, filament_of, outline_of
from napari_edgeattnet.coco.schema import KEY, Json
from napari_edgeattnet.errors import InputError, blaming
from napari_edgeattnet.filaments import Decider, Labels, State
from napari_edgeattnet.filaments.filament import new_id
from napari_edgeattnet.frames import Frame, frame_name, gong_time
from napari_edgeattnet.frames.frame import GONG
from napari_edgeattnet.frames.names import archive_url

MODEL_ANNOTATOR = "model"
UNNAMED_ANNOTATOR = "imported"
GONG_LICENCE = {
    "url": "https://nso.edu/about/image-use-policy/",
    "id": 1,
    "name": "NSO/AURA/NSF (CC BY 4.0)",
}


@dataclass(frozen=True)
class Record:
    annotator: str
    image: Json  # COCO's fields, as published or as `of_frame` makes them
    labels: Labels
    origin: Json = field(default_factory=dict)  # info and licenses of the file that it came from
    model: str | None = None  # that made the first proposals
    corrects: str | None = None  # the annotator whose imported record this one started from

    @classmethod
    def of_frame(cls, frame: Frame, file_name: str, annotator: str, labels: Labels) -> Record:
        is_gong = frame.telescope == GONG
        image = {
            "license": GONG_LICENCE["id"] if is_gong else None,
            "file_name": file_name,
            "url": archive_url(frame.name, jpeg=not file_name.endswith(".fz")) if is_gong else None,
            "height": frame.shape[0],
            "width": frame.shape[1],
            "date_captured": frame.time and f"{frame.time:%Y-%m-%d %H:%M:%S}",
            "id": f"{annotator}-{frame.name}",
        }
        return cls(annotator, image, labels, {"licenses": [GONG_LICENCE]} if is_gong else {})

    @property
    def frame(self) -> str:
        return frame_name(self.image["file_name"])

    @property
    def time(self) -> datetime | None:
        """Other tools put the time of upload in `date_captured`, so only ours is believed."""
        is_ours = str(self.image["id"]).endswith(f"-{self.frame}")
        with suppress(ValueError):
            stated = str(self.image.get("date_captured") if is_ours else None)
            return gong_time(self.frame) or datetime.strptime(stated, "%Y-%m-%d %H:%M:%S")
        return None

    @property
    def shape(self) -> tuple[int, int]:
        return int(self.image["height"]), int(self.image["width"])

    def under(self, annotator: str) -> Record:
        image = self.image | {"id": f"{annotator}-{self.frame}"}
        return replace(self, annotator=annotator, image=image)

    def taken_over_by(self, annotator: str) -> Record:
        return replace(self.under(annotator), corrects=self.annotator)

    def check_fits(self, frame: Frame) -> None:
        if self.shape != frame.shape:
            sizes = ["{1} × {0}".format(*shape) for shape in (frame.shape, self.shape)]
            raise InputError(f"{frame.name}: is {sizes[0]} px, but was labelled at {sizes[1]}")


def record_of(
    raw: Json, annotations: list[Json], category_names: Mapping[str, str], origin: Json
) -> Record:
    with blaming(f"image {raw.get('id', 'without an id')}"):
        image = schema.Image.model_validate(raw)
    notes, shape = image.edgeattnet, (image.height, image.width)
    filaments, seen = [], set()
    for index, annotation in enumerate([*annotations, *notes.out_of_scope]):
        filament = filament_of(annotation, shape, category_names)
        unique_id = new_id() if filament.id in seen else filament.id
        seen.add(unique_id)
        filaments.append(filament.updated(id=unique_id, in_scope=index < len(annotations)))
    rejected = tuple(outline_of(polygons, shape) for polygons in notes.rejected)
    labels = Labels(tuple(filaments), notes.state, rejected, resolves=notes.resolves)
    if notes.state.is_finished and any(f.outline_by is Decider.MODEL for f in labels.in_scope):
        labels = replace(labels, state=State.PROPOSED)  # another tool dropped the image's mark
    name = frame_name(image.file_name)
    prefix = str(image.id).removesuffix(f"-{name}")
    annotator = notes.annotator or (prefix if "" != prefix != str(image.id) else UNNAMED_ANNOTATOR)
    fields = {key: value for key, value in raw.items() if key != KEY}
    return Record(annotator, fields, labels, origin, notes.model, notes.corrects)


def entries_of(record: Record, *, with_anatomy: bool) -> tuple[Json, list[Json]]:
    """The record's COCO image and annotations."""
    labels = record.labels
    annotations: dict[bool, list[Json]] = {True: [], False: []}
    for filament in labels.filaments:
        annotation = annotation_of(filament, with_anatomy=with_anatomy)
        annotations[filament.in_scope].append(annotation | {"image_id": record.image["id"]})
    notes = {
        "model": record.model,
        "corrects": record.corrects,
        "resolves": labels.resolves,
        "out_of_scope": annotations[False],
        "rejected": [outline.geometry["segmentation"] for outline in labels.rejected],
    }
    notes = {key: value for key, value in notes.items() if value}
    if not notes and labels.state is State.DONE:
        return dict(record.image), annotations[True]
    notes = {"state": labels.state, "annotator": record.annotator} | notes
    return record.image | {KEY: notes}, annotations[True]
