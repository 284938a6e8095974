"""All that a model file says about itself. This module needs no torch."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

PROPOSER = "network"  # sees a whole frame
REFINER = "refiner"  # sees the strip along a stroke or a spine
RARE = -3.0  # filaments are; starting the logits at even odds would waste the first steps
SMALLEST = 100  # GONG pixels: the least area of a candidate, under any model

Width = Annotated[int, Field(ge=4, le=1024, multiple_of=4)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True)

    def but(self, **changes: object) -> Self:
        """A checked copy with some fields changed."""
        return self.model_validate(self.model_dump() | changes)


class Architecture(Settings):
    widths: tuple[Width, ...] = Field(min_length=3, max_length=4)
    bottleneck: Width
    fold: int = Field(default=1, ge=1, le=8)  # the side of the pixel blocks that become channels
    batch_norm: bool = True
    blocks: int = Field(default=2, ge=0, le=8)  # of attention, at the bottleneck
    positions: bool = False
    edge_prior: bool = True
    deep_edges: bool = False  # the edge map is read from the first stage, and learns boundaries
    inputs: int = Field(default=1, ge=1, le=4)
    starts: tuple[float, ...] = Field(default=(RARE,), min_length=1, max_length=8)  # of each output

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

    probability: float  # from which a pixel counts
    gap: float  # the widest across which pieces join
    confidence: float  # the least mean probability of a proposal
    area: float  # the least of a proposal at disk centre
    limb: float = 0  # elsewhere that area is divided by mu to this power


class Card(Settings):
    format: Literal[2] = 2
    name: str
    architecture: Architecture
    preprocessing: Preprocessing
    thresholds: Thresholds
    helpers: dict[str, Architecture] = {}  # any that it lacks are borrowed from the shipped model
    parent: str | None = None
    recipes: tuple[dict[str, bool | int | float | None], ...] = ()  # every run, the first one first
    training_frames: tuple[str, ...] = ()  # with its ancestors', and any that it was chosen on
    validation_frames: tuple[str, ...] = ()
    scores: dict[str, float] = {}  # on the validation frames
    credits: tuple[str, ...] = ()  # of the labels that it learned from

    @property
    def networks(self) -> dict[str, Architecture]:
        return {PROPOSER: self.architecture, **self.helpers}


FULL_DETAIL = Preprocessing(stage="contrast", radius=900, side=1856)
_COMPACT = Card(
    name="compact",
    architecture=Architecture(widths=(32, 48, 64, 96), bottleneck=96, fold=4, deep_edges=True),
    preprocessing=FULL_DETAIL,
    thresholds=Thresholds(probability=0.6, gap=60, confidence=0.9, area=200, limb=2),
)
HELPERS = {
    REFINER: Architecture(
        widths=(48, 64, 64),
        bottleneck=64,
        fold=4,
        blocks=0,
        edge_prior=False,
        inputs=2,  # the contrast, and the line
        starts=(-2, -5, 0, 0),  # the filament, tips of barbs, and x and y from a tip to its root
    )
}
_PAPER = Architecture(widths=(64, 128, 256, 512), bottleneck=512)
_UNET = _PAPER.but(bottleneck=1024, batch_norm=False, blocks=0, edge_prior=False)
PAPER_NETWORKS = {
    "unet": _UNET,
    "unet-mhsa": _UNET.but(blocks=1),
    "unet-mhsa-pe": _UNET.but(blocks=1, positions=True),
    "paper-no-edges": _PAPER.but(edge_prior=False),
    "paper": _PAPER,
}


def _as_in_paper(name: str, architecture: Architecture) -> Card:
    return Card(
        name=name,
        architecture=architecture,
        preprocessing=Preprocessing(stage="equalised", radius=225, side=512),
        thresholds=Thresholds(probability=0.5, area=200, gap=0, confidence=0),
    )


def _narrow(architecture: Architecture) -> Architecture:
    """The same network at the compact one's widths, which a CPU can train."""
    widths = _COMPACT.architecture.widths
    bottleneck = widths[-1] * architecture.bottleneck // architecture.widths[-1]
    return architecture.but(widths=widths, bottleneck=bottleneck, fold=2)


UNTRAINED = {
    card.name: card
    for card in (
        _COMPACT,
        *(_as_in_paper(name, one) for name, one in PAPER_NETWORKS.items()),
        *(_as_in_paper(f"{name}-narrow", _narrow(one)) for name, one in PAPER_NETWORKS.items()),
    )
}
