"""Labelled frames as batches for the network."""

from collections.abc import Sequence
from functools import partial

import cv2
import numpy as np
import torch

from napari_edgeattnet.filaments import BarbStatus, Box, Decider, Labels, Mask
from napari_edgeattnet.model.canvas import Canvas
from napari_edgeattnet.model.card import Preprocessing
from napari_edgeattnet.model.device import Device
from napari_edgeattnet.training.crops import Scene, random_crops
from napari_edgeattnet.training.examples import Example
from napari_edgeattnet.training.pool import Pool
from napari_edgeattnet.training.recipe import Recipe

_CORRECTION_WEIGHT = 3
_BARB_WEIGHT = 6


class FrameBatches:
    def __init__(
        self,
        examples: Sequence[Example],
        preprocessing: Preprocessing,
        recipe: Recipe,
        device: Device,
    ) -> None:
        load = partial(_scene_of, preprocessing=preprocessing, device=device.torch_device)
        self._random = np.random.default_rng(recipe.seed)
        self._pool = Pool(load, examples, uses=256 if recipe.crop else 1, seed=recipe.seed)

    def __call__(self, count: int, side: int | None) -> torch.Tensor:
        scenes = self._pool.take(count)
        if side is None:
            return torch.stack([scene.planes for scene in scenes]).float()
        return random_crops(scenes, side, self._random)

    def close(self) -> None:
        self._pool.close()


def _scene_of(example: Example, preprocessing: Preprocessing, device: torch.device) -> Scene:
    stages, labels = example.stages(), example.record.labels
    canvas, whole = (
        Canvas.around_disk(stages.frame, preprocessing),
        Box.of_frame(stages.frame.shape),
    )
    image = canvas.model_input(stages, preprocessing)
    filaments = Mask.union(filament.mask for filament in labels.in_scope)
    target = canvas.onto(filaments.within(whole).astype(np.float32))
    weight, corrected = _loss_weight(labels, whole)
    # Crops go to each filament by its length rather than its area, or small ones are never seen.
    places = [
        mask.points[:: int(np.sqrt(mask.area))]
        for mask in [*(f.mask for f in labels.in_scope), corrected]
        if mask
    ]
    planes = torch.from_numpy(np.stack([image, target, canvas.onto(weight)]))
    return Scene(
        planes.to(device, torch.float16),
        canvas.points_onto(np.concatenate([np.empty((0, 2)), *places])),
        _dark_points(image, target),
    )


def _loss_weight(labels: Labels, whole: Box) -> tuple[np.ndarray, Mask]:
    """More where a person corrected the model, most at barbs, none where out of scope."""
    changed = [outline.mask for outline in labels.rejected]
    everything = Mask.union(filament.mask for filament in labels.filaments)
    barbs = []
    for filament in labels.in_scope:
        if filament.proposal:
            proposed = filament.proposal.mask
            changed += [filament.mask - proposed, proposed - everything]
        elif filament.outline_by is Decider.CHOSEN:
            changed.append(filament.mask)
        barbs += [
            mark.zone for mark in filament.marked_barbs if mark.status is not BarbStatus.UNCERTAIN
        ]
    corrected = Mask.union(mask.grown(3) for mask in changed if mask)
    ignored = Mask.union(f.mask.grown(5) for f in labels.filaments if not f.in_scope)
    ignored -= Mask.union(filament.mask for filament in labels.in_scope)
    weight = np.ones(whole.shape, np.float32)
    for mask, value in (
        (corrected, _CORRECTION_WEIGHT),
        (Mask.union(barbs), _BARB_WEIGHT),
        (ignored, 0),
    ):
        weight[mask.within(whole)] = value
    return weight, corrected


def _dark_points(image: np.ndarray, target: np.ndarray) -> np.ndarray:
    cell = 8
    coarse, near = (
        cv2.resize(plane, None, fx=1 / cell, fy=1 / cell, interpolation=cv2.INTER_AREA)
        for plane in (image, target)
    )
    coarse[cv2.dilate(near, np.ones((5, 5), np.uint8)) > 0] = coarse.max()
    return (np.argwhere(coarse < np.percentile(coarse, 0.3))[:, ::-1] + 0.5) * cell
