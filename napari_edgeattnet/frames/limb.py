"""Finding the disk. Halos and field stops are round too, so the limb is the innermost such edge."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.frames.disk import Disk

SMALLEST_RADIUS = 100
_HOUGH_SIDE = 256
_ROUND, _TOO_OVAL = 0.003, 0.03  # how far the limb strays from a circle, in radii
_SKY = 0.3  # of the brightness just inside the limb: anything darker is off the disk
_ANGLES = np.linspace(0, 2 * np.pi, 360, endpoint=False)
# A limb near a guess lies at a sum of these: its radius, the shift of its centre, and its oval.
_HARMONICS = np.column_stack(
    [np.ones(360), *(wave(turns * _ANGLES) for turns in (1, 2) for wave in (np.cos, np.sin))]
)


def find_disk(image: np.ndarray) -> Disk:
    """The disk of an 8-bit full-disk image, to about a pixel."""
    for guess in _rings(image):
        outer = _refined(image, guess)
        inner = _ring_within(image, outer or guess)
        if disk := (inner and _refined(image, inner)) or outer:
            if disk.radius < SMALLEST_RADIUS:
                raise InputError(f"the disk is under {2 * SMALLEST_RADIUS} px across")
            return disk
    raise InputError(
        "no round solar disk found (cut, distorted, striped, or not a full-disk image)"
    )


def _refined(image: np.ndarray, guess: Disk) -> Disk | None:
    """The disk whose limb is near a rough circle, if most of the way round has one."""
    disk, _ = _fit(guess, _strongest_edge(image, guess))
    for _ in range(4):
        limb = _innermost_edge(image, disk)
        if limb is None:
            return None
        before, (disk, share) = disk, _fit(disk, limb)
        move = math.dist((disk.x, disk.y, disk.radius), (before.x, before.y, before.radius))
        if move < 0.3:
            break
    is_round = share > 0.5 and move < _tolerance(disk.radius) and np.hypot(*disk.oval) < _TOO_OVAL
    return disk if is_round and not _encloses_an_edge(image, disk) else None


def _encloses_an_edge(image: np.ndarray, disk: Disk) -> bool:
    """Whether this is only the field stop or a halo, around a limb that was not found."""
    rays = cv2.blur(disk.rays(image, disk.radius * np.linspace(0.25, 0.95, 141), 90), (3, 1))
    middle, rim = np.array_split(np.abs(rays[:, 4:] - rays[:, :-4]), 2, axis=1)
    usual, near_limb = (np.median(steps.max(axis=1)) for steps in (middle, rim))
    return bool(near_limb > max(2.5 * usual, 0.15 * np.median(rays[:, :70])))


def _ring_within(image: np.ndarray, outer: Disk) -> Disk | None:
    """A rough circle along a thin or off-centre limb, inside what may be a halo's edge."""
    radii = outer.radius * np.linspace(0.7, 0.96, 120)
    steepest = np.argmin(np.gradient(outer.rays(image, radii), axis=1), axis=1)
    is_found = steepest < len(radii) - 4  # limb darkening is steepest at the end
    if is_found.mean() < 0.5:
        return None
    (radius, dx, dy), share = _robust_fit(
        _HARMONICS[:, :3], np.where(is_found, radii[steepest], np.nan)
    )
    return Disk(outer.x + dx, outer.y + dy, radius) if share > 0.5 else None


