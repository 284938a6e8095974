"""Pairing true records with predictions, by frame."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from napari_edgeattnet.coco import Record, State
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.evaluation.metrics import Tally, tally
from napari_edgeattnet.filaments import Filament, Mask
from napari_edgeattnet.frames.names import family_of, gong_time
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
    """Each true record with the prediction for its frame, but for those that nobody labelled."""
    true, predicted = _by_plain_name(truth), _by_plain_name(predictions)
    pairs = []
    for record in truth:
        if record.state is not State.UNLABELLED:
            name = _plain_name(record)
            found = _prediction_for(record, true[name], predicted[name])
            pairs.append(Pair(record, found.labels.in_scope if found else None, min_score))
    if all(pair.proposals is None for pair in pairs):
        raise InputError("has no frame in common with the labelled frames of the truth")
    return pairs


def _plain_name(record: Record) -> str:
    """What is left of a frame's name without all that uploads and copies may have added."""
    return name_key(family_of(min(earlier_names(record.frame), key=len)))


def _by_plain_name(records: Sequence[Record]) -> dict[str, list[Record]]:
    groups = defaultdict(list)
    for record in records:
        groups[_plain_name(record)].append(record)
    return groups


def _prediction_for(record: Record, true: list[Record], predicted: list[Record]) -> Record | None:
    """`true` and `predicted` are the records whose names are like this one's."""
    named = [one for one in predicted if one.frame == record.frame]
    found = [one for one in named if one.is_of_same_picture(record)] or [
        one for one in predicted if _is_renamed(one, record, true, predicted)
    ]
    if named and not found:
        raise InputError(f"{record.frame} is another picture than the truth's of that name")
    found = [one for one in found if one.author == record.author] or found
    if len(found) > 1:
        raise InputError(f"has {len(found)} records of {record.frame}; keep one of them")
    if found and found[0].shape != record.shape:
        sizes = ["{1} × {0}".format(*one.shape) for one in (found[0], record)]
        raise InputError(f"{record.frame} is {sizes[0]} px, but {sizes[1]} in the truth")
    return found[0] if found else None


def _is_renamed(
    prediction: Record, record: Record, true: list[Record], predicted: list[Record]
) -> bool:
    """Whether a prediction under a similar name is of a true record's picture."""
    if (prediction.fingerprint and record.fingerprint) or gong_time(record.frame):
        return prediction.is_of_same_picture(record)
    unpaired = {one.frame for one in true} - {one.frame for one in predicted}
    if any(one.frame == prediction.frame for one in true):
        return False
    if rivals := unpaired - {record.frame}:
        raise InputError(f"{prediction.frame} may be {record.frame} or {min(rivals)} of the truth")
    return True
