"""The recipe of the shipped model, and of the three that score it by cross-validation.

python resources/train_default.py OUT_DIR [--short-folds]

It reads the frames that docs/figures.md describes. It writes fold-0.safetensors to
fold-2.safetensors for the benchmarks, and default.safetensors, which learns from all frames and
takes the place of the one in napari_edgeattnet/model. Models that are in OUT_DIR are kept.
"""

import sys
from collections import deque
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "benchmarks"))
from folds import FOLD_OF, FOLDS, RECORDS
from real_data import IMAGES

from napari_edgeattnet.coco import write_records
from napari_edgeattnet.training.job import Job
from napari_edgeattnet.training.recipe import TRACER, Recipe
from napari_edgeattnet.training.run import Run

# For the proposing network, and for the refiner. The short ones take 30 minutes on one core.
FULL = Recipe(steps=16000, validation=0), TRACER.but(steps=6000)
SHORT = Recipe(steps=2400, validation=0, batch=8, late_share=0.2), TRACER.but(steps=3000)


def train(folder: Path, name: str, frames: list[str], recipes: tuple[Recipe, Recipe]) -> None:
    labels, proposer, both = (
        folder / f"{name}{ending}" for ending in (".json", "-proposer.safetensors", ".safetensors")
    )
    if not both.exists():
        write_records((RECORDS[frame] for frame in frames), labels)
        if not proposer.exists():
            deque(Run(Job(labels, (IMAGES,), proposer, recipes[0])).events(), 0)
        deque(Run(Job(labels, (IMAGES,), both, recipes[1], str(proposer), tracer=True)).events(), 0)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    for fold in FOLDS:
        others = [frame for frame in RECORDS if FOLD_OF[frame] != fold]
        train(folder, f"fold-{fold}", others, SHORT if "--short-folds" in sys.argv else FULL)
    train(folder, "default", list(RECORDS), FULL)
