"""An annotation's outline, from any spelling of it, checked against its image."""

import math
from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np
from pycocotools import mask as coco_mask
from pydantic import TypeAdapter

from napari_edgeattnet.coco import run_lengths, schema
from napari_edgeattnet.coco.schema import Json
from napari_edgeattnet.errors import InputError, blaming
from napari_edgeattnet.filaments import Mask, Outline

Shape = tuple[int, int]
Polygons = list[list[float]]

_POLYGONS = TypeAdapter(list[schema.Points])
_OVERHANG = 1  # pixels past the edge, which rounding can cause
_LEAST_SHARE_INSIDE = 0.1  # with less, the coordinates are those of some other picture


class OffImageError(InputError):
    """An outline lies outside the size that its image states."""


def segmentation_of(raw: Any, shape: Shape) -> Polygons | Json:
    """A list of flat polygons, or one run-length mask. The list is empty if there is neither."""
    parts = raw if isinstance(raw, list) else [raw]
    if parts and all(isinstance(part, dict) and "counts" in part for part in parts):
        masks = [run_lengths.packed(part, shape) for part in parts]
        return run_lengths.as_json(coco_mask.merge(masks)) if masks[1:] else masks[0]
    return polygons_of(raw)


def polygons_of(raw: Any, field: str = "segmentation") -> Polygons:
    """Flat lists of x and y, however they are nested."""
    with blaming(field):
        return [polygon for polygon in _POLYGONS.validate_python(_flattened(raw or [])) if polygon]


def _flattened(raw: Any) -> Any:
    if not isinstance(raw, list) or not raw:
        return raw
    if not isinstance(raw[0], list | dict):
        return [raw]
    if _point(raw[0]) and all(points := [_point(item) for item in raw]):
        return [[number for point in points for number in point]]
    return [one for item in raw for one in (_flattened(item) if isinstance(item, list) else [item])]


def _point(raw: Any) -> list[Any]:
    """[x, y], {"x": x, "y": y}, or OpenCV's [[x, y]]. Empty for anything else."""
    match raw:
        case {"x": x, "y": y} | [[x, y]] | [x, y] if not isinstance(x, list | dict):
            return [x, y]
    return []


def is_a_point(polygons: Polygons) -> bool:
    return all(point == tuple(one[:2]) for one in polygons for point in points_of(one))


def points_of(flat: list[float]) -> Iterator[tuple[float, float]]:
    return zip(flat[::2], flat[1::2], strict=True)


def is_a_box(polygons: Polygons) -> bool:
    """Whether it is an upright rectangle, from its top left corner clockwise."""
    match polygons:
        case [[left, top, _, _, right, bottom, _, _] as corners]:
            return corners == [left, top, right, top, right, bottom, left, bottom]
    return False


def part_inside(polygons: Polygons, shape: Shape) -> Json | None:
    """The mask of what lies inside the image, or None if all does. Refuses a misplaced outline."""
    numbers = polygons[0] if len(polygons) == 1 else np.concatenate(polygons).tolist()
    least, right, bottom = min(numbers), max(numbers[::2]), max(numbers[1::2])
    if max(right, bottom) <= 1 + 1 / 16 and least > -1 and any(one % 1 for one in numbers):
        raise InputError("its coordinates are fractions of the image; COCO's are pixels")
    overhang = max(-least, right - shape[1], bottom - shape[0])
    if overhang <= 0:
        return None
    masks = _masks(polygons, shape)
    inside = coco_mask.merge(masks) if masks else None
    area = coco_mask.area(inside) if masks else 0
    if area <= _LEAST_SHARE_INSIDE * _area(polygons):
        raise OffImageError(f"lies outside its image of {shape[1]} × {shape[0]} px")
    return run_lengths.as_json(inside) if overhang > _OVERHANG else None


def with_holes(polygons: Polygons, shape: Shape) -> Mask | None:
    """The mask in which a polygon inside another is a hole, or None if none lies inside another."""
    masks = _masks(polygons, shape) if polygons[1:] else []
    if not masks or coco_mask.area(coco_mask.merge(masks)) == sum(map(coco_mask.area, masks)):
        return None
    parts = [Outline({"segmentation": one}, shape).mask for one in masks]
    whole, *others = sorted(parts, key=lambda part: -part.area)
    for part in others:
        whole = whole | part if part - whole else whole - part
    return whole if whole and whole != Mask.union(parts) else None


def _masks(polygons: Polygons, shape: Shape) -> list[Json]:
    enclosing = [polygon for polygon in polygons if len(polygon) >= 6]
    masks = coco_mask.frPyObjects(enclosing, *shape) if enclosing else []
    return [mask for mask in masks if coco_mask.area(mask)]


def _area(polygons: Polygons) -> float:
    rings = (np.reshape(polygon, (-1, 2)).astype(np.float32) for polygon in polygons)
    return sum(map(cv2.contourArea, rings))


def sound_measures(annotation: Json, polygons: Polygons) -> Json:
    """Its `area` and `bbox`, but for one that cannot be the outline's and is to be derived."""
    area, box = annotation.get("area", -1), annotation.get("bbox")
    measures: Json = {}
    if _is_number(area) and (area > 0 or area == _area(polygons) // 1):
        measures["area"] = area
    if isinstance(box, list) and len(box) == 4 and all(map(_is_number, box)):
        measures["bbox"] = box
        is_box_area = "area" in measures and math.isclose(area, box[2] * box[3], rel_tol=1e-3)
        if is_box_area and _area(polygons) < 0.99 * area:  # as Roboflow gives it
            del measures["area"]
    return measures


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e18  # which NaN is not
