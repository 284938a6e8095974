"""Between a frame's pixels and sunpy's helioprojective coordinates."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
lazy from astropy import units
lazy from astropy.coordinates import SkyCoord
lazy from astropy.io import fits
lazy from sunpy.coordinates import Helioprojective, get_earth

from napari_edgeattnet.frames.disk import Disk
from napari_edgeattnet.frames.ephemeris import offline
from napari_edgeattnet.frames.orientation import UPRIGHT, Orientation


@dataclass(frozen=True)
class Sky:
    """Seen from the Earth's centre: a site's parallax is under 0.003° on the Sun."""

    disk: Disk
    time: datetime
    orientation: Orientation = UPRIGHT

    @cached_property
    def helioprojective(self) -> Any:
        return _from_earth(self.time)

    @cached_property
    def _to_degrees(self) -> np.ndarray:
        """The matrix from pixels off the centre to degrees west and north on the sky."""
        scale = self.helioprojective.angular_radius.deg / self.disk.radius
        return np.asarray(scale * self.orientation.to_sky @ np.linalg.inv(self.disk.stretch))

    def coordinates_of(self, points: np.ndarray) -> SkyCoord:
        """Of x, y points, in an array whose last axis has length 2."""
        west, north = np.moveaxis((points - self._centre) @ self._to_degrees.T * 3600, -1, 0)
        return SkyCoord(west * units.arcsec, north * units.arcsec, frame=self.helioprojective)

    def pixels_of(self, coordinates: SkyCoord) -> np.ndarray:
        seen = coordinates.transform_to(self.helioprojective)
        angles = np.stack([seen.Tx.deg, seen.Ty.deg], axis=-1)
        return np.asarray(angles @ np.linalg.inv(self._to_degrees).T + self._centre)

    @property
    def _centre(self) -> np.ndarray:
        return np.array([self.disk.x, self.disk.y])

    def header(self, height: int, step: int = 1) -> fits.Header:
        """The WCS of the image with its lowest row first, in cells of `step` pixels a side."""
        sky, matrix = self.helioprojective, step * 3600 * self._to_degrees * (1, -1)
        scale = np.sqrt(abs(np.linalg.det(matrix)))
        cards = {
            "DATE-OBS": self.time.isoformat(),
            "HGLN_OBS": 0.0,
            "HGLT_OBS": sky.observer.lat.deg,
            "DSUN_OBS": sky.observer.radius.to_value("m"),
            "RSUN_REF": sky.rsun.to_value("m"),
            "RSUN_OBS": sky.angular_radius.to_value("arcsec"),
        }
        centre = self.disk.x, height - self.disk.y
        for i, (kind, at) in enumerate(zip(("HPLN-TAN", "HPLT-TAN"), centre, strict=True), 1):
            cards |= {f"CTYPE{i}": kind, f"CUNIT{i}": "arcsec", f"CDELT{i}": scale}
            cards |= {f"CRPIX{i}": at / step + 0.5, f"CRVAL{i}": 0.0}
            cards |= {f"PC{i}_{j}": matrix[i - 1, j - 1] / scale for j in (1, 2)}
        return fits.Header(cards)


@lru_cache(16)
def _from_earth(time: datetime) -> Any:
    with offline():
        earth = get_earth(time)
    return Helioprojective(observer=earth, obstime=earth.obstime)
