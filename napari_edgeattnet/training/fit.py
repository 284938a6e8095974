"""The optimisation loop."""

import time
from collections.abc import Callable

import torch
from torch import Tensor

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.model.device import Device
from napari_edgeattnet.model.network import Prediction, UNet
from napari_edgeattnet.training.losses import proposer_loss
from napari_edgeattnet.training.recipe import Recipe

# From a count and a side to crops whose channels are the inputs, and then what the loss needs.
Batches = Callable[[int, int | None], Tensor]
Loss = Callable[[UNet, Prediction, Tensor], Tensor]


class Fit:
    """Trains a network in place, a step at a time."""

    def __init__(
        self,
        network: UNet,
        batches: Batches,
        recipe: Recipe,
        device: Device,
        loss: Loss = proposer_loss,
    ) -> None:
        self.network = device.place(network)
        self.steps, self.seconds = 0, 0.0
        self._batches, self._recipe, self._device, self._loss = batches, recipe, device, loss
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
        loss = self._loss_of(self._batches(*recipe.batch_at(self.progress)))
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

    def _loss_of(self, batch: Tensor) -> Tensor:
        inputs = self.network.architecture.inputs
        with self._device.autocast():
            prediction = self.network(batch[:, :inputs])
        return self._loss(self.network, prediction, batch[:, inputs:])
