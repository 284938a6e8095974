"""The spine of a mask: a smooth line along the body from end to end, which ignores barbs."""

import cv2
import numpy as np
from skimage.graph import MCP_Geometric

from napari_edgeattnet.filaments import curves
from napari_edgeattnet.filaments.mask import Mask, depth

_SEARCH_CELLS = 2000  # larger masks are searched on a coarser grid


def find_spine(mask: Mask) -> np.ndarray:
    """An (n, 2) line of x, y. Turning or mirroring the mask does exactly the same to the line."""
    points = mask.points
    turn = _standard_pose(points - points.mean(axis=0))
    posed = points @ turn.T
    corner = posed.min(axis=0) - 1.5
    x, y = (posed - corner).astype(int).T
    pixels = np.zeros((y.max() + 2, x.max() + 2), bool)
    pixels[y, x] = True
    return np.round((_spine(pixels) + corner) @ turn, 2)


def _standard_pose(points: np.ndarray) -> np.ndarray:
    """The quarter turn or mirror that makes a shape's pose the same however it was given."""
    spread, skew = (points**2).sum(axis=0), (points**2 * points).sum(axis=0)
    turn = np.diag(np.where(skew < 0, -1.0, 1.0))
    return turn if spread[0] >= spread[1] else turn[::-1]


def _spine(pixels: np.ndarray) -> np.ndarray:
    depths = depth(pixels)
    half_width = float(np.percentile(depths[pixels], 90))
    ridge = curves.resampled(_ridge(depths))
    # The ridge's last stretch often turns into a corner or a barb.
    cut = int(min(half_width, len(ridge) / 5))
    line = curves.smoothed(ridge[cut : len(ridge) - cut], 3 + 0.7 * half_width)
    return curves.resampled(_extended(line, Mask.of(pixels), 6 * half_width), 4)


def _ridge(depths: np.ndarray) -> np.ndarray:
    """The deepest path between the two points of the body that are farthest apart."""
    step = max(1, round(np.sqrt(np.count_nonzero(depths) / _SEARCH_CELLS)))
    padded = np.pad(depths, [(0, -side % step) for side in depths.shape])
    depths = cv2.resize(padded, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
    inside = depths > 0
    gap_cost = np.inf if cv2.connectedComponents(inside.view(np.uint8))[0] == 2 else 1.5
    walk = MCP_Geometric(np.where(inside, 1.0, gap_cost))
    ends = [np.unravel_index(depths.argmax(), depths.shape)]
    for _ in range(2):
        # Depth counts as reach, so that a thin barb near an end does not win over the body.
        reach = np.where(inside, walk.find_costs(ends[-1:])[0] + 1.5 * depths / step, -1)
        ends.append(np.unravel_index(reach.argmax(), depths.shape))
    route = MCP_Geometric(np.where(inside, (depths + 0.5) ** -2, 4 * gap_cost))
    route.find_costs(ends[1:2], ends[2:])
    return (np.array(route.traceback(ends[2]), float)[:, ::-1] + 0.5) * step


def _extended(line: np.ndarray, mask: Mask, farthest: float) -> np.ndarray:
    """Carry each end straight on to the outline."""
    for _ in range(2):
        heading = curves.unit(line[-1] - line[max(0, len(line) - 4)])
        ray = line[-1] + np.arange(1, farthest + 20)[:, None] * heading
        line = np.vstack([line, ray[: np.argmin(mask.contains(ray))]])[::-1]
    return line
