"""Whether a frame is worth labelling. docs/figures.md says how well this works."""

import cv2
import numpy as np

from napari_edgeattnet.frames.stages import Stages

_CLOUDY = 0.35  # the range of the smooth background, where the quiet Sun is 1
_STRIPED = 2.0  # how much more rows differ than columns, or the reverse
_BLURRED = 0.006  # the depth of the chromospheric network


def flaw_of(stages: Stages) -> str | None:
    """Why a frame is spoiled. One whose disk is cut or distorted is refused when it is read."""
    disk = stages.frame.disk
    height, width = stages.frame.shape
    if min(disk.x, disk.y, width - disk.x, height - disk.y) < 0.98 * disk.radius:
        return "cut: part of the disk is outside the frame"
    half = int(0.6 * disk.radius)
    middle = stages.flattened[int(disk.y) - half :, int(disk.x) - half :][: 2 * half, : 2 * half]
    rows, columns = (np.diff(middle.mean(axis=axis)).std() for axis in (1, 0))
    if _background_range(stages) > _CLOUDY:
        return "cloudy: large parts of the disk are dimmed"
    if max(rows, columns) > _STRIPED * min(rows, columns):
        return "striped: lines run across the disk"
    third = cv2.resize(middle, (360, 360), interpolation=cv2.INTER_AREA)
    network = cv2.GaussianBlur(third, (0, 0), 1) - cv2.GaussianBlur(third, (0, 0), 3)
    return (
        "blurred: the chromosphere shows no detail" if np.median(abs(network)) < _BLURRED else None
    )


def _background_range(stages: Stages) -> float:
    disk = stages.frame.disk
    shrink = 1 / (16 * disk.scale)
    coarse = cv2.resize(stages.flattened, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    y, x = (np.indices(coarse.shape) + 0.5) / shrink
    radial = np.hypot(x - disk.x, y - disk.y) / disk.radius
    grey = cv2.convertScaleAbs(np.where(radial < 0.97, coarse, np.float32(1)), alpha=160)
    dark, bright = np.percentile(cv2.medianBlur(grey, 9)[radial < 0.93], [1, 99])
    return float(bright - dark) / 160
