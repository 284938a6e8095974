"""One record for each frame, so that a catalogue counts no filament twice."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from napari_edgeattnet.coco import Record, State
from napari_edgeattnet.coco.record import person_key
from napari_edgeattnet.evaluation.agreement import Place, places
from napari_edgeattnet.filaments import Decider, Filament, Labels
from napari_edgeattnet.frames import Stages

CONSENSUS = "consensus"
_RANKS = (
    *(State.UNLABELLED, State.SKIPPED, State.PROPOSED, State.IN_PROGRESS, State.SENT_BACK),
    *(State.DONE, State.APPROVED),
)


def standing(record: Record) -> tuple[int, bool]:
    """Higher for a record that more people have worked on."""
    return _RANKS.index(record.state), bool(record.resolves)


def one_record(records: Sequence[Record], stages: Stages | None) -> Record:
    """The approved one; else a reviewer's resolution; else the consensus of the finished ones."""
    best = max(records, key=standing)
    if best.state is not State.DONE or best.resolves:
        return best
    done = [one for one in records if one.state is State.DONE]
    corrected = {person_key(one.corrects) for one in done if one.corrects}
    done = [one for one in done if person_key(one.author) not in corrected] or done
    return _consensus(done, stages) if done[1:] else done[0]


def _consensus(records: list[Record], stages: Stages | None) -> Record:
    """What at least half of them drew. Without the image, a gap is bridged in a straight line."""
    contrast = stages.contrast if stages else np.zeros(records[0].shape, np.float32)
    found = places({record.author: record.labels.in_scope for record in records})
    labels = Labels(tuple(one for place in found for one in _agreed(place, contrast)))
    for one in (one for record in records for one in record.labels.filaments):
        if not one.in_scope and not labels.covers(one):
            labels = labels.adding(one)
    ids = [one.id for one in labels.filaments]  # those of different files can be equal
    unique = (
        one.updated(id=f"{one.id}#{place}") if one.id in ids[:place] else one
        for place, one in enumerate(labels.filaments)
    )
    return replace(records[0].under(CONSENSUS), labels=Labels(tuple(unique)))


def _agreed(place: Place, contrast: np.ndarray) -> list[Filament]:
    """A mean outline goes under the first annotator's id, with what any of them said of it."""
    drawn = [one for version in place.versions.values() for one in version]
    agreed = place.consensus(contrast)
    if not agreed or agreed[0] in drawn:
        return agreed

    def first(name: str) -> Any:
        return next(filter(None, (getattr(one, name) for one in drawn)), None)

    (mean,) = agreed
    deciders = [one.class_by for one in drawn if one.class_by.has_vote]
    said = {name: first(name) for name in ("track", "type", "basis", "model", "confidence")}
    return [
        replace(
            mean,
            **said,
            id=drawn[0].id,
            class_by=min(deciders, key=Decider.ACCEPTED.__eq__, default=mean.class_by),
            note="; ".join(dict.fromkeys(one.note for one in drawn if one.note)),
            is_mirrored=drawn[0].is_mirrored,
        )
    ]
