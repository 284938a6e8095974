"""Changing an outline as a whole, or with a brush."""

import numpy as np

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import curves
from napari_edgeattnet.filaments.barbs import BarbStatus
from napari_edgeattnet.filaments.channel import darkness
from napari_edgeattnet.filaments.filament import Decider, Filament
from napari_edgeattnet.filaments.mask import NO_PIXELS, Box, Mask, blurred, signed_depth
from napari_edgeattnet.filaments.outline import Outline

LOCAL_REACH = 24  # GONG pixels around a point, within which tightening and loosening fade out
_STEP = 0.9  # pixels that the edge moves, on average


def draw(pixels: Mask, frame_shape: tuple[int, int], model: str | None = None) -> Filament:
    """A new filament with a person's outline, which a `model` may have traced for them.

    Parameters
    ----------
    pixels : Mask
        `Mask.of(array)` makes one from a boolean array of the frame's size.
    frame_shape : (height, width)
    model : str, optional
        The name of the model that traced it.

    Returns
    -------
    Filament

    Raises
    ------
    InputError
        If no pixel is inside the frame.
    """
    pixels = pixels.clipped(Box.of_frame(frame_shape))
    if not pixels:
        raise InputError("That stroke is outside the frame.")
    return Filament(Outline(pixels, frame_shape), outline_by=Decider.CHOSEN, model=model)


def paint(filament: Filament, pixels: Mask) -> Filament:
    """Add pixels. Painting a removed barb back in withdraws its removal.

    Parameters
    ----------
    filament : Filament
    pixels : Mask
        `Mask.of(array)` makes one from a boolean array of the frame's size.

    Returns
    -------
    Filament
    """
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
    """Take pixels away.

    Parameters
    ----------
    filament : Filament
    pixels : Mask
        `Mask.of(array)` makes one from a boolean array of the frame's size.

    Returns
    -------
    Filament

    Raises
    ------
    InputError
        If nothing is left.
    """
    return filament.reshaped(filament.mask - pixels)


def loosen(
    filament: Filament,
    contrast: np.ndarray,
    avoid: Mask = NO_PIXELS,
    at: np.ndarray | None = None,
) -> Filament:
    """Move the edge out by about a pixel, most where the image is dark.

    Parameters
    ----------
    filament : Filament
    contrast : (height, width) array
        `Stages.contrast` of the filament's frame.
    avoid : Mask, optional
        Pixels to keep out of, such as those of neighbouring filaments.
    at : (2,) array, optional
        An x, y point. Only the edge within 24 GONG pixels of it moves.

    Returns
    -------
    Filament
    """
    gained = _swept(filament, contrast, at, 1) - avoid
    return filament.reshaped((filament.mask | gained).tidied_from(filament.mask))


def tighten(filament: Filament, contrast: np.ndarray, at: np.ndarray | None = None) -> Filament:
    """Move the edge in by about a pixel, most where the image is bright. It stays in one piece.

    Parameters
    ----------
    filament : Filament
    contrast : (height, width) array
        `Stages.contrast` of the filament's frame.
    at : (2,) array, optional
        An x, y point. Only the edge within 24 GONG pixels of it moves.

    Returns
    -------
    Filament
    """
    mask, lost = filament.mask, _swept(filament, contrast, at, -1)
    if not lost:
        return filament
    spine, points = curves.resampled(filament.spine), lost.points
    is_core = lost.pixels.copy()
    is_core[lost.pixels] = curves.nearest(spine, points)[0] <= 1.5
    lost -= Mask.of(is_core, lost.box)
    # Where a neck would be cut through, it stays.
    for piece in (mask - lost).pieces(least=8)[1:]:
        lost -= piece.grown(3)
    return filament.reshaped((mask - lost).tidied_from(mask))


def _swept(filament: Filament, contrast: np.ndarray, at: np.ndarray | None, way: int) -> Mask:
    """The pixels that the edge passes on one step out (`way` is 1) or in (-1).

    The edge is smoothed as it moves, so that many steps grow neither hairs nor holes.
    """
    mask, reach = filament.mask, LOCAL_REACH * filament.outline.scale
    box = mask.box.grown(6) if at is None else Box.around(np.array([at])).grown(reach + 6)
    depths = signed_depth(mask.within(box))
    band = (way * depths < 0) & (np.abs(depths) < 3)
    band &= ~Mask.union(mark.zone for mark in filament.marked_barbs).within(box)
    if not band.any():
        return NO_PIXELS
    dark = darkness(contrast, box, sigma=2)[band]
    steps = _STEP * (1 + 0.7 * np.tanh(way * (dark - np.median(dark)) / max(dark.std(), 0.5)))
    smooth = blurred(depths, 1.5)[band]
    if at is not None:
        share = np.clip(2 - 2 * np.linalg.norm(box.points[band] - at, axis=1) / reach, 0, 1)
        steps, smooth = share * steps, share * smooth + (1 - share) * depths[band]
    band[band] = way * smooth + steps > 0
    return Mask.of(band, box)
