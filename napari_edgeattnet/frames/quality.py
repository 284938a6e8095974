"""Whether a frame is worth labelling. docs/figures.md says how well this works."""

from functools import cached_property

import cv2
import numpy as np

from napari_edgeattnet.frames.disk import Disk

# Brightness is relative to the quiet Sun.
_CLOUDY = 0.35  # the range of the smooth background
_CLEAR_PATCH = 0.15  # the same, around one filament of a cloudy frame
_STRIPED = 2.5  # how much more rows differ than columns, or the reverse
_SMEARED = 0.25  # how far the mottles all point one way
_BLURRED = 0.006  # the depth of the chromospheric network
LIMITS = frozendict(
    cloudy=_CLOUDY, clear_patch=_CLEAR_PATCH, striped=_STRIPED, smeared=_SMEARED, blurred=_BLURRED
)
_CELL = 16  # GONG pixels


class Quality:
    def __init__(self, flattened: np.ndarray, disk: Disk) -> None:
        self._flattened, self._disk = flattened, disk

    @cached_property
    def flaw(self) -> str | None:
        """Why a frame is spoiled. One whose disk is distorted is refused when it is read."""
        disk, (height, width) = self._disk, self._flattened.shape
        if self.is_cloudy:
            return "cloudy: large parts of the disk are dimmed"
        if self._streaks:
            return self._streaks
        if min(disk.x, disk.y, width - disk.x, height - disk.y) < 0.98 * disk.radius:
            return "cut: part of the disk is outside the frame"
        network = cv2.GaussianBlur(self._third, (0, 0), 1) - self._mottles
        return (
            "blurred: the chromosphere shows no detail"
            if np.median(abs(network)) < _BLURRED
            else None
        )

    def is_clear_at(self, points: np.ndarray) -> bool:
        """Whether something dark at these x, y points can be told from cloud or streaks."""
        return self.is_even_at(points) if self.is_cloudy else not self._streaks

    def is_even_at(self, points: np.ndarray) -> bool:
        """Whether the background around these x, y points is as bright as the quiet Sun."""
        near = np.zeros(self._background.shape, np.uint8)
        x, y = (
            (points / (_CELL * self._disk.scale))
            .astype(int)
            .clip(0, np.array(near.shape[::-1]) - 1)
            .T
        )
        near[y, x] = 1
        levels = self._background[cv2.dilate(near, np.ones((9, 9), np.uint8)) > 0]
        return bool(np.ptp(np.append(levels, 1)) < _CLEAR_PATCH)

    @cached_property
    def _background(self) -> np.ndarray:
        shrink = 1 / (_CELL * self._disk.scale)
        coarse = cv2.resize(
            self._flattened, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA
        )
        grey = cv2.convertScaleAbs(
            np.where(self._radial(coarse) < 0.97, coarse, np.float32(1)), alpha=160
        )
        return np.divide(cv2.medianBlur(grey, 9), 160)

    def _radial(self, cells: np.ndarray) -> np.ndarray:
        y, x = (np.indices(cells.shape) + 0.5) * _CELL * self._disk.scale
        return np.asarray(np.hypot(x - self._disk.x, y - self._disk.y) / self._disk.radius)

    @cached_property
    def is_cloudy(self) -> bool:
        dark, bright = np.percentile(
            self._background[self._radial(self._background) < 0.93], [1, 99]
        )
        return bool(bright - dark > _CLOUDY)

    @cached_property
    def _middle(self) -> np.ndarray:
        x, y, half = self._disk.x, self._disk.y, 0.6 * self._disk.radius
        rows, columns = (slice(max(0, int(at - half)), int(at + half)) for at in (y, x))
        return self._flattened[rows, columns]

    @cached_property
    def _third(self) -> np.ndarray:
        """The middle of the disk at a third of GONG's resolution."""
        return cv2.resize(self._middle, (360, 360), interpolation=cv2.INTER_AREA)

    @cached_property
    def _mottles(self) -> np.ndarray:
        return cv2.GaussianBlur(self._third, (0, 0), 3)

    @cached_property
    def _streaks(self) -> str | None:
        rows, columns = (np.diff(self._middle.mean(axis=axis)).std() for axis in (1, 0))
        if max(rows, columns) > _STRIPED * min(rows, columns):
            return "striped: lines run across the disk"
        down, across = np.gradient(self._mottles)
        doubled = 2 * np.arctan2(down, across)
        alignment = np.hypot(np.cos(doubled).mean(), np.sin(doubled).mean())
        return "blurred: the picture is smeared" if alignment > _SMEARED else None
