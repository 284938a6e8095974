"""A generated magnetogram, in the form of GONG's full disks."""

from datetime import datetime, timedelta

import numpy as np
from astropy.io import fits

from napari_edgeattnet.filaments import curves
from napari_edgeattnet.frames.disk import GONG_RADIUS
from napari_edgeattnet.synthetic.sun import Sun

_SIDE = 256
_GPS_AHEAD = timedelta(seconds=16)  # of UTC, from mid-2012 to mid-2015


def gong_disk(gauss: np.ndarray, time: datetime) -> fits.PrimaryHDU:
    """From a square array with north at the top, whose disk lies as a generated Sun's does."""
    side, clock = len(gauss), time + _GPS_AHEAD
    cards = {"TELESCOP": "NSO-GONG", "IMTYPE": "MAGNETIC", "BUNIT": "GAUSS"}
    cards |= {"DATE-OBS": f"{clock:%Y/%m/%d}", "TIME-OBS": f"{clock:%H:%M:%S}"}
    limb = dict.fromkeys(("FNDLMBXC", "FNDLMBYC"), (side + 1) / 2)
    limb |= dict.fromkeys(("FNDLMBMA", "FNDLMBMI"), side / 2048 * GONG_RADIUS)
    return fits.PrimaryHDU(gauss[::-1].astype(np.float32), fits.Header({**cards, **limb}))


def field_under(sun: Sun, strength: float = 20) -> np.ndarray:
    """An inversion line under each spine. To its right as drawn, the sign is `strength`'s."""
    y, x = (np.indices((_SIDE, _SIDE)).reshape(2, -1) + 0.5) * len(sun.counts) / _SIDE
    points = np.column_stack([x, y])
    sides = np.array(
        [curves.offsets(curves.resampled(one.spine, 4), points)[0] for one in sun.filaments]
    )
    nearest = np.take_along_axis(sides, abs(sides).argmin(axis=0)[None], axis=0)
    return strength * np.tanh(nearest / (20 * sun.disk.scale)).reshape(_SIDE, _SIDE)
