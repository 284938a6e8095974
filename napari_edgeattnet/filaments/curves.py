"""Open polylines: (n, 2) arrays of x, y."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree

from napari_edgeattnet.errors import InputError


def checked(stroke: ArrayLike, frame_shape: tuple[int, int]) -> np.ndarray:
    """A caller's stroke as a curve. Points far beyond the frame are brought nearer to it."""
    try:
        curve = np.asarray(stroke, float)
    except TypeError, ValueError:
        curve = np.empty(0)
    if curve.ndim != 2 or curve.shape[1] != 2 or not curve.size or not np.isfinite(curve).all():
        raise InputError("A stroke must be an (n, 2) array of finite x, y.")
    return curve.clip(-50, np.add(frame_shape[::-1], 50))


def arc_lengths(curve: np.ndarray) -> np.ndarray:
    """Distance along the curve to each of its points."""
    return np.concatenate([[0], np.cumsum(np.hypot(*np.diff(curve, axis=0).T))])


def length(curve: np.ndarray) -> float:
    return float(arc_lengths(curve)[-1])


def closed(ring: np.ndarray) -> np.ndarray:
    """A polygon as a line that ends where it starts."""
    return np.vstack([ring, ring[:1]])


def resampled(curve: np.ndarray, spacing: float = 1.0) -> np.ndarray:
    """The same path and ends, with two or more evenly spaced points."""
    along = arc_lengths(curve)
    even = np.linspace(0, along[-1], max(2, round(along[-1] / spacing) + 1))
    return np.column_stack([np.interp(even, along, axis) for axis in curve.T])


def smoothed(curve: np.ndarray, sigma: float) -> np.ndarray:
    """Blurred along its length by `sigma` points. The ends stay where they are."""
    margin = int(4 * sigma + 1)
    padded = np.pad(curve.astype(float), ((margin, margin), (0, 0)), "reflect", reflect_type="odd")
    return gaussian_filter1d(padded, sigma, axis=0)[margin:-margin]


def shaken(curve: np.ndarray, jitter: float, random: np.random.Generator) -> np.ndarray:
    """The curve as a hand might draw it: points 10 to 30 px apart, each off by `jitter` px."""
    points = resampled(curve, random.uniform(10, 30))
    return smoothed(resampled(points + random.normal(0, jitter, points.shape)), 2)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def tangents(curve: np.ndarray) -> np.ndarray:
    return unit(np.gradient(curve, axis=0))


def normals(curve: np.ndarray) -> np.ndarray:
    """Unit vectors to the right of the curve's direction, as seen with y pointing down."""
    return tangents(curve)[:, ::-1] * (-1, 1)


def cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def nearest(curve: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each point, the distance to the curve's nearest point, and that point's index."""
    distances, indices = KDTree(curve).query(points)
    return np.asarray(distances), np.asarray(indices)


def offsets(curve: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Like `nearest`, but a distance is negative on the curve's left."""
    distances, indices = nearest(curve, points)
    is_left = cross(tangents(curve)[indices], points - curve[indices]) < 0
    return np.where(is_left, -distances, distances), indices


def distance_between(first: np.ndarray, second: np.ndarray) -> float:
    """Mean nearest distance, both ways."""
    first, second = resampled(first, 0.5), resampled(second, 0.5)
    return float(nearest(first, second)[0].mean() + nearest(second, first)[0].mean()) / 2


def signed_area(ring: np.ndarray) -> float:
    """Positive for a polygon that runs clockwise, as seen with y pointing down."""
    return float(cross(ring, np.roll(ring, -1, axis=0)).sum() / 2)


def winding(ring: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """How often a polygon goes clockwise round each pixel's centre, in an array that holds it."""
    line = resampled(closed(ring), 0.5)
    rows = np.floor(line[:, 1] + 0.5).astype(int)
    steps = np.flatnonzero(np.diff(rows))
    row = np.minimum(rows[steps], rows[steps + 1])
    (x0, y0), (x1, y1) = line[steps].T, line[steps + 1].T
    column = np.floor(x0 + (x1 - x0) * (row + 0.5 - y0) / (y1 - y0) + 0.5).astype(int)
    crossings = np.zeros(shape, int)
    np.add.at(crossings, (row, column), -np.diff(rows)[steps])
    return crossings.cumsum(axis=1)
