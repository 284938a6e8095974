"""The gaps between the pieces of a probability map, across which a filament may go on."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from napari_edgeattnet.filaments import Mask, curves
from napari_edgeattnet.filaments.channel import closest_points

_LINK = 0.1
_MOST_PIECES = 30  # of one filament


class Gap(NamedTuple):
    width: float
    link: float  # the mean probability across it
    first: int
    second: int


def linked_groups(
    pieces: list[Mask], probability: np.ndarray, widest: float, link: float = _LINK
) -> list[list[Mask]]:
    """Distinct filaments can lie close, so pieces join only if the model half sees a link."""
    groups = DisjointSet(range(len(pieces)))
    for gap in _gaps(pieces, probability, widest):
        if gap.link >= link:
            groups.merge(gap.first, gap.second)
    return [[pieces[place] for place in sorted(group)] for group in groups.subsets()]


def joinings(pieces: list[Mask], probability: np.ndarray, widest: float) -> Iterator[list[int]]:
    """The places of each piece alone, and then of each group as it forms."""
    yield from ([place] for place in range(len(pieces)))
    groups = DisjointSet(range(len(pieces)))
    for gap in _gaps(pieces, probability, widest):
        if groups.merge(gap.first, gap.second) and groups.subset_size(gap.first) <= _MOST_PIECES:
            yield sorted(groups.subset(gap.first))


def _gaps(pieces: list[Mask], probability: np.ndarray, widest: float) -> list[Gap]:
    """The narrowest first."""
    if len(pieces) < 2:
        return []
    boxes = np.array([piece.box for piece in pieces])
    reaches = (boxes[:, None, :2] - widest < boxes[:, 2:]).all(axis=2)
    gaps = []
    for i, j in np.argwhere(np.triu(reaches & reaches.T, 1)).tolist():
        ends = np.array(closest_points(pieces[i], pieces[j]))
        if (width := curves.length(ends)) <= widest:
            x, y = curves.resampled(ends).astype(int).T
            gaps.append(Gap(width, float(probability[y, x].mean()), i, j))
    return sorted(gaps)
