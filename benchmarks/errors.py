"""Sorts a model's errors by kind, on the labelled frames that it was not trained on.

python benchmarks/errors.py MODEL [MODEL ...]

Given the models of a cross-validation, each is run on its own held-out training frames.
"""

import sys
from collections import Counter

from real_data import frame_of, records

import napari_edgeattnet as ea
from napari_edgeattnet.evaluation import Pair, scores
from napari_edgeattnet.evaluation.agreement import places
from napari_edgeattnet.evaluation.anatomy import barb_recall
from napari_edgeattnet.frames import Stages
from napari_edgeattnet.model.inference import load_model


def kind_of(true: list[ea.Filament], proposed: list[ea.Filament]) -> str:
    if not (true and proposed):
        return "missed" if true else "false"
    if len(true) != 1 or len(proposed) != 1:
        return "in pieces" if len(true) == 1 else "merged"
    return "matched" if true[0].mask.iou(proposed[0].mask) > 0.5 else "poor outline"


pairs, on_show = [], []
for model in map(load_model, sys.argv[1:]):
    for record in records(test=False):
        if record.frame not in model.card.training_frames:
            output = model.predict(Stages(frame_of(record)))
            pairs.append(Pair(record, output.proposals))
            on_show.append(Pair(record, [*output.proposals, *output.faint]).tally)
found = (place for pair in pairs for place in places({"true": pair.true, "model": pair.predicted}))
print(dict(Counter(kind_of(*place.versions.values()) for place in found).most_common()))
print(scores([pair.tally for pair in pairs]), f"barb recall {barb_recall(pairs):.2f}")
print(f"Found, with the faint candidates: {scores(on_show)['found']:.3f}")
