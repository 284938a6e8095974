"""A generated H-alpha Sun, in detector counts like GONG's."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

import cv2
import numpy as np
from scipy.special import expit
lazy from astropy.io import fits

from napari_edgeattnet.filaments import Barb, BarbStatus, Box, Chirality, Mask
from napari_edgeattnet.files import replacing
from napari_edgeattnet.frames import Disk, Frame
from napari_edgeattnet.frames.disk import GONG_RADIUS
from napari_edgeattnet.frames.rendering import DISK_CENTRE_COUNTS, render_counts
from napari_edgeattnet.frames.telescopes import SYNTHETIC
from napari_edgeattnet.synthetic.filament import KnownFilament, generate_filament, warped

_MOTTLES = ((4, 0.007), (8, 0.016), (17, 0.011), (45, 0.005))


@dataclass(frozen=True)
class Sun:
    name: str
    counts: np.ndarray  # north up
    disk: Disk
    filaments: list[KnownFilament]
    sunspots: list[np.ndarray]  # x, y

    def frame(self) -> Frame:
        return Frame(self.name, render_counts(self.counts), self.disk, telescope=SYNTHETIC)

    def write_fits(self, path: Path, time: datetime | None = None) -> None:
        header = fits.Header({"TELESCOP": SYNTHETIC, "CTYPE1": "HPLN-TAN", "CTYPE2": "HPLT-TAN"})
        if time:
            header["DATE-OBS"] = time.isoformat()
        with replacing(path) as stream:
            fits.writeto(stream, np.rint(self.counts[::-1]).astype(np.int16), header)


def generate_sun(
    seed: int = 0,
    filaments: int = 9,
    side: int = 2048,
    chirality: Chirality | None = None,
    farthest: float = 0.75,
    hours: float = 0,
) -> Sun:
    """Up to `filaments` that do not touch, within `farthest` radii; of mixed classes by default.

    One seed after more `hours` is the same Sun, turned, as seen from over its equator.
    """
    random = np.random.default_rng(seed)
    disk = Disk(side / 2, side / 2, side / 2048 * GONG_RADIUS)
    taken: list[Mask] = []
    sunspots = [_place(disk, 0.7, random) for _ in range(2)]
    taken += [Mask.of_stroke(spot, 110 * disk.scale) for spot in sunspots]
    known: list[KnownFilament] = []
    classes = [Chirality.RIGHT, Chirality.LEFT] * 2 + [Chirality.UNIDENTIFIABLE]
    for _ in range(20 * filaments):
        if len(known) == filaments:
            break
        length = random.uniform(130, 440 if len(known) < 12 else 180)
        kind = chirality or classes[len(known) % len(classes)]
        new = generate_filament(disk, _place(disk, farthest, random), length, kind, random)
        room = new.mask.grown(35 * disk.scale)
        if disk.radial(new.mask.rim).max() < 0.97 and not any(map(room.shared_area, taken)):
            taken.append(new.mask)
            known.append(_later(new, disk, hours) if hours else new)
    sunspots = [_turned(disk, spot, hours) for spot in sunspots]
    surface: np.ndarray = 1 + on_sphere(_MOTTLES, disk, side, random)
    for spot in sunspots:
        _add_active_region(surface, spot, disk.scale, random)
    for filament in known:
        _add_filament(surface, filament.mask, disk.scale, random)
    counts = _as_observed(surface, disk) + random.normal(0, 4, surface.shape).astype(np.float32)
    return Sun(f"synthetic-sun-{seed}", counts, disk, known, sunspots)


def _place(disk: Disk, farthest: float, random: np.random.Generator) -> np.ndarray:
    radius = disk.radius * farthest * np.sqrt(random.random())
    angle = random.uniform(0, 2 * np.pi)
    return np.array([disk.x + radius * np.cos(angle), disk.y + radius * np.sin(angle)])


def _turned(disk: Disk, points: np.ndarray, hours: float) -> np.ndarray:
    x, y = ((points - (disk.x, disk.y)) / disk.radius).T
    ring, degrees_a_day = np.sqrt(1 - y**2), 13.3 - 2.2 * y**2
    longitude = np.arcsin(np.clip(x / ring, -1, 1)) + np.radians(degrees_a_day * hours / 24)
    return np.array([disk.x + disk.radius * ring * np.sin(longitude), points.T[1]]).T


def _later(known: KnownFilament, disk: Disk, hours: float) -> KnownFilament:
    def turn(points: np.ndarray) -> np.ndarray:
        return _turned(disk, points, hours)

    mask = warped(known.mask, turn, lambda points: _turned(disk, points, -hours))
    ends = (turn(barb.line) for barb in known.barbs)
    barbs = [Barb.between(root, tip, 7, BarbStatus.FOUND) for root, tip in ends]
    return replace(known, mask=mask, spine=turn(known.spine), barbs=barbs)


def noise(shape: tuple[int, ...], grain: float, random: np.random.Generator) -> np.ndarray:
    """Smooth noise, with blotches about `grain` pixels wide."""
    cells = random.standard_normal([int(side / grain) + 2 for side in shape], np.float32)
    return cv2.resize(cells, shape[::-1], interpolation=cv2.INTER_CUBIC)


def on_sphere(
    layers: Iterable[tuple[float, float]], disk: Disk, side: int, random: np.random.Generator
) -> np.ndarray:
    """Layers of noise, each of a grain and a size, that are foreshortened at the limb."""
    flat = (int(np.pi * disk.radius),) * 2
    texture = sum(size * noise(flat, grain * disk.scale, random) for grain, size in layers)
    radial = np.clip(disk.distances((side, side)) / disk.radius, 1e-6, 1)
    offsets, stretch = np.arange(side, dtype=np.float32) - disk.x, np.arcsin(radial) / radial
    x, y = (np.float32(flat[0] / 2) + stretch * axis for axis in (offsets, offsets[:, None]))
    return cv2.remap(np.asarray(texture), x, y, cv2.INTER_LINEAR)


def _add_active_region(
    surface: np.ndarray, centre: np.ndarray, scale: float, random: np.random.Generator
) -> None:
    box = Box.around(centre[None]).grown(160 * scale).overlap(Box.of_frame(surface.shape))
    radius = Disk(centre[0], centre[1], 0).distances(box.shape, box.origin) / scale
    plage = np.exp(-((radius / 55) ** 2)) * np.exp(0.6 * noise(box.shape, 14 * scale, random))
    size = random.uniform(6, 9)
    spot = 0.17 * expit(size - radius) + 0.1 * expit((1.9 * size - radius) / 1.5)
    surface[box.slices] *= (1 + 0.15 * plage * expit((radius - 2.5 * size) / 4)) * (1 - spot)


def _add_filament(
    surface: np.ndarray, mask: Mask, scale: float, random: np.random.Generator
) -> None:
    box = mask.box.grown(10 * scale).overlap(Box.of_frame(surface.shape))
    shape = cv2.GaussianBlur(mask.within(box).astype(np.float32), (0, 0), 2 * scale)
    opacity = random.uniform(0.13, 0.2) * (1 + 0.16 * noise(box.shape, 12 * scale, random))
    part = surface[box.slices]
    part += 0.5 * shape * (1 - part) - shape * opacity


def _as_observed(surface: np.ndarray, disk: Disk) -> np.ndarray:
    """With limb darkening, a soft limb and scattered light."""
    distance = disk.distances(surface.shape)
    mu = np.sqrt(np.clip(1 - (distance / disk.radius) ** 2, 0, 1))
    beyond = (distance - np.float32(disk.radius)) / np.float32(disk.scale)
    inside = expit((1.3 - beyond) / 2)
    halo = 200 * np.exp(-np.maximum(beyond, 0) / 40)
    return DISK_CENTRE_COUNTS * (0.6 + 0.4 * mu) * surface * inside + halo * (1 - inside)
