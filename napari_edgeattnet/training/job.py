"""What a person asks of a training run. This module needs no torch."""

import itertools
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.files import check_replaceable
from napari_edgeattnet.training.recipe import Recipe


def checkpoint_of(output: Path) -> Path:
    return output.with_suffix(".checkpoint")


def pictures_of(output: Path) -> Path:
    return output.with_suffix(".png")


def _is_checkpoint(path: Path) -> bool:
    with path.open("rb") as stream:
        start = stream.read(2**20)
    return start[8:9] == b"{" and b'"__metadata__"' in start and b'"identity"' in start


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

    def __post_init__(self) -> None:
        if not self.output.name or self.output == self.checkpoint:
            raise InputError(f"{self.output}: name the model's file, such as run.safetensors")
        check_replaceable(self.checkpoint, "a checkpoint of ours", _is_checkpoint)

    @property
    def checkpoint(self) -> Path:
        return checkpoint_of(self.output)

    @cached_property
    def pictures(self) -> Path:
        """Beside the model, under a name that is free."""
        stems = (self.output.stem + f"-{number}" * (number > 1) for number in itertools.count(1))
        paths = (pictures_of(self.output).with_stem(stem) for stem in stems)
        return next(path for path in paths if not path.exists() and path != self.output)
