"""From a probability map to separate filaments."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from napari_edgeattnet.filaments import Mask, curves
from napari_edgeattnet.filaments.channel import closest_points, edge_depth, in_one_piece
from napari_edgeattnet.frames import Stages
from napari_edgeattnet.model.card import SMALLEST, Thresholds

_SPECK = 60  # GONG pixels: the least area of a piece
_LINK = 0.1  # the mean probability across a gap that joins two pieces
_GLIMPSED = 0.01  # the probability that outlines a doubtful candidate
_EDGE = 0.9  # in units of the quiet Sun's mottling
_MOST_COVERED = 0.15  # of the disk; the busiest labelled Sun has a sixth of that


class Candidate(NamedTuple):
    mask: Mask  # one piece, without holes
    confidence: float


class Separation:
    """Proposals; and faint candidates, which become filaments only if a person takes them."""

    def __init__(self, probability: np.ndarray, stages: Stages, thresholds: Thresholds) -> None:
        self._probability, self._stages = probability, stages
        self._thresholds, self._disk = thresholds, stages.frame.disk

    @cached_property
    def proposals(self) -> list[Candidate]:
        """Largest first. Annotators pass over ever larger filaments towards the limb."""
        return [
            one
            for one in self._worthy
            if one.mask.area * self._disk.mu(one.mask.points.mean(axis=0)) ** self._thresholds.limb
            >= self._least_area
        ]

    @property
    def out_of_scope(self) -> list[Candidate]:
        """Those that are passed over only because they lie towards the limb."""
        return [one for one in self._worthy if one not in self.proposals]

    @cached_property
    def faint(self) -> list[Candidate]:
        """What the model is sure of but passes over, and then what it only glimpses."""
        # A barely trained model glimpses filaments everywhere, so its quiet Sun sets a floor.
        quiet = np.median(self._probability[::16, ::16][self._stages.on_disk[::16, ::16]])
        level = float(np.clip(10 * quiet, _GLIMPSED, self._thresholds.probability))
        passed_over = [one for one in self._sure if one not in self.proposals]
        return [*passed_over, *self._above(level, self._sure)]

    @property
    def _least_area(self) -> float:
        return self._thresholds.area * self._disk.scale**2

    @cached_property
    def _sure(self) -> list[Candidate]:
        found = self._above(self._thresholds.probability, [])
        return [one for one in found if one.confidence >= self._thresholds.confidence]

    @cached_property
    def _worthy(self) -> list[Candidate]:
        """Those that would be proposed at the centre of the disk."""
        large = (one for one in self._sure if one.mask.area >= self._least_area)
        clear = (one for one in large if not self._may_be_weather(one.mask))
        return sorted(clear, key=lambda one: -one.mask.area)

    def _may_be_weather(self, mask: Mask) -> bool:
        """The network takes cloud for filaments, but a wisp has no edge."""
        quality = self._stages.quality
        return not quality.is_clear_at(mask.rim) or (
            quality.is_cloudy and edge_depth(mask, self._stages.contrast, self._disk.scale) < _EDGE
        )

    def _above(self, level: float, taken: list[Candidate]) -> list[Candidate]:
        """The candidates at one threshold, of pieces that touch none that is taken."""
        scale, above = self._disk.scale, Mask.of(self._probability > level)
        if above.area > _MOST_COVERED * math.pi * self._disk.radius**2:
            return []  # a spoiled model sees filaments everywhere, and they would take minutes
        free = [
            piece
            for piece in above.pieces(least=_SPECK * scale**2)
            if not any(piece.shared_area(one.mask) for one in taken)
        ]
        return [
            self._candidate(group)
            for group in _linked_groups(free, self._probability, self._thresholds.gap * scale)
            if sum(piece.area for piece in group) >= SMALLEST * scale**2
        ]

    def _candidate(self, pieces: list[Mask]) -> Candidate:
        values = np.concatenate([self._probability[one.box.slices][one.pixels] for one in pieces])
        mask = in_one_piece(pieces, self._stages.contrast, width=max(1.5, 4 * self._disk.scale))
        return Candidate(mask, float(values.mean()))


def _linked_groups(pieces: list[Mask], probability: np.ndarray, widest: float) -> list[list[Mask]]:
    """Distinct filaments can lie close, so pieces join only if the model half sees a link."""
    groups = DisjointSet(range(len(pieces)))
    boxes = np.reshape([piece.box for piece in pieces], (-1, 4))
    reaches = (boxes[:, None, :2] - widest < boxes[:, 2:]).all(axis=2)
    for i, j in np.argwhere(np.triu(reaches & reaches.T, 1)).tolist():
        ends = np.array(closest_points(pieces[i], pieces[j]))
        x, y = curves.resampled(ends).astype(int).T
        if curves.length(ends) <= widest and probability[y, x].mean() >= _LINK:
            groups.merge(i, j)
    return [[pieces[place] for place in sorted(group)] for group in groups.subsets()]
