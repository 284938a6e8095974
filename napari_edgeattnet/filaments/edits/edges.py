"""Redrawing a stretch of an outline's edge, and carving a notch into it.

Lengths are in GONG pixels.
"""

import itertools
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import curves
from napari_edgeattnet.filaments.barbs import BarbStatus
from napari_edgeattnet.filaments.channel import bridged, darkness_across
from napari_edgeattnet.filaments.edits.outline import paint
from napari_edgeattnet.filaments.filament import Filament
from napari_edgeattnet.filaments.mask import NO_PIXELS, Box, Mask
from napari_edgeattnet.filaments.outline import rings
from napari_edgeattnet.filaments.snapping import snapped

_NEAR = 25  # no change lies farther from a stroke than this, or than the stroke is long
_NOTCH_TIP, _NOTCH_MOUTH, _NOTCH_FLARE = 2.5, 7, 0.4  # widths, and their growth per pixel
_NECK = 3  # what is left of a body that a stroke would cut through


class Stretch(NamedTuple):
    """A stroke and the part of the edge that it replaces, both with the filament on their right."""

    stroke: np.ndarray
    edge: np.ndarray

    @property
    def loop(self) -> np.ndarray:
        return np.vstack([self.stroke, self.edge[::-1]])

    @property
    def mismatch(self) -> float:
        gaps = np.sum((self.stroke[[0, -1]] - self.edge[[0, -1]]) ** 2)
        # Capped, or a long tail that is being cut off would count for more than the body.
        apart = (curves.nearest(a[::2], b[::2])[0].clip(0, 5).sum() for a, b in (self, self[::-1]))
        return float(sum(apart) + 1.5 * gaps)


def redraw(
    filament: Filament, stroke: np.ndarray, contrast: np.ndarray, avoid: Mask = NO_PIXELS
) -> Filament:
    """Put a stroke in the place of the edge between its ends. See `napari_edgeattnet.redraw`."""
    mask, scale, line = filament.mask, filament.outline.scale, _steadied(filament, stroke)
    if len(line) < 4 or curves.nearest(mask.rim, line[[0, -1]])[0].max() > _NEAR * scale:
        raise InputError("To redraw an edge, start and end the stroke near the outline.")
    stretch = _stretch(mask, line, contrast)
    box = Box.around(stretch.loop).grown(1)
    turns = curves.winding(stretch.loop - box.origin, box.shape)
    gained, lost = Mask.of(turns > 0, box) - mask, Mask.of(turns < 0, box) & mask
    if lost and curves.nearest(line, lost.rim)[0].max() > max(_NEAR * scale, len(line)):
        raise InputError("That would cut off much of the filament. Split it instead.")
    drawn = snapped((mask | gained) - lost, mask, line, contrast, scale) - (avoid - mask)
    guarded = _guarded(filament)
    drawn = (drawn - guarded) | (mask & guarded)
    pieces = drawn.pieces()
    if len(pieces) > len(mask.pieces()):
        drawn = _rejoined(pieces, mask - Mask.of_stroke(line[::3], 10 * scale) | guarded, contrast)
    new = drawn.tidied_from(mask)
    return paint(filament, new).reshaped(new) if new != mask else filament


def carve(filament: Filament, stroke: np.ndarray, contrast: np.ndarray) -> Filament:
    """Cut a notch along a stroke that comes in from outside. See `napari_edgeattnet.carve`."""
    mask, scale, line = filament.mask, filament.outline.scale, _steadied(filament, stroke)
    depths = curves.nearest(mask.rim, line)[0] * mask.contains(line)
    if depths[0] > depths[-1]:
        line, depths = line[::-1], depths[::-1]
    if depths[0] > 2 * scale or depths.max() < 1:
        raise InputError("To carve a notch, draw from outside the filament into it.")
    if not depths[-1]:
        line = line[: depths.argmax() + 1]
    line = _on_bright_lane(curves.resampled(line), contrast, scale)
    line = np.vstack([line[0] + (depths[0] + 1) * curves.unit(line[0] - line[-1]), line])
    guarded, count = _guarded(filament, notches=False), len(mask.pieces())
    for end in range(len(line), 1, -2):
        path = curves.resampled(line[:end], 2)
        widths = _NOTCH_TIP * scale + _NOTCH_FLARE * curves.arc_lengths(path[::-1])[::-1]
        rest = mask - (Mask.of_stroke(path, widths.clip(1.5, _NOTCH_MOUTH * scale + 1)) - guarded)
        if 0 < len(rest.pieces(least=12 * scale**2)) <= count:  # or it goes less deep
            return filament.reshaped(rest.tidied_from(mask))
    raise InputError("The filament is too thin there for a notch.")


