"""The strokes of a simulated person, who knows the true outline and has a shaky hand."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d

from napari_edgeattnet.filaments import Barb, Mask, curves
from napari_edgeattnet.filaments.outline import rings

ROUGH, CAREFUL = 3, 1.5  # shake in frame pixels: long strokes, and work zoomed in
REACH = 2  # of a click, at that zoom
SAME_TIP = 6
LONGEST_EDGE = 150  # about the width of the view at its closest


def shaky(stroke: np.ndarray, shake: float, random: np.random.Generator) -> np.ndarray:
    """Each x and y is off by `shake` (one sigma), and the error wanders over about 15 px."""
    line = curves.resampled(stroke)
    noise = gaussian_filter1d(random.normal(size=(len(line) + 40, 2)), 4, axis=0)[20:-20]
    return line + noise * shake * np.sqrt(8 * np.sqrt(np.pi))


def lacking(wanted: Sequence[Barb], held: Sequence[Barb]) -> list[Barb]:
    """Those of the wanted barbs that have no tip near their own. Each held barb serves once."""
    spare, missing = [barb.tip for barb in held], []
    for barb in wanted:
        distances = np.linalg.norm(np.reshape(spare, (-1, 2)) - barb.tip, axis=1)
        if (distances <= SAME_TIP).any():
            spare.pop(distances.argmin())
        else:
            missing.append(barb)
    return missing


def barb_stroke(barb: Barb, mask: Mask) -> np.ndarray:
    """From well inside the body, on the barb's line, to its tip."""
    body = (mask.grown(-2) or mask).points
    behind = barb.root - 5 * curves.unit(np.subtract(barb.tip, barb.root))
    return np.array([body[curves.nearest(body, behind)[1]], barb.tip])


def edge_strokes(
    true: Mask, mask: Mask, longest: int = LONGEST_EDGE
) -> list[tuple[np.ndarray, int]]:
    """Stretches of the true edge, the worst first, each with the wrong pixels that it would mend.

    Each starts and ends where the two outlines meet, and goes half way round at most.
    """
    ring = curves.resampled(curves.smoothed(curves.resampled(curves.closed(rings(true)[0])), 1))
    ring, wrong = ring[:-1], (true - mask) | (mask - true)
    distances, places = curves.nearest(ring, wrong.points)
    mended = np.bincount(places[distances < 20], minlength=len(ring))
    meets = curves.nearest(mask.rim, ring)[0] < 3
    starts, spans = np.ogrid[: len(ring), 8 : max(9, min(longest, len(ring) // 2))]
    is_possible, found = meets[starts] & meets[(starts + spans) % len(ring)], []
    for _ in range(3):
        sums = np.cumsum(np.tile(mended, 3))
        worth = np.where(is_possible, sums[starts + spans] - sums[starts] - 0.3 * spans, 0)
        if worth.max() <= 0:
            break
        start, span = np.unravel_index(worth.argmax(), worth.shape)
        stretch = np.arange(start, start + spans[0, span] + 1) % len(ring)
        found.append((ring[stretch], int(mended[stretch].sum())))
        mended[stretch] = 0
    return found
