"""Settling a hand-drawn edge where the image has one.

Each pixel near the stroke is voted in or out. All votes but the stroke's own are bounded, so the
edge stays within about 3 px of it. `benchmarks/corrections.py` fits the weights to MAGFiLO.
"""

from typing import NamedTuple

import numpy as np

from napari_edgeattnet.filaments.channel import darkness
from napari_edgeattnet.filaments.mask import Box, Mask, blurred, signed_depth

WEIGHTS = np.array([0.06, 0.88, 1.81, 1.82])
# In GONG pixels.
_REACH = 4
_SHAKE = 3  # a stroke that keeps this near to the old edge may be meant to follow it


class Votes(NamedTuple):
    box: Box
    where: np.ndarray  # the pixels of the box that are voted on
    values: np.ndarray  # a row for each of them


def snapped(drawn: Mask, old: Mask, line: np.ndarray, contrast: np.ndarray, scale: float) -> Mask:
    """`drawn`, with the edge that a dense `line` gave it moved onto the image's."""
    box, where, values = votes(drawn, old, line, contrast, scale)
    inside = drawn.within(box)
    inside[where] = values @ WEIGHTS > 0
    inside[where] = blurred(inside, 0.7 * scale)[where] > 0.5  # no nicks or crumbs of a pixel
    return (drawn - Mask.of(where, box)) | Mask.of(inside, box)


def votes(drawn: Mask, old: Mask, line: np.ndarray, contrast: np.ndarray, scale: float) -> Votes:
    """A constant; depth in the drawn and in the old outline; and how dark for its surroundings."""
    box = Box.around(line).grown(10 * scale)
    on_line = np.zeros(box.shape, bool)
    on_line[*(line - box.origin).astype(int).T[::-1]] = True
    from_line = signed_depth(~on_line) / scale
    depths, old_depths = (signed_depth(one.within(box)) / scale for one in (drawn, old))
    # A thin filament's other edge is near too, and must stay where it is.
    where = from_line <= np.minimum(np.abs(depths) + 1.5, _REACH)
    apart = np.minimum(np.abs(old_depths), 2 * _SHAKE) * on_line
    moved = blurred(apart, 3 * scale)[where] / (blurred(on_line, 3 * scale)[where] + 1e-6)
    ridges = darkness(contrast, box, 1.5 * scale) - darkness(contrast, box, 4 * scale)
    columns = [
        np.ones(len(moved)),
        blurred(depths, 0.8 * scale)[where],
        np.tanh(old_depths[where] / 2) * np.exp(-((moved / _SHAKE) ** 2)),
        np.tanh(ridges[where] / 3),
    ]
    return Votes(box, where, np.column_stack(columns))
