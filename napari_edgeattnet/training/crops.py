"""Batches of augmented crops, made on the training device."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional


@dataclass(frozen=True)
class Scene:
    """A labelled picture, ready to be cropped."""

    planes: Tensor  # the network's inputs (the image first), the target, and the loss weight
    filament_points: np.ndarray  # x, y
    dark_points: np.ndarray | None = None  # sunspots, fibrils; None keeps crops on filaments


def random_crops(scenes: Sequence[Scene], side: int, random: np.random.Generator) -> Tensor:
    """One turned, mirrored, scaled and re-exposed crop of each scene."""
    batch = scenes[0].planes.new_empty(
        (len(scenes), len(scenes[0].planes), side, side), dtype=torch.float32
    )
    for index, scene in enumerate(scenes):
        batch[index] = _turned_crop(scene.planes, _centre(scene, side, random), side, random)
    batch[:, :1] = other_seeing(batch[:, :1], random)
    return batch


def _centre(scene: Scene, side: int, random: np.random.Generator) -> np.ndarray:
    draw = random.random()
    points = scene.filament_points
    if draw > 0.6 and scene.dark_points is not None:
        points = scene.dark_points if draw < 0.85 else points[:0]
    if not len(points):
        return random.uniform(0.1, 0.9, 2) * scene.planes.shape[:0:-1]
    return points[random.integers(len(points))] + random.uniform(-0.35, 0.35, 2) * side


def _turned_crop(
    planes: Tensor, centre: np.ndarray, side: int, random: np.random.Generator
) -> Tensor:
    angle = random.uniform(0, 2 * np.pi)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    stretch = np.exp(random.uniform(-0.2, 0.2) + random.uniform(-0.1, 0.1, 2))
    matrix = turn * stretch * np.array([random.choice([-1, 1]), 1]) * (side / 2)
    # Only the part that the crop can reach is converted and sampled.
    reach, size = np.abs(matrix).sum(axis=1) + 2, np.array(planes.shape[:0:-1])
    low = np.clip(centre - reach, 0, size - 1).astype(int)
    high = np.clip(centre + reach, low + 1, size).astype(int)
    part = planes[None, :, low[1] : high[1], low[0] : high[0]].float()
    half = (high - low) / 2
    affine = part.new_tensor(np.column_stack([matrix, centre - low - half]) / half[:, None])
    steps = (torch.arange(side, device=part.device) + 0.5) * (2 / side) - 1
    across = steps[:, None] * affine[:, 0] + affine[:, 2]
    down = steps[:, None] * affine[:, 1]
    grid = (across.flatten() + down.repeat(1, side)).view(1, side, side, 2)
    return functional.grid_sample(part, grid, align_corners=False)[0]


def other_seeing(images: Tensor, random: np.random.Generator) -> Tensor:
    """Blur or sharpen, since seeing and the rendering of a file both vary; then change the gain."""

    def uniform(low: float, high: float) -> Tensor:
        return images.new_tensor(random.uniform(low, high, (len(images), 1, 1, 1)))

    halved = functional.avg_pool2d(images, 2)
    blurred = functional.interpolate(halved, scale_factor=2, mode="bilinear")
    return blurred.lerp_(images, uniform(0, 2.4)).mul_(uniform(-0.3, 0.3).exp())
