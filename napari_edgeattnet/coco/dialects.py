"""Other tools' annotations in MAGFiLO's form. docs/other-tools.md says what each tool writes."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pycocotools import mask as coco_mask

from napari_edgeattnet.coco import geometry
from napari_edgeattnet.coco.attributes import attributes_of, category_with, has_unclear_side
from napari_edgeattnet.coco.categories import SKIP
from napari_edgeattnet.coco.geometry import OffImageError, Polygons, Shape
from napari_edgeattnet.coco.remarks import Remark, Remarks
from napari_edgeattnet.coco.schema import KEY, Json
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Chirality, Decider, Outline

_SCORES = ("score", "confidence", "predicted_iou")  # the last is Segment Anything's
_MODEL_SOURCES = ("auto", "model", "prediction")


@dataclass(frozen=True)
class Dialect:
    """What is needed to understand the annotations of one image."""

    shape: Shape
    category_names: Mapping[str, str]
    is_v7: bool
    remarks: Remarks
    boxes: list[Json] = field(default_factory=list)  # of the filaments that had no outline

    def translated(self, raw: Json) -> Json | None:
        """The annotation with MAGFiLO's category id, or None if it is no filament's outline."""
        name = self.category_names.get(id_text(raw.get("category_id")))
        if name == SKIP:
            return None
        marks = _model_marks(raw)
        outline = self._outline(raw, is_model_made=bool(marks))
        if isinstance(outline, Remark):
            self.remarks.add(outline, raw["id"])
            if name and raw.get("bbox") and not marks:
                with suppress(InputError):  # a box around something else is background
                    category = self._category(raw, name)
                    self.boxes.append(
                        {"id": raw["id"], "category_id": category, "bbox": raw["bbox"]}
                    )
            return None
        if name is None:
            raise InputError(f"category {raw.get('category_id')} is not in the file's categories")
        # A score that stayed would call the filament a model's even after a person has drawn it.
        scores = [key for key in _SCORES if key in raw and _as_score(raw[key]) is not None]
        rewritten = {"area", "bbox", *scores}
        annotation = {key: raw[key] for key in raw if key not in rewritten} | outline
        annotation["category_id"] = self._category(raw, name)
        if raw.get("spine"):
            annotation["spine"] = self._spine(raw["spine"])
        if marks:
            self.remarks.add(Remark.MODEL_MADE, raw["id"])
            annotation[KEY] = raw.get(KEY, {}) | marks
        return annotation

    def _category(self, raw: Json, name: str) -> int:
        # What we wrote has its class in its category, which a person may have changed since.
        attributes = [] if KEY in raw else attributes_of(raw)
        category = category_with(name, attributes)
        if category == Chirality.UNIDENTIFIABLE and has_unclear_side(attributes):
            self.remarks.add(Remark.SIDE, raw["id"])
        return category

    def _outline(self, raw: Json, is_model_made: bool) -> Json | Remark:
        """COCO's segmentation, with its area and box where they hold; or why there is none."""
        segmentation = geometry.segmentation_of(self._sized(raw.get("segmentation")), self.shape)
        if isinstance(segmentation, dict):
            is_empty = is_model_made and not coco_mask.area(segmentation)
            return Remark.EMPTY if is_empty else {"segmentation": segmentation}
        if not segmentation:
            if any(raw.get(key) for key in ("keypoints", "points", "polyline", "spine")):
                return Remark.POINTS
            if raw.get("bbox"):
                return Remark.BOX
            if is_model_made:
                return Remark.EMPTY
            raise InputError("has no outline (segmentation)")
        if self.is_v7 and KEY not in raw and geometry.is_a_box(segmentation):
            return Remark.BOX
        if geometry.is_a_point(segmentation):
            return Remark.POINTS
        return self._polygons(raw, segmentation)

    def _sized(self, segmentation: Any) -> Any:
        """Early versions of V7's exporter give a mask's width first."""
        if self.is_v7 and isinstance(segmentation, dict):
            is_swapped = segmentation.get("size") == list(self.shape[::-1])
            return segmentation | {"size": self.shape} if is_swapped else segmentation
        return segmentation

    def _polygons(self, raw: Json, polygons: Polygons) -> Json:
        measures = geometry.sound_measures(raw, polygons)
        inside = geometry.part_inside(polygons, self.shape)
        if inside:
            self.remarks.add(Remark.CUT, raw["id"])
        if holed := geometry.with_holes(polygons, self.shape):
            # COCO fills such a polygon, so it takes V7 or the stated area to say otherwise.
            filled = Outline({"segmentation": polygons}, self.shape).mask.area
            if self.is_v7 or (measures.get("area") or filled) < (filled + holed.area) / 2:
                return Outline(holed, self.shape).geometry
        return {"segmentation": inside} if inside else {"segmentation": polygons} | measures

    def _spine(self, raw: Any) -> list[float]:
        lines = geometry.polygons_of(raw, "spine")
        if lines[1:]:
            raise InputError("has several spines")
        height, width = self.shape
        for line in lines:
            if not any(0 <= x <= width and 0 <= y <= height for x, y in geometry.points_of(line)):
                raise OffImageError(f"its spine lies outside its image of {width} × {height} px")
        return lines[0] if lines else []


def _model_marks(raw: Json) -> Json:
    """Our notes for an annotation that another model made. Empty for any other."""
    notes, attributes = raw.get(KEY, {}), raw.get("attributes")
    if not isinstance(notes, dict) or notes.get("outline_by", "imported") != Decider.IMPORTED:
        return {}
    fields = (attributes if isinstance(attributes, dict) else {}) | raw
    # An attribute "confidence" may well be a person's.
    stated = [fields.get("score"), *(raw.get(key) for key in _SCORES[1:])]
    score = next((one for one in map(_as_score, stated) if one is not None), None)
    is_marked = fields.get("manual_annotation") is False or fields.get("source") in _MODEL_SOURCES
    if score is None and not is_marked:
        return {}
    if score is not None and not math.isfinite(score):
        raise InputError(f"its score is {score}")
    return dict.fromkeys(["outline_by", "spine_by", "class_by"], Decider.MODEL) | {
        "confidence": score
    }


def _as_score(value: Any) -> float | None:
    if type(value) in (int, float, str):
        with suppress(ValueError, OverflowError):
            return float(value)
    return None


def id_text(value: Any) -> str:
    """One spelling for 7, 7.0 and "7"."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
