"""Measuring how a filament's outline, barbs and threads slant against its spine.

Lengths are in GONG pixels. A positive slant is to the right, as the Sun has it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from napari_edgeattnet.filaments import curves
from napari_edgeattnet.filaments.barbs import Barb, BarbStatus
from napari_edgeattnet.filaments.chirality import Chirality, slant
from napari_edgeattnet.filaments.mask import Box, Mask, blurred, signed_depth
from napari_edgeattnet.frames import Disk, Frame

CLUES = ("outline", "barbs", "edges", "ridges", "grain")
_THREADIER = 2.5  # foreshortening adds this much more to the image's clues than to the barbs'
_PLAIN_BARB = 10  # long
_STREAK_LENGTH, _STREAK_SPACING = 7, 15

_grains: WeakKeyDictionary[Frame, np.ndarray] = WeakKeyDictionary()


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
    line = curves.smoothed(curves.resampled(spine, 3 * scale), 2)
    length, tangents = 3.0 * len(line), curves.tangents(line)
    mu, stretch = _deprojection(frame.disk, line.mean(axis=0)) if frame else (1.0, np.eye(2))
    box = mask.box.grown(16 * scale)
    inside = mask.within(box)
    depths = signed_depth(inside)
    near = (depths > -8 * scale) & (depths < max(1, 3 * scale))
    for barb in barbs:
        if barb.status is BarbStatus.UNCERTAIN:
            near &= ~barb.zone.within(box)
    y, x = np.nonzero(near)
    points, depths = np.column_stack([x, y]) + (box.origin + 0.5), np.abs(depths[y, x])
    beside = tangents[curves.nearest(line, points)[1]]

    def both_ways(along: np.ndarray, directions: np.ndarray) -> tuple[float, float]:
        return _mean_slant(along, directions), _mean_slant(along @ stretch, directions @ stretch)

    slants = np.zeros((len(CLUES), 2))  # as seen, and from above
    rim = depths <= max(0.5, 1.5 * scale)
    slants[0] = both_ways(beside[rim], _edges(blurred(inside, 0.8 * scale), y[rim], x[rim]))
    lines = np.array([barb.line for barb in barbs if barb.status is not BarbStatus.UNCERTAIN])
    if len(lines):
        roots, pointing = lines[:, 0], curves.unit(lines[:, 1] - lines[:, 0])
        slants[1] = both_ways(tangents[curves.nearest(line, roots)[1]], pointing)
    streaks: tuple[Streak, ...] = ()
    if frame:
        image, grain = box.cut(frame.image), _grain(frame)
        on = frame.disk.radial(points) < 1 - 6 * scale / frame.disk.radius
        edges = _edges(blurred(image, 0.8 * scale), y[on], x[on])
        # Threads lean close to the spine, so shallow angles count most, and steep ones not at all.
        shallow = 4 * np.sum(beside[on] * curves.unit(edges), axis=1) ** 2 - 1
        slants[2] = _mean_slant(beside[on], edges, shallow)
        on &= depths < max(1, 3 * scale)
        ridges, is_dark = _ridges(blurred(image, 1.3 * scale), y[on], x[on])
        slants[3] = _mean_slant(beside[on], ridges)
        slants[4] = np.hypot(*grain) * slant(tangents, grain[None]).mean()
        bearings = sign * slant(beside[on], ridges) * is_dark
        streaks = _plainest(points[on], ridges, bearings, length, scale)
    extent = np.sqrt(min(length, 400))
    as_seen, from_above = sign * slants.T * (extent, np.sqrt(len(lines)), *[extent] * 3)
    # Deprojected, the image's noise would gain a slant. So it is taken as seen, unless there are
    # plain barbs to tell how much of its slant is foreshortening.
    if sum(curves.length(one) >= _PLAIN_BARB * scale for one in lines) >= 2:
        from_above[2:4] += _THREADIER * (from_above[1] - as_seen[1])
    # Foreshortening fakes a slant, and undoing it overshoots as filaments stand above the
    # surface. So only as much counts as holds both ways.
    agreed = np.median([as_seen, from_above, np.zeros(len(CLUES))], axis=0)
    return Clues(as_seen, agreed, streaks, length, mu)


def _mean_slant(along: np.ndarray, directions: np.ndarray, gain: np.ndarray | int = 1) -> float:
    """Longer directions count for more."""
    sizes = np.hypot(*directions.T)
    return float((gain * slant(along, directions)) @ sizes / max(sizes.sum(), 1e-9))


def _edges(image: np.ndarray, y: np.ndarray, x: np.ndarray) -> np.ndarray:
    """At some pixels, a vector along the image's edge, as long as that is steep."""
    return np.column_stack([image[y + 1, x] - image[y - 1, x], image[y, x - 1] - image[y, x + 1]])


