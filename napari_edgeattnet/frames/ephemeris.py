"""Asking sunpy where the Sun is, without the network."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

import numpy as np
lazy import erfa
lazy from astropy.utils import iers
lazy from sunpy.coordinates import sun

SOLAR_RADIUS = 695.7  # Mm
_astropy_settings = threading.RLock()


@contextmanager
def offline() -> Iterator[None]:
    """Keep astropy from waiting for newer leap seconds and tables: a second is nothing here."""
    with (
        _astropy_settings,
        iers.conf.set_temp("auto_download", False),
        iers.conf.set_temp("iers_degraded_accuracy", "ignore"),
        iers.conf.set_temp("auto_max_age", None),
        warnings.catch_warnings(action="ignore"),
    ):
        yield


def p_angle(time: datetime) -> float:
    """How far solar north lies to the east of celestial north, in degrees."""
    with offline():
        return float(sun.P(time).deg)


def angular_radius(time: datetime) -> float:
    """Of the photosphere, in arcseconds. sunpy would give the same, after a second to start."""
    days = (time - datetime(2000, 1, 1, 12)).total_seconds() / erfa.DAYSEC
    with warnings.catch_warnings(action="ignore"):  # of years before 1900, which are near enough
        distance = np.linalg.norm(erfa.epv00(erfa.DJ00, days)[0]["p"]) * erfa.DAU / 1e6
    return float(np.arcsin(SOLAR_RADIUS / distance) * erfa.DR2AS)
