"""One annotator's labels for one frame: a COCO image with its annotations."""

import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from napari_edgeattnet.coco import schema
from napari_edgeattnet.coco.annotations import annotation_of, filament_of, outline_of
from napari_edgeattnet.coco.darkness import lie_on_a_turned_copy, lie_on_filaments
from napari_edgeattnet.coco.schema import KEY, Json
from napari_edgeattnet.coco.states import Comment, State
from napari_edgeattnet.errors import InputError, blaming
from napari_edgeattnet.filaments import Decider, Labels
from napari_edgeattnet.filaments.filament import new_id
from napari_edgeattnet.frames import Frame, frame_name, gong_time
from napari_edgeattnet.frames.fingerprint import Fingerprint
from napari_edgeattnet.frames.frame import GONG
from napari_edgeattnet.frames.names import archive_url, time_in_name

MODEL_ANNOTATOR = "model"
UNNAMED_ANNOTATOR = "imported"
RESOLUTION = " (resolution)"  # after a reviewer's name
GONG_LICENCE = {
    "url": "https://nso.edu/about/image-use-policy/",
    "id": 1,
    "name": "NSO/AURA/NSF (CC BY 4.0)",
}


def person_key(name: str) -> str:
    """Equal for all spellings of one name: in any case, and in any Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


@dataclass(frozen=True)
class Record:
    annotator: str
    image: Json  # COCO's fields, as published or as `of_frame` makes them
    labels: Labels
    origin: Json = field(default_factory=dict)  # info and licenses of the file that it came from
    model: str | None = None  # that made the first proposals
    corrects: str | None = None  # the annotator whose imported record this one started from
    resolves: tuple[str, ...] = ()  # the annotators whose labels a reviewer made these from
    state: State = State.PROPOSED
    comments: tuple[Comment, ...] = ()  # they stay in the project
    name: str | None = None  # of the frame, where its file's name does not give it
    fingerprint: Fingerprint | None = None  # of the picture that the labels were drawn on
    north_up: bool = False  # as a person stated
    cuts: Mapping[str, float] = frozendict()  # by which `segment` chose the proposals
    flaw: str | None = None  # of the frame, as `segment` saw it
    found_in: tuple[Path, ...] = ()  # the frame's files, or a folder to search; never stored

    @classmethod
    def of_frame(
        cls,
        frame: Frame,
        file_name: str,
        annotator: str,
        labels: Labels,
        state: State = State.PROPOSED,
    ) -> Record:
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
        origin = {"licenses": [GONG_LICENCE]} if is_gong else {}
        return cls(annotator, image, labels, origin, state=state).placed_on(frame)

    @property
    def frame(self) -> str:
        return self.name or frame_name(self.image["file_name"])

    @property
    def author(self) -> str:
        """What tells a frame's records apart: a reviewer may have labels and a resolution."""
        return self.annotator + RESOLUTION * bool(self.resolves)

    @property
    def is_independent(self) -> bool:
        """Whether it is a finished opinion that was not made from somebody else's."""
        return self.state.is_finished and not self.corrects and not self.resolves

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

    def under(self, annotator: str, resolves: tuple[str, ...] = ()) -> Record:
        """The same labels as another person's, or as their resolution of some annotators'."""
        image = self.image | {"id": f"{annotator}{'-resolution' * bool(resolves)}-{self.frame}"}
        return replace(self, annotator=annotator, resolves=resolves, image=image)

    def taken_over_by(self, annotator: str) -> Record:
        return replace(self.under(annotator), corrects=self.author, comments=())

    def has_same_labels(self, other: Record) -> bool:
        def content(record: Record) -> object:
            image, annotations = entries_of(record, with_anatomy=False)
            notes = image.get(KEY, {})
            return annotations, notes.get("out_of_scope"), notes.get("rejected")

        return content(self) == content(other)

    def is_of_same_picture(self, other: Record) -> bool:
        """False only if the fingerprints show that the two were drawn on different pictures."""
        if not (self.fingerprint and other.fingerprint):
            return True
        return self.fingerprint.matches(other.fingerprint, is_dated=self.is_dated)

    @property
    def is_dated(self) -> bool:
        return time_in_name(self.frame) is not None

    def shows(self, frame: Frame) -> bool:
        """Whether the labels are of that picture, at whatever size.

        Without a fingerprint the outlines must fit, or else the name must give the time of a
        picture that has not been turned or flipped.
        """
        if self.fingerprint:
            return self.fingerprint.matches(frame.image, is_dated=self.is_dated)
        if self.is_dated:
            return not lie_on_a_turned_copy(self.labels.in_scope, frame.image)
        return lie_on_filaments(self.labels.in_scope, frame.image)

    def check_size(self, shape: tuple[int, int]) -> None:
        if self.shape != shape:
            sizes = ["{1} × {0}".format(*one) for one in (shape, self.shape)]
            raise InputError(f"{self.frame}: is {sizes[0]} px, but was labelled at {sizes[1]}")

    def check_fits(self, frame: Frame) -> None:
        if not self.shows(frame):
            raise InputError(f"{self.frame}: is not the picture that {self.author} labelled")
        self.check_size(frame.shape)

    def placed_on(self, frame: Frame) -> Record:
        """With the name, the fingerprint and the handedness of the frame that it fits."""
        filaments = tuple(
            one
            if one.is_mirrored == frame.is_mirrored
            else replace(one, is_mirrored=frame.is_mirrored, evidence=None)
            for one in self.labels.filaments
        )
        return replace(
            self,
            labels=replace(self.labels, filaments=filaments),
            name=frame.name,
            fingerprint=self.fingerprint or Fingerprint.of(frame),
        )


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
        filament = replace(filament, is_mirrored=True) if notes.mirrored else filament
        filaments.append(filament.updated(id=unique_id, in_scope=index < len(annotations)))
    rejected = tuple(outline_of(polygons, shape) for polygons in notes.rejected)
    labels = Labels(tuple(filaments), rejected)
    prefix = str(image.id).removesuffix(f"-{notes.frame or frame_name(image.file_name)}")
    annotator = notes.annotator or (prefix if "" != prefix != str(image.id) else UNNAMED_ANNOTATOR)
    return Record(
        annotator,
        {key: value for key, value in raw.items() if key != KEY},
        labels,
        origin,
        model=notes.model,
        corrects=notes.corrects,
        resolves=notes.resolves,
        state=_state(notes.state, labels),
        name=notes.frame,
        fingerprint=Fingerprint.parse(notes.fingerprint) if notes.fingerprint else None,
        north_up=notes.north_up,
        cuts=frozendict(notes.cuts),
        flaw=notes.flaw,
    )


