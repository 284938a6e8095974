"""How a network is trained. This module needs no torch."""

import math

from pydantic import Field

from napari_edgeattnet.model.card import Settings


class Recipe(Settings):
    """Training ends after `steps` if they are given, and otherwise after `minutes`."""

    minutes: float = Field(default=30, gt=0, allow_inf_nan=False)
    steps: int | None = Field(default=None, gt=0)
    validation: float = Field(default=0.2, ge=0, lt=1)  # the share of frames that is held back
    seed: int = Field(default=0, ge=0)
    learning_rate: float = Field(default=3e-3, gt=0, lt=1)
    anneal: bool = True
    weight_decay: float = 0.05
    anchored: bool = False  # decay towards the starting weights, and keep their batch statistics
    batch: int = 12
    crop: int | None = 256  # None: whole frames, with no augmentation
    late_share: float = 0.3

    def progress(self, steps: int, seconds: float) -> float:
        return min(1, steps / self.steps if self.steps else seconds / (60 * self.minutes))

    def learning_rate_at(self, progress: float) -> float:
        if not self.anneal:
            return self.learning_rate
        warm_up = min(1.0, 0.05 + progress / 0.03)
        return self.learning_rate * warm_up * (0.505 + 0.495 * math.cos(math.pi * progress))

    def batch_at(self, progress: float) -> tuple[int, int | None]:
        """How many crops, and their side.

        Late crops are larger, since on a whole frame attention meets far more quiet Sun.
        """
        if self.crop and progress >= 1 - self.late_share:
            return max(2, self.batch // 3), 2 * self.crop
        return self.batch, self.crop


FROM_SCRATCH = Recipe()
FINE_TUNING = Recipe(
    minutes=5,
    validation=0.3,
    learning_rate=4e-4,
    weight_decay=2,
    anchored=True,
    batch=6,
    late_share=0.7,
)
TRACER = Recipe(minutes=8, validation=0, learning_rate=4e-3, late_share=0)
PAPER = Recipe(learning_rate=1e-4, anneal=False, weight_decay=0, batch=2, crop=None)
