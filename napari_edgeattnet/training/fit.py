"""The optimisation loop."""

import time
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.model.device import Device
from napari_edgeattnet.model.network import UNet
from napari_edgeattnet.training.recipe import Recipe

# From a count and a side to crops whose channels are the inputs, the target and the weight.
Batches = Callable[[int, int | None], Tensor]


class Fit:
    """Trains a network in place, a step at a time."""

    def __init__(self, network: UNet, batches: Batches, recipe: Recipe, device: Device) -> None:
        self.network = device.place(network)
        self.steps, self.seconds = 0, 0.0
        self._batches, self._recipe, self._device = batches, recipe, device
        self._parameters = list(network.parameters())
        self._anchors = [parameter.detach().clone() for parameter in self._parameters]
        self.optimiser = torch.optim.AdamW(
            self._parameters, weight_decay=0 if recipe.anchored else recipe.weight_decay, fused=True
        )

    @property
    def progress(self) -> float:
        return self._recipe.progress(self.steps, self.seconds)

    def step(self) -> float:
        """One batch; gives its loss."""
        started, recipe = time.monotonic(), self._recipe
        self.network.train()
        if recipe.anchored:
            for module in self.network.modules():
                if isinstance(module, torch.nn.BatchNorm2d):
                    module.eval()
        rate = self.optimiser.param_groups[0]["lr"] = recipe.learning_rate_at(self.progress)
        loss = self._loss(self._batches(*recipe.batch_at(self.progress)))
        self.optimiser.zero_grad()
        loss.backward()
        if not torch.nn.utils.clip_grad_norm_(self._parameters, 1.0).isfinite():
            raise InputError("training diverged; try a lower learning rate")
        self.optimiser.step()
        if recipe.anchored:
            with torch.no_grad():
                for parameter, anchor in zip(self._parameters, self._anchors, strict=True):
                    parameter.lerp_(anchor, rate * recipe.weight_decay)
        self.steps += 1
        self.seconds += time.monotonic() - started
        return loss.item()

    def _loss(self, batch: Tensor) -> Tensor:
        target, weight = batch[:, -2:-1], batch[:, -1:]
        with self._device.autocast():
            prediction = self.network(batch[:, :-2])
        loss = _bce_and_dice(prediction.filament, target, weight)
        if self.network.architecture.deep_edges and prediction.edge is not None:
            # Interpolation leaves the target between 0 and 1 just along the outline.
            boundary = (8 * target * (1 - target)).clamp(max=1)
            loss = loss + 0.25 * _bce_and_dice(prediction.edge, boundary, weight)
        return loss


def _bce_and_dice(logits: Tensor, target: Tensor, weight: Tensor) -> Tensor:
    logits = logits.float().contiguous()
    found = logits.sigmoid() * weight
    dice = (2 * (found * target).sum() + 1) / (found.sum() + (target * weight).sum() + 1)
    return functional.binary_cross_entropy_with_logits(logits, target, weight) + 1 - dice