def _state(stated: State | None, labels: Labels) -> State:
    state = stated or _implied_state(labels)
    if state.is_finished and any(one.outline_by is Decider.MODEL for one in labels.in_scope):
        return State.PROPOSED  # another tool dropped the image's mark
    return state


def _implied_state(labels: Labels) -> State:
    """An image with no annotations may be empty, or may never have been looked at."""
    return State.DONE if labels.in_scope else State.UNLABELLED


def entries_of(record: Record, *, with_anatomy: bool) -> tuple[Json, list[Json]]:
    """The record's COCO image and annotations."""
    labels = record.labels
    annotations: dict[bool, list[Json]] = {True: [], False: []}
    for filament in labels.filaments:
        annotation = annotation_of(filament, with_anatomy=with_anatomy)
        annotations[filament.in_scope].append(annotation | {"image_id": record.image["id"]})
    notes = {
        "frame": record.frame != frame_name(record.image["file_name"]) and record.frame,
        "fingerprint": record.fingerprint and str(record.fingerprint),
        "mirrored": any(filament.is_mirrored for filament in labels.filaments),
        "north_up": record.north_up,
        "model": record.model,
        "cuts": dict(record.cuts),
        "flaw": record.flaw,
        "corrects": record.corrects,
        "resolves": record.resolves,
        "out_of_scope": annotations[False],
        "rejected": [outline.geometry["segmentation"] for outline in labels.rejected],
    }
    notes = {key: value for key, value in notes.items() if value}
    if not notes and record.state is _implied_state(labels):
        return dict(record.image), annotations[True]
    notes = {"state": record.state, "annotator": record.annotator} | notes
    return record.image | {KEY: notes}, annotations[True]
