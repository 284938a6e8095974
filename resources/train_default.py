"""The recipe of the shipped model, and of the three that score it by cross-validation.

python resources/train_default.py OUT_DIR [--short-folds]

It reads the frames that docs/figures.md describes. It writes fold-0.safetensors to
fold-2.safetensors for the benchmarks, and default.safetensors, which learns from all frames and
takes the place of the one in napari_edgeattnet/model. Networks that are in OUT_DIR are kept.
"""

import sys
from collections import deque
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "benchmarks"))
from folds import FOLD_OF, FOLDS, RECORDS
from real_data import IMAGES, frame_named
from scorer import Case, cases_in, fitted_scorer

from napari_edgeattnet.coco import write_records
from napari_edgeattnet.frames import Stages
from napari_edgeattnet.model.inference import load_model
from napari_edgeattnet.model.weights import Weights
from napari_edgeattnet.training.job import Job
from napari_edgeattnet.training.recipe import TRACER, Recipe
from napari_edgeattnet.training.run import Run

# For the proposing network, and for the refiner. The short ones take 30 minutes on one core.
FULL = Recipe(steps=16000, validation=0), TRACER.but(steps=6000)
SHORT = Recipe(steps=2400, validation=0, batch=8, late_share=0.2), TRACER.but(steps=3000)


def networks(name: str, frames: list[str], recipes: tuple[Recipe, Recipe]) -> Path:
    labels, first, both = (
        folder / f"{name}{ending}"
        for ending in (".json", "-proposer.safetensors", "-networks.safetensors")
    )
    if not both.exists():
        write_records((RECORDS[frame] for frame in frames if frame in RECORDS), labels)
        if not first.exists():
            deque(Run(Job(labels, (IMAGES,), first, recipes[0])).events(), 0)
        deque(Run(Job(labels, (IMAGES,), both, recipes[1], str(first), tracer=True)).events(), 0)
    return both


def write_with_scorer(name: str, path: Path, cases: dict[str, list[Case]]) -> None:
    weights = Weights.read(path)
    weights.card = weights.card.but(
        name=name,
        scorer=fitted_scorer([*frame for frame in cases.values()]),
        training_frames=sorted({*weights.card.training_frames, *cases}),
    )
    weights.write(folder / f"{name}.safetensors")


folder, recipes = Path(sys.argv[1]), SHORT if "--short-folds" in sys.argv else FULL
others = {fold: [frame for frame in FOLD_OF if FOLD_OF[frame] != fold] for fold in FOLDS}
paths = {fold: networks(f"fold-{fold}", others[fold], recipes) for fold in FOLDS}
cases = {
    frame: cases_in(load_model(paths[fold]).predict(Stages(frame_named(frame))))
    for frame, fold in FOLD_OF.items()
}
for fold, frames in others.items():
    write_with_scorer(f"fold-{fold}", paths[fold], {frame: cases[frame] for frame in frames})
write_with_scorer("default", networks("default", list(FOLD_OF), FULL), cases)
