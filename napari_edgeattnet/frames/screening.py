"""Refusing pictures of the Sun in which dark marks are no filaments: magnetograms and negatives."""

import re

import cv2
import numpy as np

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.frames.disk import Disk
from napari_edgeattnet.frames.limb import find_disk

MAGNETOGRAM = "is a magnetogram, not an H-alpha frame"
_MAGNETIC_NAME = re.compile(
    r"magnetogram|_mag[a-z]{0,2}_|[bz]qa\d{6}|hmi[._]m_|fd_m_|hmib|_m_(color_)?\d+k?$",
    re.IGNORECASE,
)


def h_alpha_disk(image: np.ndarray, name: str) -> Disk:
    """The disk of an image that may be an H-alpha frame. Raises InputError for any other."""
    is_named_magnetic = _MAGNETIC_NAME.search(name)
    try:
        disk = find_disk(image)
    except InputError:
        if is_named_magnetic:  # a field of zero is as grey as the sky
            raise InputError(MAGNETOGRAM) from None
        raise
    middle, edge, sky = (
        np.median(disk.rays(image, disk.radius * np.linspace(*zone, 6), 90))
        for zone in ((0.1, 0.5), (0.88, 0.93), (1.1, 1.4))
    )
    # A magnetogram has no limb darkening, but neither has a flattened H-alpha frame.
    if abs(edge - middle) < 0.08 * middle and (is_named_magnetic or _is_bipolar(image, disk)):
        raise InputError(MAGNETOGRAM)
    if (
        edge >= middle
        and sky > middle
        and (edge > 1.05 * middle or not _has_dark_sky(image, disk, middle))
    ):
        raise InputError("its disk is darker than the sky, as in a negative; invert it")
    return disk


def _has_dark_sky(image: np.ndarray, disk: Disk, level: float) -> bool:
    """Whether some ring beyond the limb is dark, however bright a halo makes the rest."""
    rings = np.median(disk.rays(image, np.arange(disk.radius, 1.4 * disk.radius), 90), axis=0)
    return bool(rings.min() < 0.6 * level)


def _is_bipolar(image: np.ndarray, disk: Disk) -> bool:
    """Whether most of the disk has specks of both signs that stand far out of the noise.

    The chromosphere's mottling is nearly Gaussian, and its filaments and plages are few.
    """
    half = int(0.62 * disk.radius)
    middle = cv2.getRectSubPix(image, (2 * half, 2 * half), (round(disk.x), round(disk.y)))
    middle = cv2.resize(middle.astype(np.float32), (256, 256), interpolation=cv2.INTER_AREA)
    tiles = middle.reshape(8, 32, 8, 32).swapaxes(1, 2).reshape(64, -1)
    tiles = tiles - np.median(tiles, axis=1, keepdims=True)
    noise = np.median(np.abs(tiles), axis=1) + 0.2
    specks = np.median(np.minimum(tiles.max(axis=1), -tiles.min(axis=1)) / noise)
    # H-alpha frames reach 5.5. On a scale of ±1000 gauss, the noise is lost in rounding.
    return bool(specks > (4 if np.median(noise) < 0.007 * np.median(middle) else 6.2))
