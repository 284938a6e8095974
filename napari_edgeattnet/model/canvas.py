"""Between a frame's own pixels and the square that a network sees."""

from dataclasses import dataclass

import cv2
import numpy as np

from napari_edgeattnet.filaments.mask import Box
from napari_edgeattnet.frames import Frame, Stages
from napari_edgeattnet.model.card import Preprocessing

_SCALE_TOLERANCE = 0.03  # resampling blurs barbs, and training covers this much variation


@dataclass(frozen=True)
class Canvas:
    box: Box  # in the frame's pixels
    shape: tuple[int, int]  # in the network's

    @classmethod
    def around_disk(cls, frame: Frame, preprocessing: Preprocessing) -> Canvas:
        side = preprocessing.side
        width = round(side * pixel_size(frame, preprocessing))
        x, y = round(frame.disk.x - width / 2), round(frame.disk.y - width / 2)
        return cls(Box(x, y, x + width, y + width), (side, side))

    def onto(self, array: np.ndarray) -> np.ndarray:
        """A frame-sized array as the network sees it."""
        return _resized(self.box.cut(array), self.shape)

    def points_onto(self, points: np.ndarray) -> np.ndarray:
        return (points - self.box.origin) * (self.shape[0] / self.box.shape[0])

    def back(self, array: np.ndarray, box: Box) -> np.ndarray:
        """A box of the frame, filled from an array that lies on this canvas."""
        return box.cut(_resized(array, self.box.shape), self.box)

    def model_input(self, stages: Stages, preprocessing: Preprocessing) -> np.ndarray:
        if preprocessing.stage == "equalised":
            return self.onto(stages.equalised) * 2 - 1
        return scaled_contrast(self.onto(stages.contrast))


def scaled_contrast(contrast: np.ndarray) -> np.ndarray:
    """In place, to the range that the networks take."""
    contrast /= 4
    return contrast.clip(-5, 3, out=contrast)


def pixel_size(frame: Frame, preprocessing: Preprocessing) -> float:
    """Frame pixels per network pixel."""
    size = frame.disk.radius / preprocessing.radius
    return 1.0 if abs(size - 1) < _SCALE_TOLERANCE else size


def _resized(array: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    if array.shape == shape:
        return array
    method = cv2.INTER_AREA if shape[0] < array.shape[0] else cv2.INTER_LINEAR
    return cv2.resize(array, shape[::-1], interpolation=method)