def _rings(image: np.ndarray) -> Iterator[Disk]:
    """Rough circles along edges: about each likely centre, from the inside out."""
    if min(image.shape) < 32:
        return
    step = max(1, round(min(image.shape) / _HOUGH_SIDE))
    small = cv2.resize(image, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
    # A white caption must not leave a dim disk without contrast.
    small = cv2.convertScaleAbs(small, alpha=200 / max(np.percentile(small[::2, ::2], 95), 8))
    side = min(small.shape)
    radii = np.arange(side // 8, side * 0.65)
    centres = cv2.HoughCircles(
        cv2.GaussianBlur(small, (0, 0), 1), cv2.HOUGH_GRADIENT, dp=1, minDist=4, param1=50,
        param2=20, minRadius=side // 8, maxRadius=-1,
    )  # fmt: skip
    for x, y, _ in [] if centres is None else centres[0, :4]:
        slopes = np.abs(np.gradient(Disk(x, y, 0).rays(small, radii, 90), axis=1))
        # Spreading each edge lets a ring show about a centre that is slightly off.
        edges = np.median(cv2.dilate(slopes, np.ones((1, 5), np.uint8)), axis=0)
        is_edge = edges > max(0.08 * edges.max(), 2 * np.median(edges))
        is_peak = edges == cv2.dilate(edges[None], np.ones((1, 9), np.uint8))[0]
        for run in _runs(is_edge & is_peak):
            yield Disk(float(x * step), float(y * step), float(radii[run].mean() * step))


def _runs(flags: np.ndarray) -> list[slice]:
    ends = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return [slice(start, stop) for start, stop in ends.reshape(-1, 2)]


def _radii(disk: Disk, inward: float, outward: float) -> np.ndarray:
    reach = max(disk.radius, 150)
    return disk.radius + np.arange(-inward * reach, outward * reach, max(0.5, disk.scale))


def _strongest_edge(image: np.ndarray, guess: Disk) -> np.ndarray:
    """Where each ray changes most, near a guess that may be some pixels off."""
    radii = _radii(guess, 0.06, 0.06)
    slopes = np.gradient(cv2.blur(guess.rays(image, radii), (5, 3)), axis=1)
    rises = np.median(slopes.max(axis=1)) > 0.5 * np.median(-slopes.min(axis=1))
    return np.asarray(radii[np.argmax(slopes if rises else -slopes, axis=1)])


def _innermost_edge(image: np.ndarray, guess: Disk) -> np.ndarray | None:
    """Where each ray crosses the limb, near a guess that runs along it or along a halo."""
    radii = _radii(guess, 0.06, 0.025)
    rays = guess.rays(image, radii)
    profile = np.sort(rays[::3], axis=0)[30:90].mean(axis=0)  # a median would rise in whole steps
    if (sky := _runs(profile < _SKY * profile[0])) and not _is_rim(profile, sky[0]):
        # What brightens again beyond dark sky is no part of the Sun.
        start = max(0, sky[0].start - 2)
        rays[:, start:] = np.minimum.accumulate(rays[:, start:], axis=1)
        profile[start:] = np.minimum.accumulate(profile[start:])
    slope = np.gradient(profile)
    least = max(2, 0.08 * profile[0])
    sign = 1 if _limb_rises(profile, slope) and _edges(slope, least) else -1
    slope *= sign
    edges, top = _edges(slope, least), slope.max()
    if not edges:
        return None
    end = (edges[0].stop + edges[1].start + 1) // 2 if edges[1:] else len(radii)
    slopes = sign * np.gradient(rays, axis=1)
    width = np.count_nonzero(slope[edges[0]] > 0.4 * top)
    if width > 6 or top < 5 * np.median(np.abs(slopes[:, :8])):
        # On a soft or faint limb, noise would decide where a ray is steepest.
        slopes = cv2.GaussianBlur(slopes, (0, 0), max(width / 4, 1), sigmaY=1)
    steepest = np.argmax(slopes[:, :end], axis=1)
    is_found = (steepest > 0) & (steepest < len(radii) - 1)
    return np.where(is_found, radii[steepest], np.nan) if is_found.mean() > 0.5 else None


def _edges(slope: np.ndarray, least: float) -> list[slice]:
    """The steep rises of a profile; none if it only slopes, or the first is lower than `least`."""
    top = slope.max()
    edges = [run for run in _runs(slope > 0.15 * top) if slope[run].max() > 0.4 * top]
    is_steep = top > 2.5 * slope[: len(slope) // 4].mean()
    return edges if edges and is_steep and slope[edges[0]].sum() >= least else []


def _limb_rises(profile: np.ndarray, slope: np.ndarray) -> bool:
    """GONG's JPEGs brighten all that is off the disk, so their limb is a rise, not a fall.

    A rise that follows a steep fall, and stays bright, is a halo.
    """
    at = int(np.argmax(slope))
    is_sudden = slope[at] > 3.5 * -slope[: at + 1].min()
    # Blur flattens the rim's rise. A slight and narrow one is what sharpening leaves inside a limb.
    least = 0.15 if np.count_nonzero(slope > 0.5 * slope[at]) >= 5 else 0.4
    return slope[at] > least * -slope.min() and (is_sudden or _is_rim(profile, slice(at, at)))


def _is_rim(profile: np.ndarray, dip: slice) -> bool:
    """Whether a thin bright line follows a narrow dip, as at the limb of GONG's JPEGs."""
    after = profile[dip.stop :][:22]
    return dip.stop - dip.start < 25 and len(after) > 10 and after[-1] < 0.6 * after.max()


def _fit(guess: Disk, limb: np.ndarray) -> tuple[Disk, float]:
    """The disk through the limb's distances along the rays of `guess`, and the share on it."""
    (radius, dx, dy, *bulge), share = _robust_fit(_HARMONICS, limb)
    straight, slanted = np.add(guess.oval, np.divide(bulge, guess.radius))
    # A stray arc, as on a cut or cloudy disk, must not pass for an oval.
    if np.hypot(straight, slanted) < _ROUND or share < 0.75:
        unstretched = limb * (1 + _HARMONICS[:, 3:] @ guess.oval)
        (radius, dx, dy), share = _robust_fit(_HARMONICS[:, :3], unstretched)
        straight = slanted = 0
    oval = float(straight), float(slanted)
    return Disk(float(guess.x + dx), float(guess.y + dy), float(radius), oval), share


def _robust_fit(basis: np.ndarray, limb: np.ndarray) -> tuple[np.ndarray, float]:
    """Least squares without the outliers, and the share of all rays that agree with it."""
    is_found = ~np.isnan(limb)
    basis, limb = basis[is_found], limb[is_found]
    kept, middle = np.ones(len(limb), bool), len(limb) // 2
    for _ in range(6):
        fit = np.linalg.lstsq(basis[kept], limb[kept], rcond=None)[0]
        misfit = np.abs(basis @ fit - limb)
        kept = misfit <= 2.5 * np.partition(misfit, middle)[middle] + 1e-6
    return fit, np.count_nonzero(misfit < _tolerance(fit[0])) / len(is_found)


def _tolerance(radius: float) -> float:
    return max(1.5, 0.006 * radius)