def _ridges(image: np.ndarray, y: np.ndarray, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """At some pixels, a vector along the streak, as long as that is plain; and if it is dark."""
    xx = image[y, x + 1] + image[y, x - 1] - 2 * image[y, x]
    yy = image[y + 1, x] + image[y - 1, x] - 2 * image[y, x]
    xy = (image[y + 1, x + 1] + image[y - 1, x - 1] - image[y + 1, x - 1] - image[y - 1, x + 1]) / 4
    return _halved(np.sign(xx + yy) * (yy - xx - 2j * xy)), xx + yy > 0


def _halved(doubled: np.ndarray) -> np.ndarray:
    """x, y vectors from complex numbers of twice their angle, in which opposite ways are one."""
    vectors = np.abs(doubled) * np.exp(0.5j * np.angle(doubled))
    return np.stack([vectors.real, vectors.imag], axis=-1)


def _grain(frame: Frame) -> np.ndarray:
    """The way that edges run all over the middle of the disk, as long as they agree.

    Wind and seeing smear a frame one way, which would slant the threads of every filament.
    """
    if frame not in _grains:
        disk = frame.disk
        box = Box(*[round(disk.x), round(disk.y)] * 2).grown(300 * disk.scale)
        image = blurred(box.cut(frame.image), 0.8 * disk.scale)
        edges = cv2.Sobel(image, -1, 0, 1, ksize=1) - 1j * cv2.Sobel(image, -1, 1, 0, ksize=1)
        sizes = np.abs(edges) + 1e-6
        _grains[frame] = _halved(np.sum(edges * edges / sizes) / sizes.sum())
    return _grains[frame]


def _plainest(
    points: np.ndarray, ridges: np.ndarray, slants: np.ndarray, length: float, scale: float
) -> tuple[Streak, ...]:
    """Those streaks that are clearly slanted and plainer than most, spread along the filament."""
    if not len(points):
        return ()
    sizes = np.hypot(*ridges.T)
    worthy = np.flatnonzero((np.abs(slants) > 0.6) & (sizes > np.median(sizes)))
    worthy = worthy[np.argsort(-np.abs(slants * sizes)[worthy])]
    streaks: list[Streak] = []
    while len(worthy) and len(streaks) < 2 + length / _STREAK_SPACING:
        first = worthy[0]
        half = ridges[first] / sizes[first] * _STREAK_LENGTH * scale / 2
        line = np.array([points[first] - half, points[first] + half])
        streaks.append(Streak(line, Chirality.of_sign(slants[first])))
        worthy = worthy[np.abs(points[worthy] - points[first]).max(axis=1) > 5 * scale]
    return tuple(streaks)


def _deprojection(disk: Disk, point: np.ndarray) -> tuple[float, np.ndarray]:
    """Mu at a point, and the matrix that stretches its surroundings back to their true shape."""
    mu = disk.mu(point)
    outwards = curves.unit(point - (disk.x, disk.y))
    return mu, np.eye(2) + (1 / mu - 1) * np.outer(outwards, outwards)
