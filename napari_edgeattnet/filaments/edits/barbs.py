"""Adding, removing, re-aiming and doubting barbs.

A barb is a shape of the outline. Its mark says who decided it, and guards it from later edits.
The spine stays where it is, since the other barbs are read against it.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import curves
from napari_edgeattnet.filaments.barb_shapes import Thread, barb_near, with_barb
from napari_edgeattnet.filaments.barbs import Barb, BarbStatus, barb_pixels, find_barbs
from napari_edgeattnet.filaments.channel import dark_path, darkness_across
from napari_edgeattnet.filaments.filament import Filament
from napari_edgeattnet.filaments.mask import NO_PIXELS, Box, Mask

_SNAP = 3.0  # how far, in pixels, a barb may move to meet its thread
_DEEPEST_TIP = 9  # a wide outline can hide a barb, so a tip may lie this far inside
_MARK_WIDTH = 5.0
_DEEPER_CUTS = (0, 1.5, 3, 4.5)  # below a root, until no stump reads as a barb


def add_barb(
    filament: Filament,
    start: np.ndarray,
    end: np.ndarray,
    contrast: np.ndarray,
    avoid: Mask = NO_PIXELS,
) -> Filament:
    """Add a barb to the outline, so that `describe` finds it in the polygon alone.

    A tapering thread follows the image's dark lane. Where the outline already covers the
    thread, notches are cut beside it.

    Parameters
    ----------
    filament : Filament
    start, end : (2,) array
        The x, y of a point in the filament, and of the barb's tip.
    contrast : (height, width) array
        `Stages.contrast` of the filament's frame.
    avoid : Mask, optional
        Pixels that the barb stops at, such as those of neighbouring filaments.

    Returns
    -------
    Filament

    Raises
    ------
    InputError
        If the tip lies deep in the body, or a neighbour leaves no room.
    """
    start, end = curves.checked([start, end], filament.outline.frame_shape)
    # A drag that ends within one of the outline's own barbs draws that barb more finely.
    cores = Mask.union(
        Mask.of_stroke(barb.line, 4)
        for barb in _around(filament.barbs, end)
        if barb.status is not BarbStatus.FOUND or barb.distance_to(end) > max(3, barb.width / 3)
    )
    return _added(filament, _thread(filament, start, end, contrast, cores, avoid))


def remove_barb(filament: Filament, barb: Barb) -> Filament:
    """Cut a barb off at its root, leaving the body and the other barbs as they were.

    Parameters
    ----------
    filament : Filament
    barb : Barb
        One of `filament.barbs`.

    Returns
    -------
    Filament
    """
    others, scale = _others(filament, barb), filament.outline.scale
    tip, spine = np.array(barb.tip), filament.spine
    window, rivals = Box.around(barb.line).grown(barb.width + 40 * scale), _around(others, tip)
    shape = barb_near(find_barbs(filament.mask.clipped(window), spine, scale), tip, scale) or barb
    for deeper in _DEEPER_CUTS:
        cut = _own_pixels(filament, shape, rivals, deeper * scale)
        rest = (filament.mask - cut).tidied_from(filament.mask)
        if hanging := [one for one in rivals if not rest.contains(one.line).any()]:
            inward = np.array(shape.root) - 6 * curves.unit(tip - shape.root)
            stalks = Mask.union(Mask.of_stroke(np.vstack([inward, one.line]), 4) for one in hanging)
            rest = (filament.mask - (cut - stalks)).tidied_from(filament.mask)
        stumps = filter(shape.is_same_as, find_barbs(rest.clipped(window), spine, scale))
        if all(barb_near(others, np.array(one.tip), scale) for one in stumps):
            break
    marks = _marking(filament, barb, BarbStatus.REMOVED)
    return keeping_barbs(filament.reshaped(rest, marked_barbs=marks, given_spine=spine), others)


def aim_barb(
    filament: Filament, barb: Barb, tip: np.ndarray, contrast: np.ndarray, avoid: Mask = NO_PIXELS
) -> Filament:
    """Swing a barb about its root, to a new tip. The other barbs keep their pixels.

    Parameters
    ----------
    filament : Filament
    barb : Barb
        One of `filament.barbs`.
    tip : (2,) array
        The new tip's x, y.
    contrast : (height, width) array
        `Stages.contrast` of the filament's frame.
    avoid : Mask, optional
        Pixels to keep out of, such as those of neighbouring filaments.

    Returns
    -------
    Filament
    """
    others, without = _others(filament, barb), remove_barb(filament, barb)
    unmarked = tuple(mark for mark in without.marked_barbs if mark.tip != barb.tip)
    without = replace(without, marked_barbs=unmarked)
    spared = Mask.union(_own_pixels(filament, one, [barb]) for one in _around(others, tip))
    thread = _thread(without, np.array(barb.root), tip, contrast, spared, avoid)
    return keeping_barbs(_added(without, thread), others)


def doubt_barb(filament: Filament, barb: Barb) -> Filament:
    """Keep a barb in the outline but out of the evidence; on a doubted barb, count it again.

    Parameters
    ----------
    filament : Filament
    barb : Barb
        One of `filament.barbs`.

    Returns
    -------
    Filament
    """
    status = BarbStatus.ADDED if barb.status is BarbStatus.UNCERTAIN else BarbStatus.UNCERTAIN
    marks = _marking(filament, barb, status)
    doubted = replace(filament, marked_barbs=marks, given_spine=filament.spine, evidence=None)
    return keeping_barbs(doubted, _others(filament, barb))


def keeping_barbs(filament: Filament, barbs: list[Barb]) -> Filament:
    """Mark those of `barbs` that only a shift of the spine would drop from the list."""
    lost = tuple(
        replace(barb, width=min(barb.width, _MARK_WIDTH), status=BarbStatus.KEPT)
        for barb in barbs
        if not barb_near(filament.barbs, np.array(barb.tip), filament.outline.scale)
    )
    if not lost:
        return filament
    marks = filament.marked_barbs + lost
    return keeping_barbs(replace(filament, marked_barbs=marks), barbs)


def is_buried(tip: np.ndarray, mask: Mask) -> bool:
    """Whether a point lies too deep in the body to be a barb's tip."""
    return not Mask.of_stroke(tip, 2 * _DEEPEST_TIP) - mask


