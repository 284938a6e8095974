"""How wrong a network is. Each loss takes its prediction, and the planes that follow its inputs."""

import torch
from torch import Tensor
from torch.nn import functional

from napari_edgeattnet.model.network import Prediction, UNet

_TIP_WEIGHT = 40  # tips cover a far smaller share of a strip than filaments do


def proposer_loss(network: UNet, prediction: Prediction, truth: Tensor) -> Tensor:
    target, weight = truth.split(1, dim=1)
    loss = _bce_and_dice(prediction.filament, target, weight)
    if network.architecture.deep_edges and prediction.edge is not None:
        # Interpolation leaves the target between 0 and 1 just along the outline.
        boundary = (8 * target * (1 - target)).clamp(max=1)
        loss = loss + 0.25 * _bce_and_dice(prediction.edge, boundary, weight)
    return loss


def refiner_loss(_network: UNet, prediction: Prediction, truth: Tensor) -> Tensor:
    filament, tips, to_root = prediction.filament.float().contiguous().split([1, 1, 2], dim=1)
    target, heat, true_to_root = truth.split([1, 1, 2], dim=1)
    return (
        _bce_and_dice(filament, target, torch.ones_like(target))
        + _TIP_WEIGHT * functional.binary_cross_entropy_with_logits(tips, heat)
        + 0.3 * ((to_root - true_to_root).abs() * heat).sum() / (heat.sum() + 1)
    )


def _bce_and_dice(logits: Tensor, target: Tensor, weight: Tensor) -> Tensor:
    logits = logits.float().contiguous()
    found = logits.sigmoid() * weight
    dice = (2 * (found * target).sum() + 1) / (found.sum() + (target * weight).sum() + 1)
    return functional.binary_cross_entropy_with_logits(logits, target, weight) + 1 - dice
