"""All that a model file says about itself. This module needs no torch."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

Width = Annotated[int, Field(ge=4, le=1024, multiple_of=4)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True)

    def but(self, **changes: object) -> Self:
        """A checked copy with some fields changed."""
        return self.model_validate(self.model_dump() | changes)


class Architecture(Settings):
    widths: tuple[Width, Width, Width, Width]
    bottleneck: Width
    fold: int = Field(1, ge=1, le=8)  # the side of the pixel blocks that become channels
    deep_edges: bool = False  # the edge map is read from the first stage, and learns boundaries
    inputs: int = Field(1, ge=1, le=4)

    @property
    def stride(self) -> int:
        """Input sides must be multiples of this."""
        return self.fold * 2 ** len(self.widths)


class Preprocessing(Settings):
    """The network sees one stage on a square canvas, with the disk at a fixed radius."""

    stage: Literal["contrast", "equalised"]
    radius: float = Field(ge=50, le=2048)
    side: int = Field(ge=64, le=4096, multiple_of=64)


class Thresholds(Settings):
    """How probabilities become filaments. Lengths and areas are in GONG pixels."""

    probability: float = 0.6
    area: float = 300
    gap: float = 35
    confidence: float = 0.9


class Card(Settings):
    format: Literal[1] = 1
    name: str
    architecture: Architecture
    preprocessing: Preprocessing
    thresholds: Thresholds = Thresholds()
    tracer: Architecture | None = None
    parent: str | None = None
    recipes: tuple[dict[str, bool | int | float | None], ...] = ()  # every run, the first one first
    training_frames: tuple[str, ...] = ()  # with its ancestors', and any that it was chosen on
    validation_frames: tuple[str, ...] = ()
    scores: dict[str, float] = {}  # on the validation frames
    credits: tuple[str, ...] = ()  # of the labels that it learned from


_FULL_SIZE = Preprocessing(stage="contrast", radius=900, side=1856)
_PAPER_SIZE = Preprocessing(stage="equalised", radius=225, side=512)
_COMPACT = Architecture(widths=(32, 48, 64, 96), bottleneck=96, fold=4, deep_edges=True)
_PAPER = Architecture(widths=(64, 128, 256, 512), bottleneck=512)

UNTRAINED = {
    card.name: card
    for card in (
        Card(name="compact", architecture=_COMPACT, preprocessing=_FULL_SIZE),
        Card(name="paper", architecture=_PAPER, preprocessing=_PAPER_SIZE),
    )
}
