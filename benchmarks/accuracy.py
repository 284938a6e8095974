"""Proposals, by cross-validation: their scores, their errors by kind, and their boxes."""

from collections import Counter

import numpy as np
from folds import BOXED, RECORDS, box_iou, boxes_of, model_without
from real_data import frame_named
from scipy.optimize import linear_sum_assignment

import napari_edgeattnet as ea
from napari_edgeattnet.evaluation import Pair, scores
from napari_edgeattnet.evaluation.agreement import places
from napari_edgeattnet.frames import Stages
from napari_edgeattnet.model.inference import ModelOutput, load_model


def output_on(name: str) -> ModelOutput:
    return load_model(model_without(name)).predict(Stages(frame_named(name)))


def kind_of(true: list[ea.Filament], proposed: list[ea.Filament]) -> str:
    if not (true and proposed):
        return "missed" if true else "false"
    if len(true) != 1 or len(proposed) != 1:
        return "in pieces" if len(true) == 1 else "merged"
    return "matched" if true[0].mask.iou(proposed[0].mask) > 0.5 else "poor outline"


def outlines() -> None:
    pairs, on_show = [], []
    for name, record in RECORDS.items():
        output = output_on(name)
        pairs.append(Pair(record, output.proposals))
        on_show.append(Pair(record, [*output.proposals, *output.faint]).tally)
    print({name: round(one, 3) for name, one in scores([pair.tally for pair in pairs]).items()})
    print(f"Found, with the faint candidates: {scores(on_show)['found']:.3f}")
    resamples = np.random.default_rng(0).choice([pair.tally for pair in pairs], (500, len(pairs)))
    print(f"Standard error of PQ: {np.std([scores(one)['pq'] for one in resamples]):.3f}")
    found = (one for pair in pairs for one in places({"true": pair.true, "model": pair.predicted}))
    print(dict(Counter(kind_of(*place.versions.values()) for place in found).most_common()))


def boxes() -> None:
    matched = total = 0
    for name, annotators in BOXED.items():
        found = [one.mask.box for one in output_on(name).proposals]
        for annotations in annotators:
            true = boxes_of(annotations)
            fits = np.array([[box_iou(one, other) >= 0.5 for other in found] for one in true])
            matched += fits[linear_sum_assignment(fits, maximize=True)].sum()
            total += len(true) + len(found)
    print(f"F1 of boxes at IoU 0.5: {2 * matched / total:.3f}")


if __name__ == "__main__":
    outlines()
    boxes()
