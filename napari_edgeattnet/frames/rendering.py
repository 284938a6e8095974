"""Detector counts rendered the way MAGFiLO's JPEGs were, which is what the model learned from."""

import cv2
import numpy as np

from napari_edgeattnet.errors import InputError

DISK_CENTRE_COUNTS = 3200
_B3_SPLINE = np.array([1, 4, 6, 4, 1], np.float32) / 16
_B3_SPLINE_WIDE = np.array([1, 0, 4, 0, 6, 0, 4, 0, 1], np.float32) / 16
_OFF_DISK_COUNTS = 1333
_BLACK, _WHITE = 640, 5335


def render_exposure(counts: np.ndarray, is_gong: bool) -> np.ndarray:
    """Counts at any level as an 8-bit frame."""
    sample = counts[::8, ::8]
    level, high = np.percentile(sample, [90, 99]).tolist()
    if level < high / 4:  # the disk covers little of the image
        level = high
    if level <= 0:
        raise InputError("is blank")
    if sample.min() >= 0 and counts.max() <= 255 and np.array_equal(sample, np.rint(sample)):
        return counts.astype(np.uint8)  # a picture that is already rendered
    if not 0.8 < level / DISK_CENTRE_COUNTS < 1.25:
        return render_counts(counts * (DISK_CENTRE_COUNTS / level), has_rim=is_gong)
    # The rim follows one brightness, which is the limb only where that is as steep as GONG's.
    dusk = np.count_nonzero((sample > 0.7 * _OFF_DISK_COUNTS) & (sample < _OFF_DISK_COUNTS))
    is_steep = dusk < 0.006 * np.count_nonzero(sample > _OFF_DISK_COUNTS)
    return render_counts(counts, has_rim=is_gong or bool(is_steep))


def render_counts(counts: np.ndarray, has_rim: bool = True) -> np.ndarray:
    """Sharpen and scale to 8 bits. Brightening what is off the disk gives it a rim."""
    counts = np.ascontiguousarray(counts, np.float32)
    fine = cv2.sepFilter2D(counts, -1, _B3_SPLINE, _B3_SPLINE)
    coarse = cv2.sepFilter2D(counts, -1, _B3_SPLINE_WIDE, _B3_SPLINE_WIDE)
    # This is coarse + 2.5 (counts - fine) + 5 (fine - coarse), in fewer passes.
    sharp = cv2.addWeighted(counts + fine, 2.5, coarse, -4, 0).clip(min=0)
    if has_rim:
        np.copyto(sharp, 129 * cv2.sqrt(sharp), where=sharp <= _OFF_DISK_COUNTS)
    sharp -= _BLACK
    return cv2.convertScaleAbs(sharp.clip(min=0, out=sharp), alpha=255 / (_WHITE - _BLACK))
