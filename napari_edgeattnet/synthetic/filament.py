"""A generated filament, whose spine, barbs and chirality are known."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from napari_edgeattnet.filaments import Barb, BarbStatus, Box, Chirality, Mask, curves
from napari_edgeattnet.frames import Disk

Warp = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class KnownFilament:
    mask: Mask
    spine: np.ndarray
    barbs: list[Barb]
    chirality: Chirality  # Unidentifiable: its barbs stand square to the spine, seen from above


def generate_filament(
    disk: Disk, place: np.ndarray, length: float, chirality: Chirality, random: np.random.Generator
) -> KnownFilament:
    """Drawn flat on the surface at the x, y `place`, and foreshortened. `length` is in GONG px."""
    count = int(length / 3)

    def wobble(smoothness: float) -> np.ndarray:
        noise = gaussian_filter1d(random.normal(size=count + 200), smoothness)
        return noise[100:-100] / noise.std()

    heading = random.uniform(0, 2 * np.pi) + 0.3 * wobble(22)
    along = np.column_stack([np.cos(heading), np.sin(heading)])
    spine = np.cumsum(3 * along, axis=0)
    spine -= spine.mean(axis=0)
    taper = np.sin(np.linspace(0.1, np.pi - 0.1, count)) ** 0.35
    widths = random.uniform(11, 19) * taper * np.exp(0.1 * wobble(7))
    body, lines = Mask.of_stroke(spine, widths), []
    parts, side, index = [body], 1, random.integers(11, 16)
    while index < count - 11:
        angle = np.radians(90 if not chirality.sign else chirality.sign * random.uniform(35, 58))
        direction = side * np.array(
            [np.cos(heading[index] + angle), np.sin(heading[index] + angle)]
        )
        root = spine[index] + direction * widths[index] / 2 / abs(np.sin(angle))
        tip = root + direction * random.uniform(12, 26)
        parts.append(Mask.of_stroke(np.array([spine[index], root, tip]), np.array([8, 7, 3])))
        lines.append(np.array([root, tip]))
        side, index = -side if random.random() < 0.8 else side, index + random.integers(8, 15)
    outwards = curves.unit(place - (disk.x, disk.y))
    mu = np.sqrt(1 - disk.radial(place) ** 2)
    view = disk.scale * (np.eye(2) + (mu - 1) * np.outer(outwards, outwards))
    ends = (line @ view + place for line in lines)
    barbs = [Barb.between(root, tip, 7, BarbStatus.FOUND) for root, tip in ends]
    back = np.linalg.inv(view)
    mask = warped(
        Mask.union(parts), lambda flat: flat @ view + place, lambda seen: (seen - place) @ back
    )
    return KnownFilament(mask, spine @ view + place, barbs, chirality)


def warped(mask: Mask, forwards: Warp, backwards: Warp) -> Mask:
    box = Box.around(forwards(mask.rim)).grown(2)
    y, x = np.mgrid[box.slices] + 0.5
    sources = backwards(np.column_stack([x.ravel(), y.ravel()]))
    return Mask.of(mask.contains(sources).reshape(box.shape), box)
