"""A filament's position and size on the Sun."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from napari_edgeattnet.filaments import Filament, curves
from napari_edgeattnet.frames.ephemeris import SOLAR_RADIUS
from napari_edgeattnet.solar.viewpoint import Viewpoint, directions, places_at


class Measures(NamedTuple):
    latitude: float  # degrees, of the centre of its area
    longitude: float  # Stonyhurst, positive to the west
    carrington_longitude: float
    length: float  # Mm, of the spine along the surface
    area: float  # Mm², corrected for foreshortening
    tilt: float  # degrees from east-west, positive when the eastern end is poleward
    mu: float


def measure(filaments: Sequence[Filament], viewpoint: Viewpoint) -> list[Measures | None]:
    """Each filament's measures; None for one that lies beyond the limb."""
    # sunpy takes as long for one point as for thousands, so a frame is measured at once.
    if not filaments:
        return []
    parts = [
        part for one in filaments for part in (one.mask.points, curves.resampled(one.spine, 4))
    ]
    on_sun = directions(viewpoint.places(np.concatenate(parts)))
    vectors = np.split(on_sun, np.cumsum([len(part) for part in parts])[:-1])
    return [
        _measures(pixels, body, spine, viewpoint) if viewpoint.is_on_disk(pixels) else None
        for pixels, body, spine in zip(parts[::2], vectors[::2], vectors[1::2], strict=True)
    ]


def _measures(
    pixels: np.ndarray, body: np.ndarray, spine: np.ndarray, viewpoint: Viewpoint
) -> Measures:
    areas = (SOLAR_RADIUS / viewpoint.disk.radius) ** 2 / viewpoint.mu(pixels)
    centre = curves.unit(areas @ body)
    longitude, latitude = places_at(centre)
    east = curves.unit(np.cross(centre, (0, 0, 1)))
    poleward = np.cross(east, centre) * (1 if latitude >= 0 else -1)
    x, y = ((spine - spine.mean(axis=0)) @ np.column_stack([east, poleward])).T
    return Measures(
        latitude=float(latitude),
        longitude=float(longitude),
        carrington_longitude=float(longitude + viewpoint.carrington_offset) % 360,
        length=float(SOLAR_RADIUS * np.linalg.norm(np.diff(spine, axis=0), axis=1).sum()),
        area=float(areas.sum()),
        tilt=float(np.degrees(np.arctan2(2 * x @ y, x @ x - y @ y) / 2)),  # of its principal axis
        mu=float(centre @ directions(viewpoint.centre)),
    )
