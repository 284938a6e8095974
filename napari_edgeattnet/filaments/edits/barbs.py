"""Adding, removing, re-aiming and doubting barbs. Each leaves a mark that outlasts later edits."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import map_coordinates

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import curves
from napari_edgeattnet.filaments.barbs import Barb, BarbStatus, barb_pixels
from napari_edgeattnet.filaments.channel import dark_path, darkness
from napari_edgeattnet.filaments.filament import Filament
from napari_edgeattnet.filaments.mask import NO_PIXELS, Box, Mask

_SNAP = 3.0  # how far, in pixels, a barb may move to meet its thread
_TIP_WIDTH = 2.5
_DEEPEST_TIP = 6  # a wide outline can hide a barb, so a tip may lie this far inside


def add_barb(
    filament: Filament,
    start: np.ndarray,
    end: np.ndarray,
    contrast: np.ndarray,
    avoid: Mask = NO_PIXELS,
) -> Filament:
    """Grow a tapering barb along the dark thread from `start`, in the filament, out to `end`."""
    start, end = np.asarray(start, float), np.asarray(end, float)
    if not filament.mask.contains(start)[0]:
        start = filament.mask.rim[curves.nearest(filament.mask.rim, start)[1]]
    path = dark_path(contrast, start, _snapped(start, end, contrast), _SNAP)
    inside = filament.mask.contains(path)
    if len(path) < 3 or filament.mask.grown(-_DEEPEST_TIP).contains(path[-1])[0]:
        raise InputError("To add a barb, drag from the filament to its outline or beyond.")
    # The root lies a little inside the outline, so that the barb joins the body smoothly.
    root = max(0, min(int(np.append(inside, False).argmin()) - 2, len(path) - 8))
    blocked = np.flatnonzero(avoid.contains(path) & ~inside)
    path = path[root : blocked[0] if blocked.size else None]
    if len(path) < 3:
        raise InputError("There is no room for a barb: another filament is in the way.")
    width = _thread_width(path, contrast)
    path = curves.resampled(path, 3)
    pixels = Mask.of_stroke(path, np.linspace(width, _TIP_WIDTH, len(path))) - avoid
    barb = Barb.between(path[0], path[-1], width, BarbStatus.ADDED)
    return filament.reshaped(filament.mask | pixels, marked_barbs=_marking(filament, barb))


def remove_barb(filament: Filament, barb: Barb) -> Filament:
    """Cut a barb off at its root, leaving the body as it was."""
    cut = barb_pixels(filament.mask, filament.spine, barb)
    rest, around = filament.mask - cut, cut.grown(1.5)
    # Slivers that hung on by the barb alone go with it.
    rest -= Mask.union(
        piece
        for piece in rest.pieces()[1:]
        if piece.shared_area(around) and piece.area < cut.area + 10
    )
    marks = _marking(filament, replace(barb, status=BarbStatus.REMOVED))
    return filament.reshaped(rest, marked_barbs=marks)


def aim_barb(
    filament: Filament, barb: Barb, tip: np.ndarray, contrast: np.ndarray, avoid: Mask = NO_PIXELS
) -> Filament:
    """Swing a barb about its root, to a new tip."""
    without = remove_barb(filament, barb)
    without = replace(without, marked_barbs=without.marked_barbs[:-1])
    return add_barb(without, np.array(barb.root), tip, contrast, avoid)


def doubt_barb(filament: Filament, barb: Barb) -> Filament:
    """Keep a barb in the outline but out of the evidence; on a doubted barb, count it again."""
    was_doubted = barb.status is BarbStatus.UNCERTAIN
    mark = replace(barb, status=BarbStatus.ADDED if was_doubted else BarbStatus.UNCERTAIN)
    return replace(filament, marked_barbs=_marking(filament, mark), evidence=None)


def _marking(filament: Filament, mark: Barb) -> tuple[Barb, ...]:
    """The filament's marks, with a new one last, in the place of any on the same barb."""
    others = (old for old in filament.marked_barbs if not mark.is_same_as(old))
    return (*others, mark)


def _darkness_across(path: np.ndarray, offsets: np.ndarray, contrast: np.ndarray) -> np.ndarray:
    """Darkness beside each point of a path: a row for each sideways offset."""
    sideways = curves.tangents(path)[:, ::-1] * (-1, 1)
    box = Box.around(path).grown(np.abs(offsets).max() + 2)
    points = path + offsets[:, None, None] * sideways - (box.origin + 0.5)
    return map_coordinates(darkness(contrast, box), [points[..., 1], points[..., 0]], order=1)


def _snapped(start: np.ndarray, end: np.ndarray, contrast: np.ndarray) -> np.ndarray:
    """`end`, moved sideways onto the thread that runs beside the drag's outer half."""
    offsets = np.linspace(-_SNAP, _SNAP, 7)
    outer = curves.resampled(np.array([(start + end) / 2, end]))
    dark = _darkness_across(outer, offsets, contrast).mean(axis=1)
    best = offsets[np.argmax(dark - 0.06 * offsets**2)]
    return end + best * curves.unit(end - start)[::-1] * (-1, 1)


def _thread_width(path: np.ndarray, contrast: np.ndarray) -> float:
    """How wide a barb along this path should be at its root."""
    profile = _darkness_across(path, np.arange(-6.0, 7), contrast).mean(axis=1)
    half_depth = (profile[6] + profile.min()) / 2
    return float(
        np.clip(np.sum(profile > half_depth), 4, max(4, min(9, curves.length(path) / 1.5)))
    )
