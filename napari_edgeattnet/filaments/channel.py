"""Following dark threads and channels through the image.

`contrast` is `Stages.contrast`: frame-sized, and negative where the image is dark.
"""

import numpy as np
from scipy.ndimage import map_coordinates
from skimage.graph import route_through_array

from napari_edgeattnet.filaments import curves
from napari_edgeattnet.filaments.mask import Box, Mask, blurred, depth


def darkness(contrast: np.ndarray, box: Box, sigma: float = 1.0) -> np.ndarray:
    wide = box.grown(3 * sigma)
    return box.cut(blurred(-wide.cut(contrast), sigma), wide)


def darkness_across(
    path: np.ndarray, offsets: np.ndarray, contrast: np.ndarray, sigma: float = 1.0
) -> np.ndarray:
    """Darkness beside each point of a path: a row for each offset to its right."""
    box = Box.around(path).grown(np.abs(offsets).max() + 2)
    points = path + offsets[:, None, None] * curves.normals(path) - (box.origin + 0.5)
    x, y = points.transpose(2, 0, 1)
    return map_coordinates(darkness(contrast, box, sigma), [y, x], order=1)


def edge_depth(mask: Mask, contrast: np.ndarray, scale: float) -> float:
    """How much darker the image is just inside an outline than just outside it."""
    band = max(1, 5 * scale)
    outside, inside = (
        ring.box.cut(contrast)[ring.pixels].mean()
        for ring in (mask.grown(band) - mask, mask - mask.grown(-band))
    )
    return float(outside - inside)


def dark_path(contrast: np.ndarray, start: np.ndarray, end: np.ndarray, slack: float) -> np.ndarray:
    """The darkest way between two points that strays about `slack` from the straight one."""
    ends = np.array([start, end], float)
    box = Box.around(ends).grown(2 * slack + 1)
    astray = depth(~Mask.of_stroke(ends, 1).within(box)) / slack
    dark = darkness(contrast, box)
    corridor = dark[astray <= 2]
    brightness = (corridor.max() - dark) / max(np.ptp(corridor), 1)
    costs = np.where(astray <= 2, 0.15 + brightness + 0.25 * astray**2, np.inf)
    first, last = (ends - box.origin).astype(int)[:, ::-1]
    route, _ = route_through_array(costs, first, last)
    path = np.array(route)[:, ::-1] + (box.origin + 0.5)
    return curves.smoothed(curves.resampled(path), 2)


def closest_points(first: Mask, second: Mask) -> tuple[np.ndarray, np.ndarray]:
    """A point of each mask, where they come nearest."""
    ours, theirs = first.rim, second.rim
    distances, indices = curves.nearest(theirs, ours)
    best = distances.argmin()
    return ours[best], theirs[indices[best]]


def bridged(first: Mask, second: Mask, contrast: np.ndarray, width: float) -> Mask:
    """Both masks, and a bridge between them along the dark channel."""
    start, end = closest_points(first, second)
    gap = float(np.linalg.norm(end - start))
    if gap < 1.5 or first.shared_area(second):
        return first | second
    path = curves.resampled(dark_path(contrast, start, end, slack=max(2, gap / 4)), 3)
    return first | second | Mask.of_stroke(path, width)


def in_one_piece(pieces: list[Mask], contrast: np.ndarray, width: float) -> Mask:
    """The pieces bridged, nearest first, with holes filled: MAGFiLO's form of a filament."""
    whole, *rest = pieces
    while rest:
        gaps = [np.linalg.norm(np.subtract(*closest_points(whole, piece))) for piece in rest]
        whole = bridged(whole, rest.pop(int(np.argmin(gaps))), contrast, width)
    return whole.filled()
