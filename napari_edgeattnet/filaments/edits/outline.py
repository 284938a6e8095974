"""Changing an outline as a whole, or with a brush."""

import numpy as np

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments.barbs import BarbStatus
from napari_edgeattnet.filaments.channel import darkness
from napari_edgeattnet.filaments.filament import Decider, Filament
from napari_edgeattnet.filaments.mask import NO_PIXELS, Box, Mask
from napari_edgeattnet.filaments.outline import Outline

_BAND = 2  # pixels that one step of tightening or loosening can reach


def draw(pixels: Mask, frame_shape: tuple[int, int], model: str | None = None) -> Filament:
    """A new filament with a person's outline, which a `model` may have traced for them."""
    pixels = pixels.clipped(Box.of_frame(frame_shape))
    if not pixels:
        raise InputError("That stroke is outside the frame.")
    return Filament(Outline(pixels, frame_shape), outline_by=Decider.CHOSEN, model=model)


def paint(filament: Filament, pixels: Mask) -> Filament:
    """Add pixels. Painting a removed barb back in withdraws its removal."""
    added = pixels - filament.mask
    if not added:
        return filament
    marks = tuple(
        mark
        for mark in filament.marked_barbs
        if not (mark.status is BarbStatus.REMOVED and added.contains(mark.line.mean(axis=0))[0])
    )
    return filament.reshaped(filament.mask | added, marked_barbs=marks)


def erase(filament: Filament, pixels: Mask) -> Filament:
    return filament.reshaped(filament.mask - pixels)


def loosen(filament: Filament, contrast: np.ndarray, avoid: Mask = NO_PIXELS) -> Filament:
    """Take in the darker half of the pixels just outside the outline."""
    band = filament.mask.grown(_BAND) - filament.mask - avoid - _marked_zones(filament)
    wider = filament.mask | _darker_half(band, contrast)
    attached = (piece for piece in wider.pieces() if piece.shared_area(filament.mask))
    wider = Mask.union(attached)
    return filament.reshaped(wider | (wider.filled() & band))


def tighten(filament: Filament, contrast: np.ndarray) -> Filament:
    """Give up the brighter half of the pixels just inside the outline, keeping it in one piece."""
    mask = filament.mask
    kept = Mask.of_stroke(filament.automatic_spine, 3) | _marked_zones(filament)
    band = mask - mask.grown(-_BAND) - kept
    rest = (mask - band | _darker_half(band, contrast)).filled() & mask
    tighter = Mask.union(piece for piece in rest.pieces() if piece.shared_area(kept))
    # Where a neck was cut through, what lay beyond it is kept whole.
    for lost in (mask - tighter).pieces():
        if lost.grown(-_BAND):
            tighter |= lost
    return filament.reshaped(tighter)


def _marked_zones(filament: Filament) -> Mask:
    return Mask.union(mark.zone for mark in filament.marked_barbs)


def _darker_half(band: Mask, contrast: np.ndarray) -> Mask:
    if not band:
        return band
    dark = darkness(contrast, band.box, sigma=1.5)
    return Mask.of(band.pixels & (dark >= np.median(dark[band.pixels])), band.box)
