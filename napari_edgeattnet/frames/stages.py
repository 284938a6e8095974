"""The preprocessing stages of the EdgeAttNet paper, each computed on first use."""

from functools import cached_property

import cv2
import numpy as np

from napari_edgeattnet.frames.frame import Frame
from napari_edgeattnet.frames.quality import Quality

_LIMB_MARGIN = 3  # the limb wobbles by this many pixels, and the rim beyond it is bright


class Stages:
    """A frame's preprocessing stages, each computed on first use.

    Every stage is an array in the frame's own pixels, zero off the disk once it is masked.

    Parameters
    ----------
    frame : Frame
        From `read_frame`.

    Examples
    --------
    >>> Stages(frame).contrast.shape  # what edits snap to
    (2048, 2048)
    """

    def __init__(self, frame: Frame) -> None:
        self.frame = frame

    @cached_property
    def normalised(self) -> np.ndarray:
        """Brightness scaled to 0..1."""
        darkest, brightest, _, _ = cv2.minMaxLoc(self.frame.image)
        return (self.frame.image - np.float32(darkest)) / np.float32(brightest - darkest)

    @cached_property
    def on_disk(self) -> np.ndarray:
        disk = self.frame.disk
        return disk.distances(self.frame.shape) < disk.radius - max(1, _LIMB_MARGIN * disk.scale)

    @property
    def hough_disk(self) -> np.ndarray:
        """The normalised frame with the fitted limb and its centre drawn in."""
        disk, picture = self.frame.disk, self.normalised.copy()
        centre, width = (int(disk.x), int(disk.y)), max(1, round(3 * disk.scale))
        circle = cv2.ellipse2Poly((0, 0), (round(disk.radius),) * 2, 0, 0, 360, 1)
        limb = np.rint(np.array(circle) @ disk.stretch + centre).astype(np.int32)
        cv2.polylines(picture, [limb], True, (1.0,), width)
        cv2.drawMarker(picture, centre, (1.0,), cv2.MARKER_CROSS, 20 * width, width)
        return picture

    @property
    def masked(self) -> np.ndarray:
        return self.normalised * self.on_disk

    @cached_property
    def flattened(self) -> np.ndarray:
        """Brightness over the median of its ring, so the quiet Sun is 1 from centre to limb."""
        disk, image = self.frame.disk, self.frame.image
        rings = disk.rays(image, np.arange(int(disk.radius))).astype(np.uint8)
        profile = np.maximum(np.median(rings, axis=0), 1).astype(np.float32)
        # The inner rings are too short to average out a filament; the outer ones fall steeply.
        smooth = cv2.blur(profile[None], (int(disk.radius / 20) | 1, 1))[0]
        inner = int(0.9 * len(profile))
        profile[:inner] = smooth[:inner]
        ring = disk.distances(image.shape).astype(np.int32)
        return np.take(1 / profile, ring, mode="clip") * image * self.on_disk

    @cached_property
    def quality(self) -> Quality:
        return Quality(self.flattened, self.frame.disk)

    @property
    def smoothed(self) -> np.ndarray:
        return cv2.GaussianBlur(self.flattened, (3, 3), 0.7) * self.on_disk

    @property
    def equalised(self) -> np.ndarray:
        """CLAHE, in 0..1."""
        # Quiet Sun around the disk keeps the black sky out of the limb's histograms.
        filled = np.where(self.on_disk, self.smoothed, np.float32(1))
        grey = cv2.convertScaleAbs(filled, alpha=128)
        return cv2.createCLAHE(2.0, (8, 8)).apply(grey) * np.float32(1 / 255) * self.on_disk

    @cached_property
    def contrast(self) -> np.ndarray:
        """Departure from the local background, in units of the quiet Sun's own mottling.

        Filaments are negative. Thin cloud, exposure and sharpening hardly change it.
        """
        disk, (height, width) = self.frame.disk, self.frame.shape
        step = max(1, round(8 * disk.scale))
        coarse = cv2.resize(
            self.flattened, (width // step, height // step), interpolation=cv2.INTER_AREA
        )
        on_disk = cv2.resize(
            self.on_disk.view(np.uint8), coarse.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT
        )
        inside = cv2.erode(on_disk, np.ones((3, 3), np.uint8)).astype(bool)
        grey = cv2.convertScaleAbs(np.where(inside, coarse, np.float32(1)), alpha=160)
        window = round(200 * disk.scale / step) | 1
        background = cv2.blur(cv2.medianBlur(grey, window).astype(np.float32) / 160, (5, 5))
        background = np.maximum(background, 0.05)
        mottling = max(1.4826 * np.median(np.abs(coarse / background - 1)[inside]), 0.004)
        gain: np.ndarray = cv2.resize(1 / (background * mottling), (width, height))
        gain *= self.flattened
        gain -= np.float32(1 / mottling)
        gain *= self.on_disk
        return gain