def _thread(
    filament: Filament,
    start: np.ndarray,
    end: np.ndarray,
    contrast: np.ndarray,
    spared: Mask,
    avoid: Mask,
) -> Thread:
    mask, (start, end) = filament.mask, curves.checked([start, end], filament.outline.frame_shape)
    if not mask.contains(start)[0]:
        behind = start - np.arange(12)[:, None] * curves.unit(end - start)
        inside = behind[mask.contains(behind)]
        start = inside[:3][-1] if len(inside) else mask.rim[curves.nearest(mask.rim, start)[1]]
    path = dark_path(contrast, start, _snapped(start, end, contrast), _SNAP)
    if len(path) < 3 or is_buried(path[-1], mask):
        raise InputError("To add a barb, drag from the filament to its outline or beyond.")
    is_free = ~avoid.contains(path) & Box.of_frame(contrast.shape).contains(path)
    path = path[: np.append(is_free | mask.contains(path), False).argmin()]
    if len(path) < 3:
        raise InputError("There is no room for a barb: another filament is in the way.")
    return Thread(path, contrast, spared, avoid)


def _added(filament: Filament, thread: Thread) -> Filament:
    outline, path = with_barb(filament.outline, filament.spine, thread), thread.path
    # The root lies a little inside the old outline. The bearing is the one that was drawn.
    leaves = int(np.append(filament.mask.contains(path), False).argmin())
    line = path[[max(0, min(leaves - 2, len(path) - 8)), -1]]
    if shown := barb_near(outline.barbs, line[1], outline.scale):
        line += shown.tip - line[1]
    mark = Barb.between(line[0], line[1], _MARK_WIDTH, BarbStatus.ADDED)
    marks = (*(old for old in filament.marked_barbs if not mark.is_same_as(old)), mark)
    ends = Mask.union(Mask.of_stroke(end, 6) for end in filament.spine[[0, -1]])
    has_new_end = filament.spine_by.is_suggested and (ends - filament.mask) & outline.mask
    spine = None if has_new_end else filament.spine
    return filament.reshaped(outline.mask, outline=outline, marked_barbs=marks, given_spine=spine)


def _others(filament: Filament, barb: Barb) -> list[Barb]:
    return [other for other in filament.barbs if other.tip != barb.tip]


def _around(barbs: Iterable[Barb], point: np.ndarray) -> list[Barb]:
    """Those near enough to matter to an edit at a point."""
    return [barb for barb in barbs if barb.distance_to(point) < 60]


def _own_pixels(filament: Filament, barb: Barb, rivals: list[Barb], deeper: float = 0) -> Mask:
    """A barb's pixels, without those that lie nearer to a rival's line."""
    root = barb.root - deeper * curves.unit(np.subtract(barb.tip, barb.root))
    longer = Barb.between(root, np.array(barb.tip), barb.width + deeper, barb.status)
    pixels = barb_pixels(filament.mask, filament.spine, longer)
    if not (pixels and rivals):
        return pixels
    box = pixels.box
    own, *theirs = (
        curves.nearest(curves.resampled(one.line), box.points)[0] for one in (longer, *rivals)
    )
    return Mask.of(pixels.pixels & (own < np.min(theirs, axis=0)), box)


def _marking(filament: Filament, barb: Barb, status: BarbStatus) -> tuple[Barb, ...]:
    """The filament's marks with a new one for this barb, too narrow to stand for a neighbour."""
    room = [2 * barb.distance_to(other.tip) - 1 for other in _others(filament, barb)]
    mark = replace(barb, width=round(max(1, min([barb.width, *room])), 2), status=status)
    return (*(old for old in filament.marked_barbs if old.tip != barb.tip), mark)


def _snapped(start: np.ndarray, end: np.ndarray, contrast: np.ndarray) -> np.ndarray:
    """`end`, moved sideways onto the thread that runs beside the drag's outer half."""
    offsets = np.linspace(-_SNAP, _SNAP, 7)
    outer = curves.resampled(np.array([(start + end) / 2, end]))
    dark = darkness_across(outer, offsets, contrast).mean(axis=1)
    return end + offsets[np.argmax(dark - 0.06 * offsets**2)] * curves.normals(outer)[-1]
