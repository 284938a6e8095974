"""Teaching the tracer: a shaky stroke along a labelled filament should give that filament."""

from collections.abc import Sequence

import numpy as np
import torch

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Box, Mask, curves
from napari_edgeattnet.model.canvas import Canvas
from napari_edgeattnet.model.card import Preprocessing
from napari_edgeattnet.model.device import Device
from napari_edgeattnet.model.network import UNet, build_network
from napari_edgeattnet.model.trace import stroke_plane
from napari_edgeattnet.model.weights import Weights
from napari_edgeattnet.training.crops import Scene, random_crops
from napari_edgeattnet.training.examples import Example
from napari_edgeattnet.training.pool import Pool
from napari_edgeattnet.training.recipe import Recipe


def give_tracer(weights: Weights) -> UNet:
    """The model's tracer. A new one starts as its network, with one more input for the stroke."""
    card = weights.card
    if card.preprocessing.stage != "contrast":
        raise InputError(f"{card.name}: only a compact model can have a tracer")
    if weights.tracer is None:
        architecture = card.architecture.model_copy(update={"inputs": 2})
        weights.card = card.model_copy(update={"tracer": architecture})
        weights.tracer = build_network(architecture)
        state, first = weights.network.state_dict(), "encoder.0.0.weight"
        state[first] = torch.cat([state[first], 0.02 * torch.randn_like(state[first])], dim=1)
        weights.tracer.load_state_dict(state)
    return weights.tracer


class StrokeBatches:
    def __init__(
        self,
        examples: Sequence[Example],
        preprocessing: Preprocessing,
        recipe: Recipe,
        device: Device,
    ) -> None:
        self._preprocessing, self._device = preprocessing, device
        self._random = np.random.default_rng(recipe.seed)
        labelled = [example for example in examples if example.record.labels.in_scope]
        self._pool = Pool(self._load, labelled, uses=256, seed=recipe.seed)

    def __call__(self, count: int, side: int | None) -> torch.Tensor:
        assert side is not None
        scenes = [self._scene(*loaded, side) for loaded in self._pool.take(count)]
        return random_crops(scenes, side, self._random)

    def close(self) -> None:
        self._pool.close()

    def _load(self, example: Example) -> tuple[np.ndarray, list[tuple[Mask, np.ndarray]]]:
        """The model's input, and each filament's mask and spine on it."""
        stages = example.stages()
        canvas = Canvas.around_disk(stages.frame, self._preprocessing)
        filaments = [
            (Mask.of(canvas.onto(one.to_mask().view(np.uint8))), canvas.points_onto(one.spine))
            for one in example.record.labels.in_scope
        ]
        return canvas.model_input(stages, self._preprocessing), filaments

    def _scene(
        self, image: np.ndarray, filaments: list[tuple[Mask, np.ndarray]], side: int
    ) -> Scene:
        random = self._random
        odds = np.array([mask.area + 1 for mask, _ in filaments]) ** 0.25
        mask, spine = filaments[random.choice(len(filaments), p=odds / odds.sum())]
        spine = curves.resampled(spine, 2)
        if random.random() < 0.2 and len(spine) > 30 and mask:
            # A stroke that extends a filament asks for its own stretch alone.
            stop = random.integers(15, len(spine) - 10)
            spine, pixels = spine[:: random.choice([-1, 1])], mask.pixels.copy()
            pixels[mask.pixels] = curves.nearest(spine, mask.points)[1] < stop
            mask, spine = Mask.of(pixels, mask.box), spine[:stop]
        stroke = curves.shaken(spine, random.uniform(0.5, 4.5), random)
        centre = stroke[random.integers(len(stroke))][None]
        box = Box.around(centre).grown(side * 0.8)
        guide = stroke_plane(stroke - box.origin, box.shape)
        planes = np.stack([box.cut(image), guide, mask.within(box), np.ones_like(guide)])
        return Scene(torch.from_numpy(planes).to(self._device.torch_device), centre - box.origin)
