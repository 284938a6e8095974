"""Barbs: the places where an outline sticks out sideways from its body."""

import itertools
import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy.ndimage import gaussian_filter1d

from napari_edgeattnet.filaments import curves
from napari_edgeattnet.filaments.chirality import Chirality, slant
from napari_edgeattnet.filaments.mask import Box, Mask

Point = tuple[float, float]

# In GONG pixels.
_LEAST_HEIGHT = 2.5  # above the outline on both sides
_LEAST_LENGTH = 5.0
_LEVELS = np.linspace(0, 1, 24)  # from a hill's top to its foot
_LEAST_SLANT = np.sin(np.radians(2 * 10))  # within 10° of square, a barb has no bearing


class BarbStatus(StrEnum):
    FOUND = "found"  # in the outline; the others are a person's decisions
    ADDED = "added"
    REMOVED = "removed"
    UNCERTAIN = "uncertain"
    KEPT = "kept"  # was found, and stays so though an edit elsewhere has moved the spine


@dataclass(frozen=True)
class Barb:
    root: Point
    tip: Point
    width: float  # at the root
    bearing: Chirality = Chirality.UNIDENTIFIABLE
    status: BarbStatus = BarbStatus.FOUND

    @classmethod
    def between(cls, root: np.ndarray, tip: np.ndarray, width: float, status: BarbStatus) -> Barb:
        (x0, y0), (x1, y1) = np.round([root, tip], 2).tolist()
        return cls((x0, y0), (x1, y1), round(float(width), 2), status=status)

    @property
    def line(self) -> np.ndarray:
        return np.array([self.root, self.tip])

    @property
    def zone(self) -> Mask:
        """The barb and a little of its surroundings."""
        return Mask.of_stroke(self.line, np.array([self.width + 4, self.width / 2 + 6]))

    @property
    def outer_zone(self) -> Mask:
        """Like `zone`, but sparing the body."""
        start = self.root + curves.unit(np.subtract(self.tip, self.root)) * (self.width / 2 + 4)
        return Mask.of_stroke(np.array([start, self.tip]), self.width + 4)

    def distance_to(self, point: np.ndarray | Point) -> float:
        root = complex(*self.root)
        step, offset = complex(*self.tip) - root, complex(*point) - root
        along = min(max((offset / step).real, 0), 1) if step else 0
        return abs(offset - along * step)

    def is_same_as(self, other: Barb) -> bool:
        return self.distance_to(other.tip) <= max(4, self.width / 2)


def bearings(barbs: list[Barb], spine: np.ndarray) -> list[Chirality]:
    """Each barb's bearing, against the spine where the barb leaves it."""
    if not barbs:
        return []
    dense = curves.smoothed(curves.resampled(spine), 6)
    roots, tips = np.array([barb.line for barb in barbs]).transpose(1, 0, 2)
    slants = slant(curves.tangents(dense)[curves.nearest(dense, roots)[1]], tips - roots)
    return [Chirality.of_sign(value * (abs(value) > _LEAST_SLANT)) for value in slants]


def find_barbs(mask: Mask, spine: np.ndarray, scale: float = 1.0) -> list[Barb]:
    """The barbs of an outline, without their bearings."""
    dense, barbs = curves.resampled(spine), []
    for contour in mask.contours():
        rim = gaussian_filter1d(contour[:, 0] + (mask.box.origin + 0.5), 0.8, axis=0, mode="wrap")
        heights, _ = curves.nearest(dense, rim)
        # Starting and ending at the lowest point, no peak is cut in two.
        order = (np.arange(len(rim) + 1) + heights.argmin()) % len(rim)
        rim, heights = rim[order] @ (1, 1j), heights[order]
        for start, end in _hills(heights, _LEAST_HEIGHT * scale):
            barb = _barb_of_hill(rim[start : end + 1], heights[start : end + 1])
            if math.dist(barb.root, barb.tip) >= max(_LEAST_LENGTH * scale, 0.45 * barb.width):
                barbs.append(barb)
    return barbs


def _hills(heights: np.ndarray, least: float) -> list[tuple[int, int]]:
    """The stretches from valley to valley that rise and then fall by at least `least`."""
    valleys, turn, is_rising, values = [], 0, False, heights.tolist()
    for index, height in enumerate(values):
        change = (height - values[turn]) * (1 if is_rising else -1)
        if change > 0:
            turn = index
        elif change <= -least:
            if not is_rising:
                valleys.append(turn)
            turn, is_rising = index, not is_rising
    if not is_rising:
        valleys.append(turn)
    return list(itertools.pairwise(valleys))


def _barb_of_hill(rim: np.ndarray, heights: np.ndarray) -> Barb:
    """Cut the hill parallel to the spine, at the level where it widens into the body.

    The rim's points are complex numbers, x + iy.
    """
    peak = int(heights.argmax())
    drops = _LEVELS * (heights[peak] - max(heights[0], heights[-1]))
    levels = heights[peak] - drops
    one, other = (
        np.interp(-levels, -np.minimum.accumulate(heights[flank]), rim[flank])
        for flank in (slice(peak, None, -1), slice(peak, None))
    )
    widths = np.abs(one - other)
    cut = (drops - 0.4 * widths).argmax()
    root, width = (one[cut] + other[cut]) / 2, widths[cut]
    top = rim[(heights >= levels[cut]) & (np.abs(rim - rim[peak]) <= max(3, width / 2))]
    distances = np.abs(top - root)
    tip = top[distances >= distances.max() - 0.7].mean() if distances.any() else rim[peak]
    ends = np.array([(root.real, root.imag), (tip.real, tip.imag)])
    return Barb.between(ends[0], ends[1], width + 1, BarbStatus.FOUND)


def barb_pixels(mask: Mask, spine: np.ndarray, barb: Barb) -> Mask:
    """The part of the mask that is this barb: what lies beyond its root, seen from the spine."""
    near = mask.clipped(Box.around(barb.line).grown(barb.width + 4)) & barb.zone
    if not near:
        return near
    dense = curves.resampled(spine)
    beyond = near.pixels.copy()
    root_height = curves.nearest(dense, np.array(barb.root))[0]
    beyond[near.pixels] = curves.nearest(dense, near.points)[0] > root_height
    pieces = Mask.of(beyond, near.box).pieces()
    return min(
        pieces,
        key=lambda piece: curves.nearest(piece.points, barb.line.mean(axis=0))[0],
        default=Mask.of(beyond),
    )
