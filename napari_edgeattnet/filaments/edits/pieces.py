"""Splitting one filament, extending it, and merging two."""

from dataclasses import replace

import numpy as np

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import curves
from napari_edgeattnet.filaments.barbs import BarbStatus
from napari_edgeattnet.filaments.channel import bridged
from napari_edgeattnet.filaments.filament import Decider, Filament, new_id
from napari_edgeattnet.filaments.mask import NO_PIXELS, Mask, depth

_SMALLEST_PART = 12
_BRIDGE_WIDTH = 5.0


def split(filament: Filament, stroke: np.ndarray) -> list[Filament]:
    """The parts on each side of a stroke, largest first. No pixel is lost.

    Parameters
    ----------
    filament : Filament
    stroke : (n, 2) array
        The x, y of points across the filament.

    Returns
    -------
    list of Filament

    Raises
    ------
    InputError
        If the stroke does not go right across.
    """
    mask, cut = filament.mask, Mask.of_stroke(stroke, 2)
    beside = cut.grown(1.5)
    seeds = [
        piece
        for piece in (mask - cut).pieces()
        if piece.area >= _SMALLEST_PART and piece.shared_area(beside)
    ]
    if len(seeds) < 2:
        raise InputError("To split a filament, draw right across it.")
    owners = np.argmin([depth(~seed.within(mask.box)) for seed in seeds], axis=0)
    parts = [Mask.of(mask.pixels & (owners == index), mask.box) for index in range(len(seeds))]

    def owner(points: np.ndarray) -> np.ndarray:
        return np.argmin([curves.nearest(part.points, points)[0] for part in parts], axis=0)

    filaments = []
    for index, part in enumerate(parts):
        marks = tuple(mark for mark in filament.marked_barbs if owner(mark.line)[0] == index)
        new = filament.reshaped(part, marked_barbs=marks)
        if new.given_spine is not None:
            spine = curves.resampled(new.given_spine, 4)
            new = _with_spine(new, spine[owner(spine) == index])
        filaments.append(replace(new, id=new_id(), published={}) if index else new)
    return filaments


def merge(
    first: Filament, second: Filament, contrast: np.ndarray, avoid: Mask = NO_PIXELS
) -> Filament:
    """One filament, bridged along the dark channel. It keeps the class that a person gave.

    Parameters
    ----------
    first, second : Filament
    contrast : (height, width) array
        `Stages.contrast` of the filaments' frame.
    avoid : Mask, optional
        Pixels to keep out of, such as those of neighbouring filaments.

    Returns
    -------
    Filament
    """
    keeper, other = sorted(
        (first, second),
        key=lambda one: (one.class_by is Decider.MODEL, not one.chirality.sign, -one.mask.area),
    )
    both = first.mask | second.mask
    whole = bridged(first.mask, second.mask, contrast, _BRIDGE_WIDTH) - (avoid - both)
    marks = first.marked_barbs + second.marked_barbs
    merged = keeper.reshaped(whole, marked_barbs=marks, in_scope=first.in_scope or second.in_scope)
    merged = merged.updated(
        type=keeper.type or other.type,
        note="; ".join(dict.fromkeys(filter(None, (keeper.note, other.note)))),
    )
    if keeper.spine_by.is_suggested and other.spine_by.is_suggested:
        return merged
    ways = (
        (a, b) for a in (first.spine, first.spine[::-1]) for b in (second.spine, second.spine[::-1])
    )
    return _with_spine(
        merged, np.vstack(min(ways, key=lambda way: np.linalg.norm(way[0][-1] - way[1][0])))
    )


def extend(filament: Filament, traced: Mask, contrast: np.ndarray) -> Filament:
    """Join a traced stretch on. Barbs that a person removed do not come back with it.

    Parameters
    ----------
    filament : Filament
    traced : Mask
        The stretch to join on, such as the `mask` of what `trace` gives.
    contrast : (height, width) array
        `Stages.contrast` of the filament's frame.

    Returns
    -------
    Filament
    """
    removed = (mark.zone for mark in filament.marked_barbs if mark.status is BarbStatus.REMOVED)
    traced -= Mask.union(removed)
    if not traced:
        return filament
    return filament.reshaped(bridged(filament.mask, traced, contrast, _BRIDGE_WIDTH))


def _with_spine(filament: Filament, spine: np.ndarray) -> Filament:
    """Hand on what there is of a spine that was set."""
    if len(spine) < 2:
        return replace(filament, given_spine=None, spine_by=Decider.MODEL)
    return replace(filament, given_spine=np.round(spine, 4), spine_by=Decider.CHOSEN)
