"""Filaments that have a box and no outline. Their place is neither filament nor background."""

from contextlib import suppress

import numpy as np
from pycocotools import mask as coco_mask

from napari_edgeattnet.coco.geometry import Shape
from napari_edgeattnet.coco.schema import Json
from napari_edgeattnet.filaments import Box, Mask, Outline

_SAME_BOX = 0.7  # IoU with an outline's box, from which the two are of one filament


def unoutlined(boxes: list[Json], outlined: list[Json], shape: Shape) -> list[Json]:
    """An annotation for each box that no outline answers, less the pixels of the outlines."""
    if not (boxes and outlined):  # an image with no outlines is not trained on at all
        return []
    masks = [Outline({"segmentation": one["segmentation"]}, shape).mask for one in outlined]
    answered, taken = [_coco_box(mask.box) for mask in masks], Mask.union(masks)
    found = []
    for annotation in boxes:
        box = _box_of(annotation, shape)
        if (
            box.is_empty
            or coco_mask.iou([_coco_box(box)], answered, [0] * len(masks)).max() > _SAME_BOX
        ):
            continue
        if rest := Mask.of(np.ones(box.shape, bool), box) - taken:
            found.append(annotation | Outline(rest, shape).geometry)
            taken |= rest
    return found


def _box_of(annotation: Json, shape: Shape) -> Box:
    """Its pixels within the image; none if it is no box."""
    with suppress(TypeError, ValueError, OverflowError):
        x, y, width, height = map(float, annotation["bbox"])
        box = Box(round(x), round(y), round(x + width), round(y + height))
        return box.overlap(Box.of_frame(shape))
    return Box(0, 0, 0, 0)


def _coco_box(box: Box) -> list[int]:
    return [box.x0, box.y0, *box.shape[::-1]]
