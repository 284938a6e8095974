"""How far annotators agree, where they do not, and what they say together."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse.csgraph import connected_components

from napari_edgeattnet.coco import Record
from napari_edgeattnet.evaluation.metrics import Tally, scores
from napari_edgeattnet.evaluation.pairing import Pair
from napari_edgeattnet.filaments import Box, Chirality, Decider, Filament, Mask, Outline, curves
from napari_edgeattnet.filaments.channel import in_one_piece
from napari_edgeattnet.filaments.mask import depth

_SAME_OUTLINE = 0.7  # IoU


@dataclass(frozen=True)
class Place:
    """Filaments that overlap each other, by annotator. One who drew nothing here has none."""

    versions: Mapping[str, Sequence[Filament]]

    @cached_property
    def mask(self) -> Mask:
        return Mask.union(one.mask for version in self.versions.values() for one in version)

    @property
    def disagreement(self) -> str | None:
        counts = {len(version) for version in self.versions.values()}
        if 0 in counts:
            return "missed"
        if len(self.versions) > 1 and counts != {1}:
            return "split or merged"
        pairs = list(itertools.combinations((one[0] for one in self.versions.values()), 2))
        if len(set(_votes(one[0] for one in self.versions.values()))) > 1:
            return "class"
        return "outline" if any(a.mask.iou(b.mask) < _SAME_OUTLINE for a, b in pairs) else None

    def consensus(self, contrast: np.ndarray) -> list[Filament]:
        """The mean outline and the commonest class of what at least half of them drew."""
        drawn = [version for version in self.versions.values() if version]
        if 2 * len(drawn) < len(self.versions):
            return []
        if len(drawn) == 1:
            return list(drawn[0])
        counts = [len(version) for version in drawn]
        usual = min(counts, key=lambda count: (-counts.count(count), count))
        if usual > 1:  # pieces have no mean
            return list(drawn[counts.index(usual)])
        largest = [max(version, key=lambda one: one.mask.area) for version in drawn]
        mean = _mean_mask([Mask.union(one.mask for one in version) for version in drawn])
        whole = in_one_piece(mean.pieces(least=10) or largest[0].mask.pieces(), contrast, 4)
        taken = Decider.ACCEPTED
        outline = Outline(whole, largest[0].outline.frame_shape)
        merged = Filament(outline, outline_by=taken, spine_by=taken)
        if votes := _votes(largest):
            return [merged.updated(chirality=commonest(votes), class_by=taken)]
        return [merged]


def _votes(filaments: Iterable[Filament]) -> list[Chirality]:
    """The classes that a person gave in this frame, be it an annotator or a reviewer."""
    return [
        one.chirality
        for one in filaments
        if one.class_by.has_vote or one.class_by is Decider.REVIEWED
    ]


def _mean_mask(masks: list[Mask]) -> Mask:
    """The majority's pixels. A tie goes to whichever outline is farther away."""
    box: Box = Mask.union(masks).box.grown(1)
    insides = [mask.within(box) for mask in masks]
    votes = 2 * np.sum(insides, axis=0) - len(masks)
    leaning = sum(depth(inside) - depth(~inside) for inside in insides)
    return Mask.of((votes > 0) | ((votes == 0) & (leaning >= 0)), box)


def commonest(classes: Iterable[Chirality]) -> Chirality:
    """Unidentifiable where there is a tie."""
    (first, most), *rest = Counter(classes).most_common()
    return Chirality.UNIDENTIFIABLE if rest and rest[0][1] == most else first


def places(sides: Mapping[str, Sequence[Filament]]) -> list[Place]:
    """One frame's filaments, grouped across annotators; the largest places first."""
    drawn = [(name, one) for name, filaments in sides.items() for one in filaments]
    linked = np.zeros((len(drawn),) * 2, bool)
    for (i, (name, a)), (j, (other, b)) in itertools.combinations(enumerate(drawn), 2):
        least = 0.15 * min(a.mask.area, b.mask.area)
        linked[i, j] = name != other and a.mask.shared_area(b.mask) > least
    count, groups = connected_components(linked, directed=False)
    members = ([drawn[i] for i in np.flatnonzero(groups == group)] for group in range(count))
    found = [
        Place({name: [one for who, one in group if who == name] for name in sides})
        for group in members
    ]
    return sorted(found, key=lambda place: -place.mask.area)


@dataclass(frozen=True)
class Agreement:
    pairs: int  # of records
    pq: float
    dice: float
    spine_distance: float | None  # the median over matched filaments, in pixels
    kappa: float | None  # of their classes

    def __str__(self) -> str:
        spines = "–" if self.spine_distance is None else f"{self.spine_distance:.1f} px"
        kappa = "–" if self.kappa is None else f"{self.kappa:.2f}"
        return f"PQ {self.pq:.2f}, Dice {self.dice:.2f}, spines {spines}, kappa {kappa}"


def independent(records: Iterable[Record]) -> list[Record]:
    """Finished records that were not made from somebody else's."""
    return [one for one in records if one.is_independent]


def by_frame(records: Iterable[Record]) -> list[list[Record]]:
    frames = defaultdict(list)
    for record in records:
        frames[record.frame].append(record)
    return list(frames.values())


def agreement(frames: Iterable[Sequence[Record]]) -> Agreement | None:
    """Pooled over every two records of each frame. None if no frame has two."""
    tallies: list[Tally] = []
    distances, classes = [], np.zeros((3, 3))
    for records in frames:
        for first, second in itertools.combinations(records, 2):
            if first.shape != second.shape or not first.is_of_same_picture(second):
                continue
            pair = Pair(first, second.labels.in_scope)
            tallies.append(pair.tally)
            for i, j, _ in pair.tally.matches:
                a, b = pair.true[i], pair.predicted[j]
                distances.append(curves.distance_between(a.spine, b.spine))
                if a.class_by.has_vote and b.class_by.has_vote:
                    classes[a.annotated_class - 1, b.annotated_class - 1] += 1
    if not tallies:
        return None
    pooled, spines = scores(tallies), float(np.median(distances)) if distances else None
    return Agreement(len(tallies), pooled["pq"], pooled["dice"], spines, _kappa(classes))


def _kappa(counts: np.ndarray) -> float | None:
    """Cohen's. It has no value where everybody always gives the same one class."""
    total = counts.sum()
    by_chance = counts.sum(axis=0) @ counts.sum(axis=1)
    if by_chance == total**2:
        return None
    return float((total * counts.trace() - by_chance) / (total**2 - by_chance))
