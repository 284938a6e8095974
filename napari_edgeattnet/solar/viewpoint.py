"""Between a frame's pixels and places on the Sun.

A place is Stonyhurst longitude and latitude in degrees. Height above the surface is taken as zero.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

import numpy as np
lazy from astropy import units
lazy from astropy.coordinates import SkyCoord
lazy from sunpy.coordinates import (
    HeliographicCarrington,
    HeliographicStonyhurst,
    Helioprojective,
    get_earth,
)
lazy from sunpy.sun.models import differential_rotation

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.frames import Disk, Frame
from napari_edgeattnet.frames.ephemeris import offline
from napari_edgeattnet.frames.orientation import UPRIGHT, Orientation

SOLAR_RADIUS = 695.7  # Mm
_EDGE = 0.9995  # of the radius: the farthest that rounding cannot push off the disk


@dataclass(frozen=True)
class Viewpoint:
    """From the Earth's centre: a site's parallax is under 0.003° on the Sun."""

    disk: Disk
    time: datetime
    orientation: Orientation = UPRIGHT

    @classmethod
    def of(cls, frame: Frame) -> Viewpoint | None:
        """None where the time, or which way is north, is not known."""
        if frame.time is None or frame.orientation.north is None:
            return None
        return cls(frame.stated_disk or frame.disk, frame.time, frame.orientation)

    @classmethod
    def required(cls, frame: Frame) -> Viewpoint:
        """Raises InputError with the cause, and with what would help, where `of` gives None."""
        viewpoint = cls.of(frame)
        if viewpoint is None:
            raise InputError(f"{frame.name}: {frame.why_unplaced}")
        return viewpoint

    @cached_property
    def _sky(self) -> Any:
        with offline():
            earth = get_earth(self.time)
        return Helioprojective(observer=earth, obstime=earth.obstime)

    @cached_property
    def _to_degrees(self) -> np.ndarray:
        """The matrix from pixels off the centre to degrees west and north on the sky."""
        scale = self._sky.angular_radius.deg / self.disk.radius
        return np.asarray(scale * self.orientation.to_sky @ np.linalg.inv(self.disk.stretch))

    @cached_property
    def centre(self) -> np.ndarray:
        """The place at the middle of the disk."""
        return np.array([0, self._sky.observer.lat.deg])

    @cached_property
    def carrington_offset(self) -> float:
        """Carrington longitude less Stonyhurst longitude."""
        earth = self._sky.observer
        return float(
            earth.transform_to(
                HeliographicCarrington(observer=earth, obstime=earth.obstime)
            ).lon.deg
        )

    def is_on_disk(self, points: np.ndarray) -> bool:
        """Whether most of these pixels are. Anything else has no place on the surface."""
        return bool(np.median(self.disk.radial(points)) < 1)

    def places(self, points: np.ndarray) -> np.ndarray:
        """Where (n, 2) pixels lie on the Sun. Those beyond the limb are put on it."""
        pulled_in = np.minimum(1, _EDGE / np.maximum(self.disk.radial(points), 1e-9))[:, None]
        angles = (points - (self.disk.x, self.disk.y)) * pulled_in @ self._to_degrees.T
        found = SkyCoord(*angles.T * units.deg, frame=self._sky).heliographic_stonyhurst
        return np.column_stack([found.lon.deg, found.lat.deg])

    def pixels(self, places: np.ndarray) -> np.ndarray:
        """Where (n, 2) places lie in the frame. Those on the far side are NaN."""
        surface = HeliographicStonyhurst(*places.T * units.deg, obstime=self._sky.obstime)
        seen = surface.transform_to(self._sky)
        points = np.linalg.solve(self._to_degrees, [seen.Tx.deg, seen.Ty.deg]).T
        is_near = directions(places) @ directions(self.centre) > 0.005
        return np.where(is_near[:, None], points + np.array([self.disk.x, self.disk.y]), np.nan)

    def followed_to(self, other: Viewpoint, points: np.ndarray) -> np.ndarray:
        """Where the Sun's rotation takes these pixels in another frame."""
        return other.pixels(rotated(self.places(points), other.time - self.time))

    def mu(self, points: np.ndarray) -> np.ndarray:
        """The cosine of the angle between the line of sight and the vertical."""
        return np.sqrt(1 - np.minimum(self.disk.radial(points), _EDGE) ** 2)

    def grid(self, step: int = 15) -> list[np.ndarray]:
        """Parallels and meridians, as lines of pixels."""
        along, lines = np.linspace(-90, 90, 61), []
        for value in range(step - 90, 90, step):
            level = np.full_like(along, value)
            lines += [np.column_stack([along, level]), np.column_stack([level, along])]
        seen = np.split(self.pixels(np.concatenate(lines)), len(lines))
        return [line[~np.isnan(line[:, 0])] for line in seen]


def rotated(places: np.ndarray, interval: timedelta) -> np.ndarray:
    """Places after differential rotation (Howard et al. 1990), as seen from the Earth."""
    seconds, latitudes = interval.total_seconds() * units.s, places[:, 1] * units.deg
    turn = differential_rotation(seconds, latitudes, frame_time="synodic").to_value(units.deg)
    return np.column_stack([(places[:, 0] + turn + 180) % 360 - 180, places[:, 1]])


def directions(places: np.ndarray) -> np.ndarray:
    """Unit vectors from the Sun's centre: towards the Earth's meridian, west, and north."""
    longitude, latitude = np.radians(places).T
    ring = np.cos(latitude)
    return np.array([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)]).T
