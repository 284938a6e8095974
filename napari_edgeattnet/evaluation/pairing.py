"""Pairing true records with predictions, by frame name."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from napari_edgeattnet.coco import Record
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.evaluation.metrics import Tally, tally
from napari_edgeattnet.filaments import Filament, Mask
from napari_edgeattnet.frames.upload_names import earlier_names, name_key


@dataclass(frozen=True)
class Pair:
    truth: Record
    proposals: Sequence[Filament] | None  # None where the frame has no prediction
    min_score: float = -math.inf

    @cached_property
    def true(self) -> list[Filament]:
        return self.truth.labels.in_scope

    @cached_property
    def confident(self) -> list[Filament]:
        """Our models apply their own threshold. Other detectors list all that might be there."""
        return [
            one
            for one in self.proposals or ()
            if one.model
            or not one.is_pending
            or one.confidence is None
            or one.confidence >= self.min_score
        ]

    @cached_property
    def predicted(self) -> list[Filament]:
        """Finding a filament that is real but out of scope is neither right nor wrong."""
        ignored = Mask.union(one.mask for one in self.truth.labels.filaments if not one.in_scope)
        return [one for one in self.confident if one.mask.shared_area(ignored) <= one.mask.area / 2]

    @cached_property
    def tally(self) -> Tally:
        return tally([one.mask for one in self.true], [one.mask for one in self.predicted])


def paired(
    truth: Sequence[Record], predictions: Sequence[Record], min_score: float = -math.inf
) -> list[Pair]:
    """Each true record with the prediction for its frame."""
    by_frame = defaultdict(list)
    for record in predictions:
        by_frame[record.frame].append(record)
    namesakes = _namesakes({record.frame for record in truth}, set(by_frame))
    if not namesakes:
        raise InputError("has no frame in common with the truth")
    pairs = []
    for record in truth:
        found = [one for name in namesakes.get(record.frame, []) for one in by_frame[name]]
        found = [other for other in found if other.annotator == record.annotator] or found
        if len(found) > 1:
            raise InputError(f"has {len(found)} records of {record.frame}; keep one of them")
        if found and found[0].shape != record.shape:
            raise InputError(
                f"{record.frame} is {found[0].shape} px, but {record.shape} in the truth"
            )
        pairs.append(Pair(record, found[0].labels.in_scope if found else None, min_score))
    return pairs


def _namesakes(true: set[str], predicted: set[str]) -> dict[str, list[str]]:
    """For each true frame that has any, its names among the predicted ones."""
    found = {name: [name] for name in true & predicted}
    groups: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for name in sorted(true ^ predicted):
        groups[name_key(min(earlier_names(name), key=len))][name in predicted].append(name)
    for ours, theirs in groups.values():
        if ours[1:] and theirs:
            raise InputError(f"{theirs[0]} may be {ours[0]} or {ours[1]} of the truth; rename it")
        if ours and theirs:
            found[ours[0]] = theirs
    return found
