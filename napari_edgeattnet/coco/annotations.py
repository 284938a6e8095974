"""A filament as a COCO annotation, and back. Exports and projects share this form."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pycocotools import mask as coco_mask

from napari_edgeattnet.coco import run_lengths, schema
from napari_edgeattnet.coco.attributes import agreeing
from napari_edgeattnet.coco.categories import AMBIGUOUS, category_of
from napari_edgeattnet.coco.geometry import polygons_of
from napari_edgeattnet.coco.schema import KEY, Json
from napari_edgeattnet.errors import InputError, blaming
from napari_edgeattnet.filaments import Barb, BarbStatus, Chirality, Decider, Filament, Outline

_GEOMETRY = ("segmentation", "area", "bbox")
_NO_NOTES = schema.AnnotationNotes()  # pydantic would copy the default for each annotation


def filament_of(raw: Json, shape: tuple[int, int], category_names: Mapping[str, str]) -> Filament:
    """Check an annotation and wrap it. Its mask and anatomy are not derived here."""
    with blaming(f"annotation {raw.get('id', 'without an id')}"):
        annotation = schema.Annotation.model_validate({KEY: _NO_NOTES} | raw)
        if str(annotation.category_id) not in category_names:
            raise InputError(f"category {annotation.category_id} is not in the file's categories")
        category = category_of(category_names[str(annotation.category_id)])
        geometry = {key: raw[key] for key in _GEOMETRY if key in raw}
        geometry["segmentation"] = _checked(raw.get("segmentation"), shape)
    notes = annotation.edgeattnet
    spine = np.reshape(annotation.spine, (-1, 2)) if annotation.spine else None
    own_fields = {*_GEOMETRY, "spine", "image_id", "iscrowd", KEY}
    return Filament(
        outline=Outline(geometry, shape),
        id=str(annotation.id),
        chirality=Chirality.UNIDENTIFIABLE if category == AMBIGUOUS else Chirality(category),
        confidence=notes.confidence,
        class_probability=notes.class_probability,
        type=notes.type,
        note=notes.note,
        basis=notes.basis,
        outline_by=notes.outline_by,
        spine_by=Decider.MODEL if spine is None and KEY not in raw else notes.spine_by,
        class_by=notes.class_by,
        given_spine=spine,
        marked_barbs=tuple(
            Barb(barb.root, barb.tip, barb.width, status=barb.status)
            for barb in notes.barbs
            if barb.status is not BarbStatus.FOUND
        ),
        proposal=outline_of(notes.proposal, shape) if notes.proposal else None,
        model=notes.model,
        track=notes.track,
        approved_by=notes.approved_by,
        overruled=notes.overruled,
        published={key: raw[key] for key in raw if key not in own_fields}
        | {"category_id": category},
    )


def outline_of(polygons: list[list[float]], shape: tuple[int, int]) -> Outline:
    return Outline({"segmentation": _checked(polygons, shape)}, shape)


def _checked(segmentation: Any, shape: tuple[int, int]) -> Any:
    if isinstance(segmentation, dict):
        packed = run_lengths.packed(segmentation, shape)
        if not coco_mask.area(packed):
            raise InputError("its mask is empty")
        return packed
    polygons = polygons_of(segmentation)
    if not polygons:
        raise InputError("has no outline (segmentation)")
    return polygons


def annotation_of(filament: Filament, *, with_anatomy: bool) -> Json:
    """Without anatomy, nothing is derived that can be derived again later."""
    published, imported = filament.published, Decider.IMPORTED
    annotation = {**filament.outline.geometry, "iscrowd": 0}
    if with_anatomy or filament.given_spine is not None:
        annotation["spine"] = filament.spine.ravel().tolist()
    annotation |= {"category_id": int(filament.chirality), "id": filament.id, **published}
    if filament.class_by is not imported:
        annotation["category_id"] = int(filament.chirality)
    if str(annotation["id"]) != filament.id:
        annotation["id"] = filament.id
    is_as_published = {filament.outline_by, filament.spine_by, filament.class_by} == {imported}
    is_marked = filament.marked_barbs or filament.track or filament.has_remarks
    if is_marked or filament.approved_by or not is_as_published:
        annotation[KEY] = _notes(filament, with_anatomy)
    return agreeing(annotation) if with_anatomy else annotation


def _notes(filament: Filament, with_anatomy: bool) -> Json:
    barbs = filament.marked_barbs
    if with_anatomy:
        barbs = filament.barbs + tuple(barb for barb in barbs if barb.status is BarbStatus.REMOVED)
    notes = {
        "outline_by": filament.outline_by,
        "spine_by": filament.spine_by,
        "class_by": filament.class_by,
        "confidence": filament.confidence,
        "class_probability": filament.class_probability if filament.class_by.is_suggested else None,
        "type": filament.type,
        "note": filament.note or None,
        "basis": filament.basis,
        "model": filament.model,
        "track": filament.track,
        "approved_by": filament.approved_by,
        "overruled": filament.overruled,
        "barbs": [_barb_entry(barb, with_anatomy) for barb in barbs],
        "proposal": filament.proposal and filament.proposal.geometry["segmentation"],
    }
    return {key: value for key, value in notes.items() if value is not None}


def _barb_entry(barb: Barb, with_bearing: bool) -> Json:
    entry = {"root": barb.root, "tip": barb.tip, "width": barb.width, "status": barb.status}
    has_bearing = with_bearing and barb.status is not BarbStatus.REMOVED
    return entry | {"bearing": barb.bearing.word} if has_bearing else entry
