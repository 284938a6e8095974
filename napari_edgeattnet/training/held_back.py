"""Models at work on frames that they did not learn from."""

import copy
from collections.abc import Sequence
from pathlib import Path

from napari_edgeattnet.evaluation import Pair
from napari_edgeattnet.evaluation.model_comparison import ModelComparison, compare
from napari_edgeattnet.files import write_atomically
from napari_edgeattnet.model.device import Device
from napari_edgeattnet.model.inference import Model
from napari_edgeattnet.model.weights import Weights
from napari_edgeattnet.prefetch import prefetch
from napari_edgeattnet.training.examples import Example
lazy from napari_edgeattnet.evaluation.figures import as_png, side_by_side


def predictions(weights: Weights, examples: Sequence[Example], device: Device) -> list[Pair]:
    model = Model(copy.deepcopy(weights), device)
    return [
        Pair(example.record, model.propose(stages.result()))
        for example, stages in zip(examples, prefetch(Example.stages, examples), strict=True)
    ]


def compare_models(
    old: Weights, new: Weights, examples: Sequence[Example], device: Device, pictures: Path
) -> ModelComparison:

    sides = {"Old": predictions(old, examples, device), "New": predictions(new, examples, device)}
    write_atomically(pictures, as_png(side_by_side(sides, examples[0].images)))
    records = [example.record for example in examples]
    dates = [record.time.date() if record.time else record.frame for record in records]
    before, after = ([pair.tally for pair in side] for side in sides.values())
    return compare(before, after, dates)
