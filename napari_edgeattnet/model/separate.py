"""From a probability map to separate filaments."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from napari_edgeattnet.filaments import Mask
from napari_edgeattnet.filaments.channel import edge_depth, in_one_piece
from napari_edgeattnet.frames import Stages
from napari_edgeattnet.model.candidates import SMALLEST, Group, nested_groups, pieces_above
from napari_edgeattnet.model.card import Card, Scorer
from napari_edgeattnet.model.gaps import linked_groups

_EDGE = 0.9  # in units of the quiet Sun's mottling
_GLIMPSED = 0.01  # the probability that outlines a doubtful candidate


class Candidate(NamedTuple):
    mask: Mask  # one piece, without holes
    confidence: float


class Separation:
    """Proposals; and faint candidates, which become filaments only if a person takes them."""

    def __init__(self, probability: np.ndarray, stages: Stages, card: Card) -> None:
        self._probability, self._stages = probability, stages
        self._thresholds, self._scorer, self._disk = card.thresholds, card.scorer, stages.frame.disk

    @cached_property
    def proposals(self) -> list[Candidate]:
        """Largest first."""
        return self._worthy([], at_centre=False)

    @cached_property
    def out_of_scope(self) -> list[Candidate]:
        """Those that are passed over only because they lie towards the limb."""
        return self._worthy(self.proposals, at_centre=True)

    @cached_property
    def faint(self) -> list[Candidate]:
        """What the model is sure of but passes over, and then what it only glimpses."""
        # A barely trained model glimpses filaments everywhere, so its quiet Sun sets a floor.
        quiet = np.median(self._probability[::16, ::16][self._stages.on_disk[::16, ::16]])
        level = float(np.clip(10 * quiet, _GLIMPSED, self._thresholds.probability))
        passed_over = self._sure(self.proposals)
        return [*passed_over, *self._above(level, [*self.proposals, *passed_over])]

    def _worthy(self, taken: list[Candidate], at_centre: bool) -> list[Candidate]:
        """With `at_centre`, each is judged as if it lay at the centre of the disk."""
        worthy = (
            self._by_score(self._scorer, taken, at_centre)
            if self._scorer
            else self._by_thresholds(taken, at_centre)
        )
        clear = (one for one in worthy if not self._may_be_weather(one.mask))
        return sorted(clear, key=lambda one: -one.mask.area)

    @cached_property
    def _groups(self) -> list[Group]:
        return list(nested_groups(self._probability, self._stages, self._thresholds.gap))

    def _by_score(self, scorer: Scorer, taken: list[Candidate], at_centre: bool) -> list[Candidate]:
        """The best candidate, then the best that shares no pixel with it, and so on."""
        scores = {group: group.score(scorer, at_centre=at_centre) for group in self._groups}
        chosen: list[Candidate] = []
        for group in sorted(scores, key=scores.__getitem__, reverse=True):
            if scores[group] >= scorer.least and not _overlaps(group.mask, taken + chosen):
                chosen.append(self._candidate([piece.mask for piece in group.pieces]))
        return chosen

    def _by_thresholds(self, taken: list[Candidate], at_centre: bool) -> list[Candidate]:
        """Annotators pass over small filaments, and over ever larger ones towards the limb."""
        least = self._thresholds.area * self._disk.scale**2
        limb = 0 if at_centre else self._thresholds.limb
        return [
            one
            for one in self._sure(taken)
            if one.mask.area >= least / self._disk.mu(one.mask.points.mean(axis=0)) ** limb
        ]

    def _sure(self, taken: list[Candidate]) -> list[Candidate]:
        found = self._above(self._thresholds.probability, taken)
        return [one for one in found if one.confidence >= self._thresholds.confidence]

    def _may_be_weather(self, mask: Mask) -> bool:
        """The network takes cloud for filaments, but a wisp has no edge."""
        quality = self._stages.quality
        return not quality.is_clear_at(mask.rim) or (
            quality.is_cloudy and edge_depth(mask, self._stages.contrast, self._disk.scale) < _EDGE
        )

    def _above(self, level: float, taken: list[Candidate]) -> list[Candidate]:
        """The candidates at one threshold, of pieces that touch none that is taken."""
        scale = self._disk.scale
        pieces = pieces_above(level, self._probability, self._disk)
        free = [piece for piece in pieces if not _overlaps(piece, taken)]
        return [
            self._candidate(group)
            for group in linked_groups(free, self._probability, self._thresholds.gap * scale)
            if sum(piece.area for piece in group) >= SMALLEST * scale**2
        ]

    def _candidate(self, pieces: list[Mask]) -> Candidate:
        values = np.concatenate([self._probability[one.box.slices][one.pixels] for one in pieces])
        mask = in_one_piece(pieces, self._stages.contrast, width=max(1.5, 4 * self._disk.scale))
        return Candidate(mask, float(values.mean()))


def _overlaps(mask: Mask, candidates: list[Candidate]) -> bool:
    return any(mask.shared_area(one.mask) for one in candidates)
