"""Shaping an outline to show a barb: its thread is added, and notches are cut beside it.

A polygon has no other way to say "barb". So shapes are tried from the gentlest on, until
`Outline.barbs` reads the barb back. Lengths are in GONG pixels.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from napari_edgeattnet.filaments import curves
from napari_edgeattnet.filaments.barbs import Barb, find_barbs
from napari_edgeattnet.filaments.channel import darkness, darkness_across
from napari_edgeattnet.filaments.mask import Box, Mask, signed_depth
from napari_edgeattnet.filaments.outline import Outline

SAME_TIP = 4.5  # two readings of one barb's tip lie no farther apart
_TIP_RADIUS, _TAPER, _ROOT_RADIUS = 2.0, 0.35, 5  # as MAGFiLO's annotators draw barbs
_PLAIN_EDGE = 3.5  # so much brighter than the thread, in the quiet Sun's mottling, is beside it
_NOTCH_DEPTHS = (4, 5.5, 7.5, 10)  # below the tip, as seen from the spine
_NOTCH_REACH = 15  # from the thread
_CORE = 1.5  # no notch comes nearer to the spine
_BODY = 0.5  # so much darker than the thread is the body, which is cut only as a last resort
_LIFTS = (0, 2, 3.5)  # for a tip that lies too near the spine to stand out
_LONGER_ENDS = (6, 12, 20)
_MARGIN = 1.15  # a barb that only just counts would be lost when the spine next moves
_MOST_READINGS = 3  # each finds the spine anew, which is the slow part


@dataclass(frozen=True)
class Thread:
    """A barb to be: a path from inside the body to the tip, and what it must leave alone."""

    path: np.ndarray
    contrast: np.ndarray
    spared: Mask  # is not cut
    avoid: Mask  # is not added


def barb_near(barbs: Sequence[Barb], tip: np.ndarray, scale: float) -> Barb | None:
    """The barb that has this tip, give or take the reading of it."""
    nearest = min(barbs, key=lambda barb: math.dist(tip, barb.tip), default=None)
    return nearest if nearest and math.dist(tip, nearest.tip) <= SAME_TIP * scale else None


def with_barb(outline: Outline, spine: np.ndarray, thread: Thread) -> Outline:
    """The gentlest change that shows the barb and spoils no other; failing that, the thread."""
    scale, tip = outline.scale, thread.path[-1]
    part = outline.mask.clipped(Box.around(thread.path).grown(3 * _NOTCH_REACH * scale))
    rest, others = outline.mask - part, find_barbs(part, spine, scale)
    others = [barb for barb in others if barb is not barb_near(others, tip, scale)]

    def shows(shape: Outline) -> bool:
        return barb_near(shape.barbs, tip, scale) is not None

    def promising() -> Iterator[Mask]:
        """Those that show the barb from the present spine; last, those that cost a neighbour."""
        costly = []
        for mask in _shapes(part, spine, thread, scale):
            if barb_near(find_barbs(mask, spine, _MARGIN * scale), tip, scale):
                found = find_barbs(mask, spine, scale) if others else []
                if all(barb_near(found, np.array(barb.tip), scale) for barb in others):
                    yield mask
                else:
                    costly.append(mask)
        yield from costly

    for _, mask in zip(range(_MOST_READINGS), promising(), strict=False):
        shape = Outline(rest | mask, outline.frame_shape)
        if shows(shape):
            return shape
        if curves.nearest(shape.spine[[0, -1]], tip)[0] < 6 * scale:
            ends = _ends(spine, thread, scale)
            longer = (Outline(shape.mask | end, shape.frame_shape) for end in ends)
            return next(filter(shows, longer), shape)
    return Outline(rest | next(_shapes(part, spine, thread, scale)), outline.frame_shape)


def _shapes(mask: Mask, spine: np.ndarray, thread: Thread, scale: float) -> Iterator[Mask]:
    """The thread alone, and then with ever deeper notches. Both give way to what is dark."""
    box = Box.around(thread.path).grown((_NOTCH_REACH + 1) * scale)
    box = box.overlap(Box.of_frame(thread.contrast.shape))
    points, inside, dense = box.points, mask.within(box), curves.resampled(spine)
    (rise,), (foot,) = curves.offsets(dense, thread.path[-1:])
    heights = curves.offsets(dense, points)[0] * np.copysign(1 / scale, rise)
    upwards = curves.unit(thread.path[-1] - dense[foot]) * scale
    dark, rest = darkness(thread.contrast, box), mask - Mask.of(inside, box)
    is_free, from_spared = ~thread.avoid.within(box), signed_depth(~thread.spared.within(box))
    can_go = (from_spared > 0) & (heights > _CORE)
    last_resorts = []
    for lift in _LIFTS:
        line = thread.path + np.linspace(0, lift, len(thread.path))[:, None] * upwards
        line = curves.resampled(line[:-1], scale / 2)  # the round end reaches the last point
        distances, places = curves.nearest(line, points)
        apart, from_tip = distances / scale, (len(line) - 1 - places) / 2
        darker = dark - darkness_across(line, np.zeros(1), thread.contrast)[0, places]
        shade = np.tanh(darker + 1)
        radius = np.minimum(_TIP_RADIUS + _TAPER * from_tip, _ROOT_RADIUS) * (1 + 0.15 * shade)
        radius[(darker < -_PLAIN_EDGE) | (from_spared < 2.5 * scale)] = _TIP_RADIUS
        grown = inside | is_free & ((apart <= radius) & (heights > 0) | (distances <= 1))
        yield (rest | Mask.of(grown, box)).tidied_from(mask)
        beside = apart - np.maximum(0.65 * radius, 1.6)
        gap = np.maximum(beside - 1.5, 0)
        bank = gap + 0.06 * gap**2 + 1.5 * shade * np.minimum(gap, 1)
        is_in_reach = can_go & (beside > 0) & (distances > 1) & (apart < _NOTCH_REACH)
        for depth in _NOTCH_DEPTHS:
            floor = max(abs(rise) / scale + lift - depth, _CORE)
            notches = is_in_reach & (heights > floor + bank)
            body = notches & grown & (darker > _BODY)
            yield (rest | Mask.of(grown & ~notches | body, box)).tidied_from(mask)
            if body.any():
                last_resorts.append(Mask.of(grown & ~notches, box))
            if floor == _CORE:
                break
    yield from ((rest | cut).tidied_from(mask) for cut in last_resorts)


def _ends(spine: np.ndarray, thread: Thread, scale: float) -> Iterator[Mask]:
    """The body's nearer end, carried on while the image stays dark.

    A barb that outreaches the end would be read as the end, and proposals often stop short.
    """
    line = curves.resampled(spine, scale)
    if curves.nearest(line[[0, -1]], thread.path[-1])[1] == 0:
        line = line[::-1]
    base = line[-5:][0]
    for length in _LONGER_ENDS:
        end = line[-1] + length * scale * curves.unit(line[-1] - base)
        stretch = curves.resampled(np.array([line[-1], end]))
        if darkness_across(stretch, np.zeros(1), thread.contrast).mean() > 0.25:
            pixels = Mask.of_stroke(np.array([base, end]), scale * np.array([6, 4]))
            yield pixels.clipped(Box.of_frame(thread.contrast.shape)) - thread.avoid
