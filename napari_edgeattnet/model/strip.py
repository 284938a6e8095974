"""A band of the frame along a line, straightened: what the refiner sees.

Straightened, every filament runs from left to right, so a small network needs few examples
to learn how barbs leave a spine, and spends no work on the quiet Sun in a filament's box.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from napari_edgeattnet.filaments import Box, curves
from napari_edgeattnet.model.canvas import scaled_contrast

# In the strip's own pixels.
WIDTH = 96
_MARGIN = 24  # the least view beyond each end of the line
_STIFFNESS = 18  # following every shake or kink of a line would shear the picture
_ACROSS = np.arange(WIDTH, dtype=np.float32) - (WIDTH - 1) / 2


@dataclass(frozen=True, eq=False)
class Strip:
    """Its own x runs along the line, and its y across it."""

    centres: np.ndarray  # of each column, in the frame
    size: float  # frame pixels per strip pixel
    line: np.ndarray  # as it was drawn, in the frame

    @classmethod
    def along(cls, line: np.ndarray, size: float, stride: int = 1, least: int = 0) -> Strip:
        """Its length is a multiple of `stride`, and no less than `least`."""
        line = curves.resampled(line, size)
        middle = curves.smoothed(line, _STIFFNESS)
        if curves.length(middle) < 2 * size:  # a dot has no direction
            middle = line[0] + np.array([[-size, 0], [size, 0]])
        middle = curves.resampled(middle, size)
        length = max(least, len(middle) + 2 * _MARGIN)
        spare = length + -length % stride - len(middle)
        first, last = curves.tangents(middle)[[0, -1]] * size
        head = middle[0] + np.arange(-(spare // 2), 0)[:, None] * first
        tail = middle[-1] + np.arange(1, spare - spare // 2 + 1)[:, None] * last
        return cls(np.vstack([head, middle, tail]), size, line)

    @cached_property
    def box(self) -> Box:
        """The part of the frame that it lies in."""
        return Box.around(self.centres).grown(WIDTH / 2 * self.size + 2)

    def inputs(self, contrast: np.ndarray, lying_at: Box | None = None) -> np.ndarray:
        """The refiner's: the contrast, and a plane that fades with distance from the line."""
        elsewhere = np.ones((WIDTH, len(self.centres)), np.uint8)
        line = np.vstack([self.line[::3], self.line[-1:]])
        cv2.polylines(elsewhere, [np.floor(self.points_onto(line)).astype(np.int32)], False, (0,))
        guide = 3 * np.exp(cv2.distanceTransform(elsewhere, cv2.DIST_L2, 5) / -14)
        return np.stack([scaled_contrast(self.onto(contrast, lying_at)), guide])

    def onto(self, array: np.ndarray, lying_at: Box | None = None) -> np.ndarray:
        """A frame-sized float32 array (or one `lying_at` a box), straightened."""
        if self.size > 1.5:
            array = cv2.GaussianBlur(self.box.cut(array, lying_at), (0, 0), 0.4 * self.size)
            lying_at = self.box
        centres = self.centres - 0.5 - (lying_at.origin if lying_at else 0)
        x, y = (
            np.float32(centre) + _ACROSS[:, None] * np.float32(normal * self.size)
            for centre, normal in zip(centres.T, self._axes[:, 1].T, strict=True)
        )
        return cv2.remap(array, x, y, cv2.INTER_LINEAR)

    def points_onto(self, points: np.ndarray) -> np.ndarray:
        return self._seen_from(curves.nearest(self.centres, points)[1], points)

    def points_back(self, points: np.ndarray) -> np.ndarray:
        column = points[:, 0].astype(int).clip(0, len(self.centres) - 1)
        steps = points - _middles(column)
        return self.centres[column] + np.einsum("ni,nij->nj", steps, self._axes[column]) * self.size

    def back(self, array: np.ndarray, outside: float) -> np.ndarray:
        """`box`, filled from an array that lies on this strip.

        Inside a bend the strip shows a pixel twice, so each takes its nearest column's value.
        """
        columns = np.full(self.box.shape, -1, np.int32)
        x, y = (self.centres - self.box.origin).astype(int).T
        columns[y, x] = np.arange(len(x))
        distance, nearest = cv2.distanceTransformWithLabels(
            (columns < 0).view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
        )
        is_near = distance < WIDTH / 2 * self.size
        points = np.argwhere(is_near)[:, ::-1] + (self.box.origin + 0.5)
        places = np.full((*self.box.shape, 2), -2, np.float32)
        places[is_near] = self._seen_from(columns[columns >= 0][nearest[is_near] - 1], points) - 0.5
        return cv2.remap(array, places, None, cv2.INTER_LINEAR, borderValue=(outside,))

    @cached_property
    def _axes(self) -> np.ndarray:
        """For each column, the directions in the frame of the strip's x and y."""
        along = curves.tangents(self.centres)
        return np.stack([along, along[:, ::-1] * (-1, 1)], axis=1)

    def _seen_from(self, column: np.ndarray, points: np.ndarray) -> np.ndarray:
        offsets = (points - self.centres[column]) / self.size
        places = np.einsum("nij,nj->ni", self._axes[column], offsets)
        return places + _middles(column)


def _middles(columns: np.ndarray) -> np.ndarray:
    return np.column_stack([columns + 0.5, np.full(len(columns), WIDTH / 2)])