def _steadied(filament: Filament, stroke: np.ndarray) -> np.ndarray:
    line = curves.resampled(curves.checked(stroke, filament.outline.frame_shape))
    return curves.resampled(curves.smoothed(line, 1.5))


def _guarded(filament: Filament, notches: bool = True) -> Mask:
    """The barbs that a person drew or doubted, which only an edit of that barb may change."""
    drawn = (BarbStatus.ADDED, BarbStatus.UNCERTAIN)
    marks = (mark for mark in filament.marked_barbs if mark.status in drawn)
    return Mask.union(mark.zone if notches else Mask.of_stroke(mark.line, 4) for mark in marks)


def _stretch(mask: Mask, line: np.ndarray, contrast: np.ndarray) -> Stretch:
    """On a thin filament an end may lie nearer to the wrong side, so all readings are weighed."""
    ring = min(rings(mask), key=lambda ring: curves.nearest(ring, line)[0].mean())
    ring = curves.resampled(curves.closed(ring))[:-1]
    area = curves.signed_area(ring)
    ring, readings = ring if area > 0 else ring[::-1], []
    left, right = darkness_across(line, np.array([-3, 3]), contrast, 1.5)
    darker_right = np.tanh(right - left).sum()
    for ends in itertools.product(_anchors(ring, line[0]), _anchors(ring, line[-1])):
        for step in (1, -1):
            first, last = ends[::step]
            count = (last - first) % len(ring)
            goes_round = count < 15 < len(line)
            for span in (count, len(ring)) if goes_round else (count,):
                edge = ring.take(range(first, first + span + 1), axis=0, mode="wrap")
                one = Stretch(line[::step], edge)
                is_inside_out = curves.signed_area(one.loop) < -abs(area)
                readings.append((is_inside_out, one.mismatch - 2 * step * darker_right, one))
    return min(readings, key=lambda reading: reading[:2])[2]


def _anchors(ring: np.ndarray, point: np.ndarray) -> np.ndarray:
    """The places where a ring comes nearest to a point."""
    distances = gaussian_filter1d(np.linalg.norm(ring - point, axis=1), 1.5, mode="wrap")
    is_dip = (distances <= np.roll(distances, 1)) & (distances <= np.roll(distances, -1))
    dips = np.flatnonzero(is_dip & (distances < distances.min() + 6))
    return dips[np.argsort(distances[dips])][:3]


def _rejoined(pieces: list[Mask], wanted: Mask, contrast: np.ndarray) -> Mask:
    """The largest piece, joined by necks to those that hold wanted pixels."""
    whole, *rest = pieces
    for piece in rest:
        if piece.shared_area(wanted):
            whole = bridged(whole, piece, contrast, _NECK)
    return whole


def _on_bright_lane(line: np.ndarray, contrast: np.ndarray, scale: float) -> np.ndarray:
    """The line, moved up to 2 px sideways to where the image is brightest."""
    offsets = np.linspace(-2, 2, 9)
    dark = gaussian_filter1d(darkness_across(line, offsets * scale, contrast), 4, axis=1)
    shifts = offsets[np.argmin(dark + 0.15 * offsets[:, None] ** 2, axis=0)] * scale
    return line + gaussian_filter1d(shifts, 2)[:, None] * curves.normals(line)
