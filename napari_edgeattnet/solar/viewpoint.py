"""Between a frame's pixels and places on the Sun.

A place is Stonyhurst longitude and latitude in degrees. Height above the surface is taken as zero.
"""

from datetime import datetime, timedelta
from functools import cached_property

import numpy as np
lazy from astropy import units
lazy from sunpy.coordinates import HeliographicCarrington, HeliographicStonyhurst
lazy from sunpy.sun.models import differential_rotation

from napari_edgeattnet.filaments import curves
from napari_edgeattnet.frames import Frame
from napari_edgeattnet.frames.ephemeris import SOLAR_RADIUS
from napari_edgeattnet.frames.sky import Sky

ROTATION = timedelta(days=27.2753)  # Carrington's, as seen from the Earth
_FIRST_ROTATION = datetime(1853, 11, 9, 21, 36)
_EDGE = 0.9995  # of the radius: the farthest that rounding cannot push off the disk


class Viewpoint(Sky):
    """A frame's view of the Sun's surface."""

    @classmethod
    def of(cls, frame: Frame) -> Viewpoint | None:
        """None where the time, or which way is north, is not known."""
        return None if frame.why_unplaced else cls.required(frame)

    @classmethod
    def required(cls, frame: Frame) -> Viewpoint:
        """Raises InputError with the cause, and with what would help, where `of` gives None."""
        return cls(frame.sky.disk, frame.sky.time, frame.sky.orientation)

    @cached_property
    def centre(self) -> np.ndarray:
        """The place at the middle of the disk."""
        return np.array([0, self.helioprojective.observer.lat.deg])

    @cached_property
    def carrington_offset(self) -> float:
        """Carrington longitude less Stonyhurst longitude."""
        earth = self.helioprojective.observer
        carrington = HeliographicCarrington(observer=earth, obstime=earth.obstime)
        return float(earth.transform_to(carrington).lon.deg)

    @cached_property
    def carrington_rotation(self) -> int:
        """The number of the rotation that is under way."""
        # The mean period gives the count to within hours, and the longitude settles it.
        roughly = 1 + (self.time - _FIRST_ROTATION) / ROTATION
        return round(roughly - (1 - self.carrington_offset / 360))

    def is_on_disk(self, points: np.ndarray) -> bool:
        """Whether most of these pixels are. Anything else has no place on the surface."""
        return bool(np.median(self.disk.radial(points)) < 1)

    def places(self, points: np.ndarray) -> np.ndarray:
        """Where (n, 2) pixels lie on the Sun. Those beyond the limb are put on it."""
        pulled_in = np.minimum(1, _EDGE / np.maximum(self.disk.radial(points), 1e-9))[:, None]
        found = self.coordinates_of(self._centre + (points - self._centre) * pulled_in)
        found = found.heliographic_stonyhurst
        return np.column_stack([found.lon.deg, found.lat.deg])

    def even(self, line: np.ndarray) -> np.ndarray:
        """A line of pixels, with its points half a degree apart if it lay at disk centre."""
        return curves.resampled(line, 8 * self.disk.scale)

    def below(self, points: np.ndarray, height: float) -> np.ndarray:
        """The pixels of the surface under things that are seen at these, and stand so many Mm."""
        return self._centre + (points - self._centre) / (1 + height / SOLAR_RADIUS)

    def pixels(self, places: np.ndarray) -> np.ndarray:
        """Where (n, 2) places lie in the frame. Those on the far side are NaN."""
        surface = HeliographicStonyhurst(
            *places.T * units.deg, obstime=self.helioprojective.obstime
        )
        is_near = directions(places) @ directions(self.centre) > 0.005
        return np.where(is_near[:, None], self.pixels_of(surface), np.nan)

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


def places_at(vectors: np.ndarray) -> np.ndarray:
    """The way back from `directions`, for vectors of any length."""
    x, y, z = np.moveaxis(vectors, -1, 0)
    return np.degrees(np.stack([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))], axis=-1))
