"""Asking sunpy where the Sun is, without the network."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

lazy from astropy.utils import iers
lazy from sunpy.coordinates import sun

_astropy_settings = threading.Lock()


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
