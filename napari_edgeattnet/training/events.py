"""What a run reports as it goes. `edgeattnet train --events` prints each as a line of JSON."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from napari_edgeattnet.evaluation.metrics import TITLES
from napari_edgeattnet.evaluation.model_comparison import ModelComparison


class Started(BaseModel):
    kind: Literal["started"] = "started"
    device: str
    training_frames: int
    held_back_frames: int
    unfinished_records: int
    remarks: list[str] = []  # on what was left out of the label files

    def __str__(self) -> str:
        skipped = f"; {self.unfinished_records} unfinished or model-made records skipped"
        return "".join(f"{remark}\n" for remark in self.remarks) + (
            f"Training on {self.training_frames} frames, {self.held_back_frames} held back, "
            f"with the {self.device}{skipped if self.unfinished_records else ''}."
        )


class Stepped(BaseModel):
    kind: Literal["stepped"] = "stepped"
    progress: float
    loss: float
    seconds_left: float


class Validated(BaseModel):
    kind: Literal["validated"] = "validated"
    progress: float
    pq: float
    dice: float

    def __str__(self) -> str:
        return f"{self.progress:.0%}: held-back PQ {self.pq:.3f}, Dice {self.dice:.3f}"


class Ended(BaseModel):
    kind: Literal["ended"] = "ended"
    model: Path
    was_stopped: bool = False
    advice: str = ""
    comparison: ModelComparison | None = None
    pictures: Path | None = None

    @property
    def summary(self) -> str:
        changes = self.comparison.changes if self.comparison else {}
        lines = [f"{TITLES[key]}: {change}" for key, change in changes.items()]
        return "\n".join(filter(None, [*lines, self.advice]))

    def __str__(self) -> str:
        return f"{self.summary}\nWrote {self.model}".strip()


Event = Started | Stepped | Validated | Ended
EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="kind")])
