"""Measuring how a filament's outline, barbs and threads slant against its spine.

Lengths are in GONG pixels. A positive slant is to the right, as the Sun has it. Directions are
complex numbers, x + iy, so that squaring one makes opposite ways the same.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from napari_edgeattnet.filaments import curves
from napari_edgeattnet.filaments.barbs import Barb, BarbStatus
from napari_edgeattnet.filaments.chirality import Chirality
from napari_edgeattnet.filaments.mask import Box, Mask, blurred
from napari_edgeattnet.frames import Disk, Frame

CLUES = ("outline", "barbs", "edges", "ridges", "grain")
_THREADIER = 2.5  # foreshortening adds this much more to the image's clues than to the barbs'
_PLAIN_BARB = 10  # long
_STREAK_LENGTH, _STREAK_SPACING = 7, 15
_COMPLEX, _TINY = np.array([1, 1j]), 1e-9

_grains: WeakKeyDictionary[Frame, complex] = WeakKeyDictionary()


@dataclass(frozen=True)
class Streak:
    """A dark, slanted thread of the image at a filament's edge."""

    line: np.ndarray  # the x, y of its two ends
    bearing: Chirality


@dataclass(frozen=True)
class Clues:
    """A slant for each of `CLUES`, scaled by how much of it there is."""

    as_seen: np.ndarray
    slants: np.ndarray  # the same, but for what foreshortening may have faked
    streaks: tuple[Streak, ...]  # the plainest, whichever way they bear
    length: float
    mu: float


def gather_clues(
    mask: Mask, spine: np.ndarray, barbs: Sequence[Barb], frame: Frame | None
) -> Clues:
    """Without a frame, the outline and its barbs are all that there is."""
    scale, sign = (frame.disk.scale, -1 if frame.is_mirrored else 1) if frame else (1.0, 1)
    line = curves.smoothed(curves.resampled(spine, 6 * scale), 1)
    length, tangents = curves.length(spine) / scale + 3, curves.tangents(line) @ _COMPLEX
    mu, outwards = _viewing(frame.disk, line.mean(axis=0)) if frame else (1.0, 1 + 0j)
    box = mask.box.grown(16 * scale)
    inside = mask.within(box)
    near = _band(inside, 8 * scale, 3 * scale)
    for barb in barbs:
        if barb.status is BarbStatus.UNCERTAIN:
            near &= ~barb.zone.within(box)
    places = np.flatnonzero(near)
    points = np.column_stack(np.divmod(places, box.shape[1])[::-1]) + (box.origin + 0.5)
    beside = tangents[curves.nearest(line, points)[1]]

    def both_ways(along: np.ndarray, directions: np.ndarray) -> list[float]:
        above = (_deprojected(one, mu, outwards) for one in (along, directions))
        return [_mean_slant(_leaning(along, directions)), _mean_slant(_leaning(*above))]

    slants = np.zeros((len(CLUES), 2))  # as seen, and from above
    rim = _band(inside, 1.5 * scale, 1.5 * scale).take(places)
    slants[0] = both_ways(beside[rim], _edges(blurred(inside, 0.8 * scale), places[rim]))
    lines = np.array([barb.line for barb in barbs if barb.status is not BarbStatus.UNCERTAIN])
    if len(lines):
        roots, pointing = lines[:, 0], curves.unit(lines[:, 1] - lines[:, 0]) @ _COMPLEX
        slants[1] = both_ways(tangents[curves.nearest(line, roots)[1]], pointing)
    streaks: tuple[Streak, ...] = ()
    if frame:
        image = box.cut(frame.image)
        on = frame.disk.radial(points) < 1 - 6 * scale / frame.disk.radius
        edges = _leaning(beside[on], _edges(blurred(image, 0.8 * scale), places[on]))
        # Threads lean close to the spine, so shallow angles count most, and steep ones not at all.
        slants[2] = _mean_slant(edges, 1 + 2 * edges.real / (np.abs(edges) + _TINY))
        on &= _band(inside, 3 * scale, 3 * scale).take(places)
        ridges, is_dark = _ridges(blurred(image, 1.3 * scale), places[on])
        leaning = ridges * beside[on].conj() ** 2
        slants[3] = _mean_slant(leaning)
        slants[4] = np.mean(_grain(frame) * tangents.conj() ** 2).imag
        streaks = _plainest(points[on], ridges, sign * leaning.imag * is_dark, length, scale)
    extent = np.sqrt(min(length, 400))
    as_seen, from_above = sign * slants.T * (extent, np.sqrt(len(lines)), *[extent] * 3)
    # Deprojected, the image's noise would gain a slant. So it is taken as seen, unless there are
    # plain barbs to tell how much of its slant is foreshortening.
    if sum(math.dist(*one) >= _PLAIN_BARB * scale for one in lines) >= 2:
        from_above[2:4] += _THREADIER * (from_above[1] - as_seen[1])
    # Foreshortening fakes a slant, and undoing it overshoots as filaments stand above the
    # surface. So only as much counts as holds both ways.
    agreed = np.median([as_seen, from_above, np.zeros(len(CLUES))], axis=0)
    return Clues(as_seen, agreed, streaks, length, mu)


