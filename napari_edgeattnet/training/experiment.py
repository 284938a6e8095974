"""The paper's experiment: its networks, trained alike and scored on the same frames."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from napari_edgeattnet.coco import write_records
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.evaluation.report import all_scores, write_report
from napari_edgeattnet.files import write_atomically
from napari_edgeattnet.model.device import choose_device
from napari_edgeattnet.model.weights import Weights
from napari_edgeattnet.training.events import Event
from napari_edgeattnet.training.examples import Example, finished_examples, frame_names
from napari_edgeattnet.training.held_back import predictions
from napari_edgeattnet.training.job import Job
from napari_edgeattnet.training.recipe import Recipe
from napari_edgeattnet.training.run import Run

TITLES = {
    "unet": "U-Net",
    "unet-mhsa": "U-Net + MHSA",
    "unet-mhsa-pe": "U-Net + MHSA + PE",
    "paper-no-edges": "EdgeAttNet, no edge prior",
    "paper": "EdgeAttNet",
}
_SHARES = {"test": 99 / 1439, "validation": 45 / 1439}


@dataclass(frozen=True)
class Experiment:
    labels: Path
    images: tuple[Path, ...]
    folder: Path
    recipe: Recipe
    epochs: int = 50
    narrow: bool = False
    ablate: bool = False  # also train EdgeAttNet without its edge prior
    test: Path | None = None
    device: str | None = None

    def run(self) -> Iterator[Event]:
        """Train what the folder lacks, so an interrupted experiment goes on; then report."""
        parts = self._split()
        steps = math.ceil(self.epochs * len(parts["train"]) / self.recipe.batch)
        recipe = self.recipe.but(steps=steps, validation=0)
        settings = {name: frame_names(part) for name, part in parts.items()} | {
            "recipe": recipe.model_dump()
        }
        self._claim_folder(json.dumps(settings, indent=1))
        for name, part in parts.items():
            write_records((example.record for example in part), self.folder / f"{name}.json")
        models = {}
        for name, title in TITLES.items():
            if name == "paper-no-edges" and not self.ablate:
                continue
            architecture = name + "-narrow" * self.narrow
            job = Job(
                self.folder / "train.json",
                self.images,
                self.folder / f"{architecture}.safetensors",
                recipe,
                architecture=architecture,
                held_back=self.folder / "validation.json",
                device=self.device,
            )
            if not job.output.exists():
                yield from Run(replace(job, resume=job.checkpoint.exists())).events()
            models[title] = Weights.read(job.output)
        self._report(models, parts["test"])

    def _split(self) -> dict[str, list[Example]]:
        """As in the paper, records without filaments are dropped. A frame is never divided."""
        examples = finished_examples(self.labels, self.images)[0]
        rest = [example for example in examples if example.record.labels.in_scope]
        total, parts = len(rest), {}
        for name, share in _SHARES.items():
            if name == "test" and self.test:
                parts[name] = finished_examples(self.test, self.images)[0]
            else:
                parts[name] = _drawn(rest, share * total, self.recipe.seed)
            taken = set(frame_names(parts[name]))
            rest = [example for example in rest if example.record.frame not in taken]
        if not rest:
            raise InputError(f"{self.labels}: needs filaments in three frames or more")
        return parts | {"train": rest}

    def _claim_folder(self, settings: str) -> None:
        path = self.folder / "settings.json"
        if path.exists() and path.read_text() == settings:
            return
        if self.folder.exists() and any(self.folder.glob("*")):
            raise InputError(
                f"{self.folder}: holds other files or another experiment; choose a new folder"
            )
        write_atomically(path, settings.encode())

    def _report(self, models: dict[str, Weights], test: list[Example]) -> None:
        device, sides, sizes = choose_device(self.device), {}, {}
        for title, weights in models.items():
            sides[title] = predictions(weights, test, device)
            architecture = weights.card.architecture
            kind = "EG-MHSA" if architecture.edge_prior else "MHSA"
            sizes[title] = {
                "Widths": ", ".join(map(str, (*architecture.widths, architecture.bottleneck))),
                "Attention": f"{architecture.blocks} × {kind}" if architecture.blocks else "none",
                "Positional encoding": "learned" if architecture.positions else "none",
                "Parameters": sum(parameter.numel() for parameter in weights.network.parameters()),
            }
        scores = {title: all_scores(pairs) for title, pairs in sides.items()}
        ious = {
            title: {key: one[key] for key in one if key.endswith(" IoU")}
            for title, one in scores.items()
        }
        write_report(
            sides,
            test[0].images,
            self.folder,
            {"Table I: networks": sizes, "Table II: the paper's IoUs": ious},
        )
        tables = json.dumps({"networks": sizes, "scores": scores}, indent=1)
        write_atomically(self.folder / "tables.json", tables.replace(": NaN", ": null").encode())


def _drawn(examples: Sequence[Example], count: float, seed: int) -> list[Example]:
    """Whole frames, at random, until they hold `count` records."""
    drawn: list[Example] = []
    for name in np.random.default_rng(seed).permutation(frame_names(examples)):
        if len(drawn) < count:
            drawn += [example for example in examples if example.record.frame == name]
    return drawn
