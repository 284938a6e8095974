"""Settling a hand-drawn edge where the image has one.

Each pixel near the stroke is voted in or out. All votes but the stroke's own are bounded, so the
edge stays within 3 px of it. `benchmarks/corrections.py --fit` fits the weights to MAGFiLO.
"""

from typing import NamedTuple

import numpy as np

from napari_edgeattnet.filaments.channel import darkness
from napari_edgeattnet.filaments.mask import Box, Mask, blurred, signed_depth

WEIGHTS = np.array([0.14, 0.93, 0.37, 1.55])
_REACH = 4  # GONG pixels


class Votes(NamedTuple):
    box: Box
    where: np.ndarray  # the pixels of the box that are voted on
    values: np.ndarray  # a row for each of them


def snapped(drawn: Mask, old: Mask, line: np.ndarray, contrast: np.ndarray, scale: float) -> Mask:
    """`drawn`, with the edge that a dense `line` gave it moved onto the image's."""
    box, where, values = votes(drawn, old, line, contrast, scale)
    inside = drawn.within(box)
    inside[where] = values @ WEIGHTS > 0
    return (drawn - Mask.of(where, box)) | Mask.of(inside, box)


def votes(drawn: Mask, old: Mask, line: np.ndarray, contrast: np.ndarray, scale: float) -> Votes:
    """A constant; depth in the drawn and in the old outline; and how dark for its surroundings."""
    box = Box.around(line).grown(10 * scale)
    on_line = np.zeros(box.shape, bool)
    on_line[*(line - box.origin).astype(int).T[::-1]] = True
    from_line = signed_depth(~on_line) / scale
    depths = signed_depth(drawn.within(box)) / scale
    # A thin filament's other edge is near too, and must stay where it is.
    where = from_line <= np.minimum(np.abs(depths) + 1.5, _REACH)
    ridges = darkness(contrast, box, 2 * scale) - darkness(contrast, box, 4 * scale)
    columns = [
        np.ones(np.count_nonzero(where)),
        blurred(depths, 1.3 * scale)[where],
        np.tanh(signed_depth(old.within(box))[where] / (2 * scale)),
        np.tanh(ridges[where]),
    ]
    return Votes(box, where, np.column_stack(columns))
