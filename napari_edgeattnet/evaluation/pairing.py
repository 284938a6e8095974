"""Pairing true records with predictions, by frame name."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from napari_edgeattnet.coco import Record
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.evaluation.metrics import Tally, tally
from napari_edgeattnet.filaments import Filament, Mask


@dataclass(frozen=True)
class Pair:
    truth: Record
    proposals: Sequence[Filament] | None  # None where the frame has no prediction

    @cached_property
    def true(self) -> list[Filament]:
        return self.truth.labels.in_scope

    @cached_property
    def predicted(self) -> list[Filament]:
        """Finding a filament that is real but out of scope is neither right nor wrong."""
        ignored = Mask.union(one.mask for one in self.truth.labels.filaments if not one.in_scope)
        proposals = self.proposals or ()
        return [one for one in proposals if one.mask.shared_area(ignored) <= one.mask.area / 2]

    @cached_property
    def tally(self) -> Tally:
        return tally([one.mask for one in self.true], [one.mask for one in self.predicted])


def paired(truth: Sequence[Record], predictions: Sequence[Record]) -> list[Pair]:
    by_frame = defaultdict(list)
    for record in predictions:
        by_frame[record.frame].append(record)
    if not any(record.frame in by_frame for record in truth):
        raise InputError("has no frame in common with the truth")
    pairs = []
    for record in truth:
        found = by_frame[record.frame]
        found = [other for other in found if other.annotator == record.annotator] or found
        if len(found) > 1:
            raise InputError(f"has {len(found)} records of {record.frame}; keep one of them")
        if found and found[0].shape != record.shape:
            raise InputError(
                f"{record.frame} is {found[0].shape} px, but {record.shape} in the truth"
            )
        pairs.append(Pair(record, found[0].labels.in_scope if found else None))
    return pairs
