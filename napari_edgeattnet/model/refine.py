"""What the refiner sees along a line: the filament there, and the tips of its barbs."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import expit

from napari_edgeattnet.frames import Stages
from napari_edgeattnet.model.canvas import pixel_size
from napari_edgeattnet.model.card import FULL_DETAIL, HELPERS, REFINER
from napari_edgeattnet.model.strip import Strip
lazy from napari_edgeattnet.model.inference import Model

FLIPS = ((), (-2, -1), (-2,), (-1,))  # the axes of each mirror image of a strip
_APART = 3  # a tip is the likeliest place within this many pixels
_ROOT_UNIT = 10  # pixels


def encoded_roots(steps: np.ndarray) -> np.ndarray:
    """From a tip to its root, as the network gives it."""
    return steps / _ROOT_UNIT


@dataclass(frozen=True)
class Refinement:
    strip: Strip
    planes: np.ndarray  # the refiner's outputs, on the strip

    @property
    def logits(self) -> np.ndarray:
        """Of being the filament, in `strip.box`."""
        return self.strip.back(self.planes[0], outside=-9)

    def barbs(self, least: float) -> np.ndarray:
        """The roots and tips in the frame, as (n, 2, 2), of likely barbs; the likeliest first."""
        heat = cv2.GaussianBlur(expit(self.planes[1]), (0, 0), 1.5)
        highest = cv2.dilate(heat, np.ones((2 * _APART + 1,) * 2, np.uint8))
        y, x = np.nonzero((heat == highest) & (heat >= least))
        order = np.argsort(-heat[y, x])
        tips = np.column_stack([x, y])[order] + 0.5
        roots = tips + self.planes[2:, y, x].T[order] * _ROOT_UNIT
        return np.stack([self.strip.points_back(roots), self.strip.points_back(tips)], axis=1)


def refine(model: Model, stages: Stages, line: np.ndarray, *, mirrors: bool) -> Refinement:
    """Averaging over `mirrors` takes four times as long. It steadies the tips, not the outline."""
    flips = FLIPS if mirrors else FLIPS[:1]
    strip = Strip.along(line, pixel_size(stages.frame, FULL_DETAIL), HELPERS[REFINER].stride)
    inputs = strip.inputs(stages.contrast)
    batch = np.stack([np.flip(inputs, axes) for axes in flips])
    answers = model.run(REFINER, batch).filament.float().numpy()
    return Refinement(strip, np.mean(list(map(flipped, answers, flips)), axis=0))


def flipped(planes: np.ndarray, axes: tuple[int, ...]) -> np.ndarray:
    """A mirror image of planes whose last two are the x and y of a step."""
    planes = np.flip(planes, axes).copy()
    planes[[-3 - axis for axis in axes]] *= -1
    return planes
