"""A generated Sun, painted to look as GONG sees it. Lengths are in GONG pixels.

`generate_sun` paints each filament exactly, so that tests know the truth. Here the same filaments
fray into threads, among fibrils, plage and prominences, as a person will meet them.
"""

from dataclasses import replace

import cv2
import numpy as np
from scipy.special import expit

from napari_edgeattnet.filaments import Box, curves
from napari_edgeattnet.filaments.mask import blurred, depth
from napari_edgeattnet.frames import Disk
from napari_edgeattnet.frames.rendering import DISK_CENTRE_COUNTS
from napari_edgeattnet.synthetic.filament import KnownFilament
from napari_edgeattnet.synthetic.sun import Sun, noise, on_sphere

_THREAD_ANGLE = np.radians(30)  # from the spine, to the side of the filament's chirality
_BENDS = ((130, 12), (45, 2.5), (11, 0.8))  # the grain and size of each shift of a filament
_LONGEST = 640
_SEEING = 1.3


def lifelike(sun: Sun, seed: int) -> Sun:
    """A Sun of GONG's size, repainted. Its filaments' edges now lie only near their masks'."""
    disk, side, random = sun.disk, len(sun.counts), np.random.default_rng(seed)

    def mottling(*layers: tuple[float, float]) -> np.ndarray:
        return _standard(on_sphere(layers, disk, side, random))

    plage, spots, field = _active_regions(sun, random)
    for filament in sun.filaments:
        _add_channel(field, filament)
    strength = np.tanh(np.abs(field))
    field += 0.35 * (noise(field.shape, 30, random) + 1j * noise(field.shape, 30, random))
    grain = mottling((3.5, 0.5), (7, 1), (14, 0.4))
    combed, network = _combed(grain, field), mottling((10, 0.7), (22, 1), (60, 0.5))
    fibrils = (0.85 - 0.7 * strength) * grain + (0.25 + 0.65 * strength) * combed
    surface = 1 - 0.017 * (fibrils + 0.12 * fibrils**2) + 0.008 * network
    plage += 0.3 * expit(3 * (mottling((90, 1)) - 1.6))  # what is left of older regions
    surface += 0.26 * plage * expit(1.6 * (network - 0.25 * fibrils + 3 * plage - 2.3))
    surface *= 1 - spots
    for filament in sun.filaments:
        _add_filament(surface, filament, combed, random)
    counts = blurred(_as_observed(surface, disk, random), _SEEING)
    return replace(sun, counts=counts + 10 * random.standard_normal(counts.shape, np.float32))


def _standard(plane: np.ndarray) -> np.ndarray:
    """In units of its spread near the middle."""
    quarter = len(plane) // 4
    return plane / plane[quarter:-quarter:4, quarter:-quarter:4].std()


def _combed(texture: np.ndarray, field: np.ndarray) -> np.ndarray:
    """A texture smeared along a field of x + iy directions."""
    step = 3 * field / np.abs(field)
    y, x = np.indices(texture.shape, np.float32)
    shifted = (
        cv2.remap(texture, x + count * step.real, y + count * step.imag, cv2.INTER_LINEAR)
        for count in (-3, -2, -1, 1, 2, 3)
    )
    return _standard(sum(shifted, texture))


def _active_regions(sun: Sun, random: np.random.Generator) -> tuple[np.ndarray, ...]:
    """Where plage may lie, the spots' darkness, and the field that fibrils follow."""
    shape = sun.counts.shape
    plage, spots, field = (np.zeros(shape, kind) for kind in (np.float32, np.float32, np.complex64))
    for leader in sun.sunspots:
        box = Box.around(leader[None]).grown(340).overlap(Box.of_frame(shape))
        offsets = (box.points - leader) @ (1, 1j)
        follower = -random.uniform(60, 100) * np.exp(1j * random.uniform(-0.3, 0.3))
        warp = noise(box.shape, 28, random) + 1j * noise(box.shape, 28, random)
        for sign, pole, reach in ((1, 0, 26), (-1, follower, 38)):
            away = offsets - pole
            plage[box.slices] += np.exp(-((np.abs(away + 15 * warp) / reach) ** 2))
            field[box.slices] += sign * away / 22 * np.exp(-np.abs(away) / 62)
        radius, size = np.abs(offsets + 1.5 * warp), random.uniform(4, 6)
        plage[box.slices] *= expit((radius - 2.6 * size) / 3)
        spots[box.slices] += 0.27 * expit((size - radius) / 1.5) + 0.07 * expit(size - radius / 2.2)
    return plage.clip(max=1), spots, field


def _add_channel(field: np.ndarray, filament: KnownFilament) -> None:
    """Fibrils near a filament run along it, and slant as its barbs do."""
    box = filament.mask.box.grown(60).overlap(Box.of_frame(field.shape))
    spine = curves.smoothed(curves.resampled(filament.spine, 8), 2)
    distances, places = curves.nearest(spine, box.points)
    along = curves.tangents(spine) @ (1, 1j) * np.exp(1j * filament.chirality.sign * _THREAD_ANGLE)
    field[box.slices] += np.exp(-((distances / 28) ** 2)) * (2 * along[places] - field[box.slices])


def _add_filament(
    surface: np.ndarray, filament: KnownFilament, threads: np.ndarray, random: np.random.Generator
) -> None:
    box = filament.mask.box.grown(50).overlap(Box.of_frame(surface.shape))

    def blotches(grain: float) -> np.ndarray:
        """Cut from a square of one size, so that a filament keeps its look as the Sun turns."""
        height, width = box.shape
        return noise((_LONGEST, _LONGEST), grain, random)[:height, :width]

    x, y = (
        places + sum(size * blotches(grain) for grain, size in _BENDS)
        for places in np.indices(box.shape, np.float32)[::-1]
    )
    inside, threads = filament.mask.within(box), threads[box.slices]
    inward = cv2.remap(
        depth(inside) - depth(~inside), x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
    )
    patchy = blotches(30)
    body = expit((inward + 0.5 * threads + 1.8 * patchy - 0.3) / 2.3)
    surface[box.slices] *= 1 - body * random.uniform(0.12, 0.19) * np.exp(0.2 * patchy)


def _as_observed(surface: np.ndarray, disk: Disk, random: np.random.Generator) -> np.ndarray:
    """With limb darkening, spicules, prominences and scattered light."""
    distance, shape = disk.distances(surface.shape), surface.shape
    mu = np.sqrt(np.clip(1 - (distance / disk.radius) ** 2, 0, 1))
    beyond = distance - np.float32(disk.radius)
    inside = expit((1.6 - beyond + 0.4 * noise(shape, 13, random)) / 2.4)
    sky = 105 * np.exp(-np.maximum(beyond, 0) / 170 + 0.2 * noise(shape, 500, random))
    sky *= expit((115 - beyond) / 2)  # the telescope's field stop
    height = 16 * (noise(shape, 60, random) - 1.2) + 4 * noise(shape, 12, random)
    sky += 330 * expit((height - beyond) / 3) * np.exp(0.3 * noise(shape, 7, random))
    return DISK_CENTRE_COUNTS * (0.62 + 0.4 * mu**0.8) * surface * inside + sky * (1 - inside)
