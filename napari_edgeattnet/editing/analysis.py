"""Asking a model about a frame. torch is imported on first use, which is off the GUI thread."""

from dataclasses import dataclass

import numpy as np

from napari_edgeattnet.filaments import Filament, Mask
from napari_edgeattnet.frames import Stages
lazy from napari_edgeattnet.model.inference import Model, Sight, load_model
lazy from napari_edgeattnet.model.trace import trace_mask


@dataclass(frozen=True, eq=False)
class Look:
    """A model's view of a frame, with all the slow work done."""

    model: Model
    sight: Sight
    proposals: list[Filament]
    faint: list[Filament]

    @property
    def model_name(self) -> str:
        return self.model.card.name

    def trace(self, stroke: np.ndarray, avoid: Mask) -> Mask:

        return trace_mask(self.model, self.sight.stages, stroke, avoid)


def uncertainty_of(stages: Stages, model: str | None, device: str | None) -> float:

    return load_model(model, device).look(stages).uncertainty


def look_at(stages: Stages, model: str | None, device: str | None) -> Look:
    import napari_edgeattnet.model.trace  # noqa: F401  (so that the first stroke does not wait)

    loaded = load_model(model, device)
    sight = loaded.look(stages)
    proposals = [filament.described(stages.frame) for filament in sight.proposals]
    return Look(loaded, sight, proposals, [*sight.faint, *proposals])
