"""A filament's pixels, as a mask or as a COCO segmentation; each gives the other exactly."""

from functools import cached_property
from typing import Any

import cv2
import numpy as np
from pycocotools import mask as coco_mask

from napari_edgeattnet.filaments import curves
from napari_edgeattnet.filaments.barbs import Barb, find_barbs
from napari_edgeattnet.filaments.mask import Box, Mask
from napari_edgeattnet.filaments.spine import find_spine

Geometry = dict[str, Any]  # COCO's segmentation, area and bbox


class Outline:
    """Made from a mask or from published geometry; the other is derived on first use."""

    def __init__(self, source: Mask | Geometry, frame_shape: tuple[int, int]) -> None:
        self.frame_shape = frame_shape
        self._source = source

    @cached_property
    def mask(self) -> Mask:
        if isinstance(self._source, Mask):
            return self._source
        return _rasterised(self._source["segmentation"], self.frame_shape)

    @property
    def area(self) -> float:
        """As published, where that spares drawing the mask."""
        published = None if isinstance(self._source, Mask) else self._source.get("area")
        return published if isinstance(published, int | float) and published > 0 else self.mask.area

    @cached_property
    def geometry(self) -> Geometry:
        """One polygon, its area and its box: as published, if they were published in that form."""
        published = {} if isinstance(self._source, Mask) else self._source
        polygons = published.get("segmentation")
        is_one_polygon = isinstance(polygons, list) and len(polygons) == 1
        if is_one_polygon and published.keys() >= {"area", "bbox"}:
            return published
        x0, y0, x1, y1 = self.mask.box
        return {
            "segmentation": [_one_ring(rings(self.mask)).ravel().astype(float).tolist()],
            "area": float(self.mask.area),
            "bbox": [float(x0), float(y0), float(x1 - x0), float(y1 - y0)],
        } | (published if is_one_polygon else {})

    @cached_property
    def spine(self) -> np.ndarray:
        return find_spine(self.mask)

    @cached_property
    def barbs(self) -> list[Barb]:
        """What anybody can read from the polygon alone, without bearings."""
        return find_barbs(self.mask, self.spine, self.scale)

    @property
    def scale(self) -> float:
        """Roughly this frame's pixels per GONG pixel."""
        return min(self.frame_shape) / 2048


def rings(mask: Mask) -> list[np.ndarray]:
    """Closed lines along pixel corners, around each piece and each hole."""
    # Contours join pixel centres, which would shave barbs. At double size those round to corners.
    doubled = mask.pixels.view(np.uint8).repeat(2, axis=0).repeat(2, axis=1)
    found = []
    for contour in cv2.findContours(doubled, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        ring = (contour[:, 0] + 1) // 2
        ring = ring[(ring != np.roll(ring, 1, axis=0)).any(axis=1)]
        turns = curves.cross(ring - np.roll(ring, 1, axis=0), np.roll(ring, -1, axis=0) - ring)
        found.append(ring[turns != 0] + mask.box.origin)
    return sorted(found, key=lambda ring: -len(ring))


def _one_ring(separate: list[np.ndarray]) -> np.ndarray:
    """Join rings by bridges that go out and back along pixel edges, and so enclose nothing."""
    main, *others = separate
    if not others:
        return main
    _, anchors = curves.nearest(main, np.array([ring[0] for ring in others]))
    parts, done = [], 0
    for anchor, ring in sorted(zip(anchors, others, strict=True), key=lambda pair: pair[0]):
        elbow = np.array([[ring[0, 0], main[anchor, 1]]])
        parts += [main[done : anchor + 1], elbow, ring, ring[:1], elbow]
        done = anchor
    return np.vstack([*parts, main[done:]])


def _rasterised(segmentation: Any, shape: tuple[int, int]) -> Mask:
    if isinstance(segmentation, dict):
        is_packed = not isinstance(segmentation["counts"], list)
        return _decoded(segmentation if is_packed else coco_mask.frPyObjects(segmentation, *shape))
    points = np.concatenate(segmentation).reshape(-1, 2)
    # What lies right of and below the polygon need not be decoded.
    width, height = np.clip(points.max(axis=0) + 2, 1, shape[::-1]).astype(int).tolist()
    polygons = [polygon for polygon in segmentation if len(polygon) >= 6]
    if polygons and (
        mask := _decoded(coco_mask.merge(coco_mask.frPyObjects(polygons, height, width)))
    ):
        return mask
    # A polygon with no inside still marks a place, as a thin line.
    line = np.clip(points, 0.5, np.array(shape[::-1]) - 0.5)
    return Mask.of_stroke(line, 1).clipped(Box.of_frame(shape))


def _decoded(run_lengths: Any) -> Mask:
    x, y, width, height = map(int, coco_mask.toBbox(run_lengths))
    box = Box(x, y, x + width, y + height)
    return Mask.of(coco_mask.decode(run_lengths)[box.slices], box)
