"""Labels that were drawn on a resized copy of a frame, at the frame's own size."""

from dataclasses import replace

import numpy as np

from napari_edgeattnet.coco.geometry import Shape
from napari_edgeattnet.coco.record import Record
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Barb, Filament, Outline


def rescaled(record: Record, shape: Shape) -> Record:
    """The record at another height and width. Raises InputError if the proportions differ."""
    if shape == record.shape:
        return record
    (old_height, old_width), (height, width) = record.shape, shape
    # Resizing rounds the sides of the smaller picture, by less than a pixel.
    if abs(old_height * width - old_width * height) >= max(*shape, *record.shape):
        raise InputError(
            f"{record.frame}: is {width} × {height} px, but was labelled at "
            f"{old_width} × {old_height}; other proportions may be a crop, so it is not rescaled"
        )
    factors = np.array([width / old_width, height / old_height])
    labels = replace(
        record.labels,
        filaments=tuple(_filament(one, factors, shape) for one in record.labels.filaments),
        rejected=tuple(_outline(one, factors, shape) for one in record.labels.rejected),
    )
    return replace(record, image=record.image | {"height": height, "width": width}, labels=labels)


def _filament(filament: Filament, factors: np.ndarray, shape: Shape) -> Filament:
    spine, proposal = filament.given_spine, filament.proposal
    return replace(
        filament,
        outline=_outline(filament.outline, factors, shape),
        given_spine=None if spine is None else np.round(spine * factors, 2),
        marked_barbs=tuple(_barb(barb, factors) for barb in filament.marked_barbs),
        proposal=proposal and _outline(proposal, factors, shape),
        evidence=None,
    )


def _barb(barb: Barb, factors: np.ndarray) -> Barb:
    root, tip = barb.line * factors
    return Barb.between(root, tip, barb.width * factors.mean(), barb.status)


def _outline(outline: Outline, factors: np.ndarray, shape: Shape) -> Outline:
    """Coordinates are pixel corners, so they scale with no offset. Area and box follow later."""
    (polygon,) = outline.geometry["segmentation"]
    points = np.round(np.reshape(polygon, (-1, 2)) * factors, 3)
    return Outline({"segmentation": [points.ravel().tolist()]}, shape)
