"""Running a model on a frame. Every network runs on the device's thread, which imports torch."""

import numpy as np

from napari_edgeattnet.filaments import Barb, Filament, Mask
from napari_edgeattnet.frames import Stages
from napari_edgeattnet.model.preloading import preload_torch
from napari_edgeattnet.tasks import on_device
lazy from napari_edgeattnet.model.inference import Model, ModelOutput, load_model
lazy from napari_edgeattnet.model.suggest import barbs_to_offer
lazy from napari_edgeattnet.model.trace import trace_mask


class Analysis:
    """A model's output for a frame, with its proposals described."""

    # No dataclass, which would look at these annotations and so import torch at once.
    def __init__(
        self, model: Model, output: ModelOutput, proposals: list[Filament], faint: list[Filament]
    ) -> None:
        self.model, self.output, self.proposals = model, output, proposals
        self.faint = faint  # all candidates, proposed or not, the likeliest first

    @property
    def model_name(self) -> str:
        return self.model.card.name

    @on_device
    def trace(self, stroke: np.ndarray, avoid: Mask) -> Mask:
        return trace_mask(self.model, self.output.stages, stroke, avoid)

    @on_device
    def suggest_barbs(self, filament: Filament) -> list[Barb]:
        """The barbs that a filament of this frame may lack, the likeliest first."""
        return barbs_to_offer(self.model, self.output.stages, filament)

    @on_device
    def attention(self, mask: Mask) -> np.ndarray | None:
        return self.model.attention(self.output, mask)


@on_device
def _predict(stages: Stages, model: str | None, device: str | None) -> tuple[Model, ModelOutput]:
    preload_torch()
    loaded = load_model(model, device)
    return loaded, loaded.predict(stages)


def uncertainty_of(stages: Stages, model: str | None, device: str | None) -> float:
    return _predict(stages, model, device)[1].uncertainty


def analyse(stages: Stages, model: str | None, device: str | None) -> Analysis:
    loaded, output = _predict(stages, model, device)
    proposals = [filament.described(stages.frame) for filament in output.proposals]
    faint = sorted([*output.faint, *proposals], key=lambda one: -(one.confidence or 0))
    return Analysis(loaded, output, proposals, faint)
