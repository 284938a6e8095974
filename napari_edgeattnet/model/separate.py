"""From a probability map to separate filaments."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from napari_edgeattnet.filaments import Mask, curves
from napari_edgeattnet.filaments.channel import closest_points, edge_depth, in_one_piece
from napari_edgeattnet.frames import Stages
from napari_edgeattnet.model.card import Thresholds

_SPECK, _SMALLEST = 60, 100  # the least area of a piece and of a candidate, in GONG pixels
_EDGE = 0.9  # in units of the quiet Sun's mottling
_LINK = 0.1  # the mean probability across a gap
_GLIMPSED = 0.01  # the probability that outlines a doubtful candidate


class Candidate(NamedTuple):
    mask: Mask  # one piece, without holes
    confidence: float


class Separation:
    """Proposals; and faint candidates, which become filaments only if a person takes them."""

    def __init__(self, probability: np.ndarray, stages: Stages, thresholds: Thresholds) -> None:
        self._probability, self._stages, self._thresholds = probability, stages, thresholds
        self._disk = stages.frame.disk

    @cached_property
    def proposals(self) -> list[Candidate]:
        """Largest first."""
        worthy = (one for one in self._sure if self._is_worth_proposing(one.mask))
        return sorted(worthy, key=lambda one: -one.mask.area)

    @cached_property
    def faint(self) -> list[Candidate]:
        # A barely trained model glimpses filaments everywhere, so its quiet Sun sets a floor.
        quiet = np.median(self._probability[::16, ::16][self._stages.on_disk[::16, ::16]])
        level = float(np.clip(10 * quiet, _GLIMPSED, self._thresholds.probability))
        doubtful = [
            piece
            for piece in self._pieces_above(level)
            if not any(piece.shared_area(one.mask) for one in self._sure)
        ]
        passed_over = (one for one in self._sure if one not in self.proposals)
        return [*passed_over, *self._candidates_of(doubtful)]

    @cached_property
    def _sure(self) -> list[Candidate]:
        found = self._candidates_of(self._pieces_above(self._thresholds.probability))
        return [one for one in found if one.confidence >= self._thresholds.confidence]

    def _is_worth_proposing(self, mask: Mask) -> bool:
        """Annotators pass over small filaments, and over ever larger ones towards the limb."""
        mu = self._disk.mu(mask.points.mean(axis=0))
        least = self._thresholds.area * self._disk.scale**2 / mu**self._thresholds.limb
        return mask.area >= least and not self._may_be_weather(mask)

    def _may_be_weather(self, mask: Mask) -> bool:
        """The network takes cloud for filaments, but a wisp has no edge."""
        quality = self._stages.quality
        return not quality.is_clear_at(mask.rim) or (
            quality.is_cloudy and edge_depth(mask, self._stages.contrast, self._disk.scale) < _EDGE
        )

    def _pieces_above(self, level: float) -> list[Mask]:
        return Mask.of(self._probability > level).pieces(least=_SPECK * self._disk.scale**2)

    def _candidates_of(self, pieces: list[Mask]) -> Iterator[Candidate]:
        probability, scale = self._probability, self._disk.scale
        for group in _grouped(pieces, probability, self._thresholds.gap * scale):
            values = np.concatenate([probability[one.box.slices][one.pixels] for one in group])
            if len(values) >= _SMALLEST * scale**2:
                mask = in_one_piece(group, self._stages.contrast, width=max(1.5, 4 * scale))
                yield Candidate(mask, float(values.mean()))


def _grouped(pieces: list[Mask], probability: np.ndarray, gap: float) -> list[list[Mask]]:
    """Distinct filaments can lie close, so pieces join only if the model half sees a link."""
    boxes = np.reshape([piece.box for piece in pieces], (-1, 4))
    reaches = (boxes[:, None, :2] - gap < boxes[:, 2:]).all(axis=2)
    linked = np.triu(reaches & reaches.T, 1)
    for i, j in np.argwhere(linked):
        ends = np.array(closest_points(pieces[i], pieces[j]))
        x, y = curves.resampled(ends).astype(int).T
        linked[i, j] = curves.length(ends) <= gap and probability[y, x].mean() >= _LINK
    count, groups = connected_components(linked, directed=False)
    return [[pieces[i] for i in np.flatnonzero(groups == group)] for group in range(count)]