def _band(inside: np.ndarray, outwards: float, inwards: float) -> np.ndarray:
    """The pixels within so far of the edge, on each side."""

    def disc(reach: float) -> np.ndarray:
        steps = np.arange(-math.ceil(reach), math.ceil(reach) + 1)
        return (np.hypot(steps, steps[:, None]) <= max(reach + 0.5, 1)).view(np.uint8)

    pixels = inside.view(np.uint8)
    return cv2.dilate(pixels, disc(outwards)) > cv2.erode(pixels, disc(inwards))


def _leaning(along: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """Each direction's length, at twice its angle from the spine: the imaginary part is slant."""
    turned = directions * along.conj()
    return turned * turned / (np.abs(turned) * np.abs(along) + _TINY)


def _mean_slant(leaning: np.ndarray, gain: np.ndarray | int = 1) -> float:
    """Longer directions count for more."""
    return float(np.sum(gain * leaning.imag) / (np.abs(leaning).sum() + _TINY))


def _edges(image: np.ndarray, places: np.ndarray) -> np.ndarray:
    """At some pixels, a direction along the image's edge, as long as that is steep."""
    dx, dy = (cv2.Sobel(image, -1, *order, ksize=1).take(places) for order in ((1, 0), (0, 1)))
    return dy - 1j * dx


def _ridges(image: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """At some pixels, how plain a streak is, at twice its angle; and whether it is dark."""
    orders = (2, 0), (0, 2), (1, 1)
    xx, yy, xy = (cv2.Sobel(image, -1, *order, ksize=1).take(places) for order in orders)
    return np.sign(xx + yy) * (yy - xx - 0.5j * xy), xx + yy > 0


def _grain(frame: Frame) -> complex:
    """How well edges agree all over the middle of the disk, at twice their angle.

    Wind and seeing smear a frame one way, which would slant the threads of every filament.
    """
    if frame not in _grains:
        disk = frame.disk
        box = Box(*[round(disk.x), round(disk.y)] * 2).grown(300 * disk.scale)
        image = blurred(box.cut(frame.image), 0.8 * disk.scale)
        edges = _leaning(np.ones(1, np.complex64), _edges(image, np.arange(image.size)))
        _grains[frame] = complex(edges.sum() / (np.abs(edges).sum() + _TINY))
    return _grains[frame]


def _plainest(
    points: np.ndarray, ridges: np.ndarray, slants: np.ndarray, length: float, scale: float
) -> tuple[Streak, ...]:
    """Those streaks that are clearly slanted and plainer than most, spread along the filament."""
    if not len(points):
        return ()
    sizes = np.abs(ridges)
    worthy = np.flatnonzero((np.abs(slants) > 0.6 * sizes) & (sizes > np.median(sizes)))
    worthy = worthy[np.argsort(-np.abs(slants[worthy]))]
    (x, y), is_free = points[worthy].T.copy(), np.ones(len(worthy), bool)
    streaks: list[Streak] = []
    while is_free.any() and len(streaks) < 2 + length / _STREAK_SPACING:
        first = is_free.argmax()
        place = worthy[first]
        half = np.sqrt(ridges[place] / sizes[place]) * _STREAK_LENGTH * scale / 2
        line = points[place] + np.outer((-1, 1), (half.real, half.imag))
        streaks.append(Streak(line, Chirality.of_sign(slants[place])))
        is_free &= np.maximum(np.abs(x - x[first]), np.abs(y - y[first])) > 5 * scale
    return tuple(streaks)


def _viewing(disk: Disk, point: np.ndarray) -> tuple[float, complex]:
    """Mu at a point, and the direction in which it is foreshortened."""
    return disk.mu(point), complex(*curves.unit(point - (disk.x, disk.y)))


def _deprojected(directions: np.ndarray, mu: float, outwards: complex) -> np.ndarray:
    return directions + (1 / mu - 1) * outwards * (directions * outwards.conjugate()).real
