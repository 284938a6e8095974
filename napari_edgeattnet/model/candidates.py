"""Every filament that a probability map could mean, with the traits that a scorer judges by.

No one threshold suits all filaments: a faint one needs a low threshold to be whole, and a dark
one a high threshold to part from its neighbour. So the map is cut at several, and at each the
pieces stand alone and also join, across the narrowest gaps first.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from scipy.special import expit

from napari_edgeattnet.filaments import Mask
from napari_edgeattnet.frames import Disk, Stages
from napari_edgeattnet.model.card import Scorer, Trait
from napari_edgeattnet.model.gaps import joinings, linked_groups

LEVELS = (0.05, 0.2, 0.5, 0.8, 0.95)
# In GONG pixels.
SPECK, SMALLEST = 60, 100  # the least area of a piece, and of a candidate
_TYPICAL_AREA, _TYPICAL_SPAN = 1500, 100
_RING = 3  # the width of a piece's surroundings
_MOST_COVERED = 0.15  # of the disk; the busiest labelled Sun has a sixth of that


class Piece(NamedTuple):
    mask: Mask
    area: int
    probability: float  # the mean, as are the next two
    darkness: float
    surroundings: float  # their contrast

    @classmethod
    def of(cls, mask: Mask, probability: np.ndarray, stages: Stages) -> Piece:
        reach = max(1, round(_RING * stages.frame.disk.scale))
        box = mask.box.grown(reach)
        inside, contrast = mask.within(box).view(np.uint8), box.cut(stages.contrast)
        ring = cv2.dilate(inside, np.ones((2 * reach + 1,) * 2, np.uint8)) - inside
        means = (
            cv2.mean(plane, where)[0]
            for plane, where in (
                (box.cut(probability), inside),
                (-contrast, inside),
                (contrast, ring),
            )
        )
        return cls(mask, mask.area, *means)


@dataclass(frozen=True, eq=False)
class Group:
    pieces: list[Piece]
    region: list[Piece]  # all that lies near it at the lowest level
    disk: Disk

    @cached_property
    def mask(self) -> Mask:
        return Mask.union(piece.mask for piece in self.pieces)

    @cached_property
    def traits(self) -> dict[Trait, float]:
        _, areas, *means = zip(*self.pieces, strict=True)
        area, scale = sum(areas), self.disk.scale
        probability, darkness, surroundings = np.dot(means, areas) / area
        corners = np.reshape([piece.mask.box for piece in self.pieces], (-1, 2))
        low, high = corners.min(axis=0), corners.max(axis=0)
        return {
            "constant": 1,
            "size": math.log(area / scale**2 / _TYPICAL_AREA),
            "span": math.log(math.dist(low, high) / scale / _TYPICAL_SPAN),
            "mu": math.log(self.disk.mu((low + high) / 2)),
            "probability": probability,
            "share": probability * area / sum(one.probability * one.area for one in self.region),
            "lesser pieces": 1 - max(areas) / area,
            "darkness": math.log(max(darkness, 0.3)),
            "surroundings": surroundings,
        }

    def score(self, scorer: Scorer, *, at_centre: bool = False) -> float:
        """The IoU that it can expect with an annotator's filament, counting under 0.5 as none.

        Large ones are favoured a little: a poor outline of one is quicker to mend than to draw.
        """
        traits = self.traits | {"mu": 0} if at_centre else self.traits
        odds = sum(traits[name] * weight for name, weight in scorer.weights.items())
        return float(expit(odds)) * math.exp(0.15 * self.traits["size"])


def nested_groups(probability: np.ndarray, stages: Stages, widest: float) -> Iterator[Group]:
    """`widest` is the gap across which pieces may join, in GONG pixels."""
    disk = stages.frame.disk
    speck, widest = SPECK * disk.scale**2, widest * disk.scale
    cuts = ((level, pieces_above(level, probability, disk)) for level in LEVELS)
    first, lowest = next((cut for cut in cuts if cut[1]), (1, []))
    for masks in linked_groups(lowest, probability, widest, link=0):
        pieces = region = [Piece.of(mask, probability, stages) for mask in masks]
        for level in LEVELS[LEVELS.index(first) :]:
            if level > first:
                masks = [one for mask in masks for one in _above(level, probability, mask, speck)]
                pieces = [Piece.of(mask, probability, stages) for mask in masks]
            for places in joinings(masks, probability, widest):
                if sum(pieces[place].area for place in places) >= SMALLEST * disk.scale**2:
                    yield Group([pieces[place] for place in places], region, disk)


def pieces_above(level: float, probability: np.ndarray, disk: Disk) -> list[Mask]:
    """None at a level where a poor model sees filaments everywhere, which would take minutes."""
    mask = Mask.of(probability > level)
    is_flooded = mask.area > _MOST_COVERED * math.pi * disk.radius**2
    return [] if is_flooded else mask.pieces(least=SPECK * disk.scale**2)


def _above(level: float, probability: np.ndarray, mask: Mask, speck: float) -> list[Mask]:
    return Mask.of(mask.pixels & (probability[mask.box.slices] > level), mask.box).pieces(speck)
