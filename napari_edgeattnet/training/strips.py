"""Teaching the refiner: a shaky line along a labelled filament should give it, and its barbs."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from napari_edgeattnet.filaments import BarbStatus, Box, Filament, Mask, curves
from napari_edgeattnet.model.canvas import pixel_size
from napari_edgeattnet.model.card import FULL_DETAIL, Preprocessing
from napari_edgeattnet.model.device import Device
from napari_edgeattnet.model.refine import FLIPS, encoded_roots, flipped
from napari_edgeattnet.model.strip import WIDTH, Strip
from napari_edgeattnet.training.crops import other_seeing
from napari_edgeattnet.training.examples import Example
from napari_edgeattnet.training.pool import Pool
from napari_edgeattnet.training.recipe import Recipe

_LENGTH = 128  # of a crop
_TIP_SIGMA = 3


@dataclass(frozen=True)
class _Specimen:
    """A labelled filament, with the part of its frame that a strip can reach."""

    contrast: np.ndarray
    box: Box
    size: float  # frame pixels per network pixel
    mask: Mask
    spines: tuple[np.ndarray, np.ndarray]  # the person's, and the outline's own
    barbs: np.ndarray  # barb, root or tip, x or y

    @classmethod
    def of(cls, filament: Filament, contrast: np.ndarray, size: float) -> _Specimen:
        box, plain = filament.mask.box.grown(WIDTH * size), replace(filament, given_spine=None)
        barbs = [one.line for one in plain.barbs if one.status is not BarbStatus.UNCERTAIN]
        spines = filament.spine, plain.spine
        return cls(box.cut(contrast), box, size, plain.mask, spines, np.reshape(barbs, (-1, 2, 2)))


class StripBatches:
    """Strips have a size of their own, and always come `recipe.batch` at a time."""

    def __init__(
        self, examples: Sequence[Example], _: Preprocessing, recipe: Recipe, device: Device
    ) -> None:
        self._count, self._device = recipe.batch, device
        self._random = np.random.default_rng(recipe.seed)
        self._crops: deque[np.ndarray] = deque(maxlen=20 * recipe.batch)
        labelled = [example for example in examples if example.record.labels.in_scope]
        self._pool = Pool(_specimens, labelled, uses=256, seed=recipe.seed)

    def __call__(self, _count: int, _side: int | None) -> torch.Tensor:
        random, choice = self._random, [one for frame in self._pool.take(8) for one in frame]
        odds = np.array([len(one.spines[1]) + 15 for one in choice])
        # Cutting a crop takes as long as learning from it, so each serves about three times.
        fresh = random.choice(len(choice), -(-self._count // 3), p=odds / odds.sum())
        self._crops.extend(_crop(choice[index], random) for index in fresh)
        picks = random.integers((len(self._crops), len(FLIPS)), size=(self._count, 2))
        crops = np.stack([flipped(self._crops[crop], FLIPS[flip]) for crop, flip in picks])
        batch = torch.from_numpy(crops).to(self._device.torch_device)
        batch[:, :1] = other_seeing(batch[:, :1], self._random)
        return batch

    def close(self) -> None:
        self._pool.close()


def _specimens(example: Example) -> list[_Specimen]:
    stages = example.stages()
    size = pixel_size(stages.frame, FULL_DETAIL)
    return [_Specimen.of(one, stages.contrast, size) for one in example.record.labels.in_scope]


def _crop(specimen: _Specimen, random: np.random.Generator) -> np.ndarray:
    """The refiner's inputs, and then what it should answer."""
    size, mask, barbs = specimen.size, specimen.mask, specimen.barbs
    spine = specimen.spines[int(random.random() < 0.3)]
    spine = curves.resampled(spine[:: random.choice([-1, 1])], 2 * size)
    pixels = mask.pixels.astype(np.float32)
    if random.random() < 0.15 and len(spine) > 30:
        # A stroke that extends a filament asks for its own stretch alone.
        stop = random.integers(15, len(spine) - 10)
        pixels[mask.pixels] = curves.nearest(spine[::3], mask.points)[1] < stop / 3
        barbs, spine = barbs[curves.nearest(spine, barbs[:, 1])[1] < stop], spine[:stop]
    stroke = curves.shaken(spine / size, random.uniform(0, 4), random) * size
    whole = Strip.along(stroke, size * np.exp(random.uniform(-0.2, 0.2)), least=_LENGTH)
    spare = len(whole.centres) - _LENGTH
    start = int(np.clip(random.integers(-32, spare + 33), 0, spare))
    strip = replace(whole, centres=whole.centres[start : start + _LENGTH])
    planes = np.zeros((6, WIDTH, _LENGTH), np.float32)
    planes[:2] = strip.inputs(specimen.contrast, specimen.box)
    planes[2] = strip.onto(pixels, mask.box)
    barbs = whole.points_onto(barbs.reshape(-1, 2)).reshape(-1, 2, 2) - (start, 0)
    for root, tip in barbs:
        _draw_barb(planes[3], planes[4:], root, tip)
    return planes


def _draw_barb(heat: np.ndarray, to_root: np.ndarray, root: np.ndarray, tip: np.ndarray) -> None:
    box = Box.around(tip[None]).grown(3 * _TIP_SIGMA).overlap(Box.of_frame(heat.shape))
    if not box.is_empty:
        y, x = np.ogrid[box.slices]
        spot = np.exp(((x + 0.5 - tip[0]) ** 2 + (y + 0.5 - tip[1]) ** 2) / (-2 * _TIP_SIGMA**2))
        is_nearest = spot > heat[box.slices]
        heat[box.slices][is_nearest] = spot[is_nearest]
        to_root[:, *box.slices][:, is_nearest] = encoded_roots(root - tip)[:, None]
