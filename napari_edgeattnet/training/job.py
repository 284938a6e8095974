"""What a person asks of a training run. This module needs no torch."""

from dataclasses import dataclass
from pathlib import Path

from napari_edgeattnet.training.recipe import Recipe


def checkpoint_of(output: Path) -> Path:
    return output.with_suffix(".checkpoint")


def pictures_of(output: Path) -> Path:
    return output.with_suffix(".png")


@dataclass(frozen=True)
class Job:
    labels: Path
    images: tuple[Path, ...]
    output: Path
    recipe: Recipe
    start: str | None = None  # a model to go on from
    architecture: str = "compact"  # for a run from scratch
    held_back: Path | None = None  # labels to validate on, in the place of a share of `labels`
    tracer: bool = False  # train the starting model's tracer, and leave its network alone
    device: str | None = None
    resume: bool = False

    @property
    def checkpoint(self) -> Path:
        return checkpoint_of(self.output)

    @property
    def pictures(self) -> Path:
        return pictures_of(self.output)
