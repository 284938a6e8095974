"""The large-scale field: its inversion lines, and the direction of a filament's axial field."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d, map_coordinates
from scipy.spatial import KDTree
from skimage.measure import find_contours

from napari_edgeattnet.filaments import Chirality, Filament, curves
from napari_edgeattnet.solar.viewpoint import Viewpoint, directions, places_at
lazy from napari_edgeattnet.solar.magnetogram import Magnetogram

HEIGHTS = (0, 10, 20, 30)  # Mm, at which a spine may stand
# Other lengths are degrees on the Sun.
SMOOTHING = 1.5  # the Gaussian's sigma
FAR = 3.0  # from an inversion line; a filament beyond it is pointed out
SIDES = (2.0, 3.0, 4.0)  # from the spine, where each side's polarity is read
WEAKEST = 0.5  # gauss, on either side
AGREEMENT = 0.75  # the share of the spine that must have the more positive field on one side
LEAST_MU = 0.25  # nearer its limb, a full disk does not show the vertical field


class Polarity(NamedTuple):
    """The field around one filament, whatever its class."""

    pil_distance: float | None = None  # degrees on the Sun; the spine's median
    height: float | None = None  # in Mm, from which the spine was lowered for that
    positive_side: int = 0  # +1 to the right of the spine's direction, seen from above; -1 left
    bearing: float = 0  # of the spine's direction, in degrees from north through east
    doubt: str = ""  # why `positive_side` is 0

    @property
    def is_far(self) -> bool:
        return (self.pil_distance or 0) > FAR

    def sense(self, chirality: Chirality) -> int:
        """+1 if the axial field runs with the spine's direction, -1 against it, 0 if undecided.

        Seen from the positive side, a dextral filament's field points to the right.
        """
        return self.positive_side * chirality.sign

    def axial_field(self, chirality: Chirality) -> float | None:
        """In degrees from north through east."""
        sense = self.sense(chirality)
        return (self.bearing + 180 * (sense < 0)) % 360 if sense else None

    def why_undecided(self, chirality: Chirality) -> str | None:
        return self.doubt or (None if chirality.sign else "no chirality")


class Field:
    """A magnetogram, smoothed on the sphere."""

    def __init__(self, magnetogram: Magnetogram) -> None:
        self.magnetogram = magnetogram
        radial = magnetogram.radial_field(LEAST_MU)
        is_known = np.isfinite(radial)
        total, weight = _smoothed(np.stack([np.where(is_known, radial, 0), is_known]))
        smooth = np.divide(total, weight, out=np.full_like(total, np.nan), where=weight > 0.5)
        self._gauss = np.column_stack([smooth, smooth[:, 0]])  # so that it closes at 360°

    @cached_property
    def _lines(self) -> list[np.ndarray]:
        """The inversion lines, as places on the map."""
        return [line[:, ::-1] + (0.5, -89.5) for line in find_contours(self._gauss, 0)]

    @cached_property
    def _tree(self) -> KDTree:
        points = [np.empty((0, 2)), *(curves.resampled(line, 0.2) for line in self._lines)]
        return KDTree(directions(np.concatenate(points)))

    def inversion_lines(self, view: Viewpoint) -> list[np.ndarray]:
        """As lines of a frame's pixels."""
        if not self._lines:
            return []
        gap = np.full((1, 2), np.nan)
        places = np.concatenate([part for line in self._lines for part in (line, gap)])
        is_line = ~np.isnan(places[:, 0])
        places[is_line] = view.pixels(self.magnetogram.places_in(view, places[is_line]))
        runs = np.ma.clump_unmasked(np.ma.masked_invalid(places[:, 0]))
        return [places[run] for run in runs if run.stop - run.start > 1]

    def polarities(self, filaments: Sequence[Filament], view: Viewpoint) -> list[Polarity]:
        """A spine stands above its inversion line, and so is seen nearer the limb than that.

        How high is not known, so of `HEIGHTS` the one is taken that brings it closest.
        """
        if not filaments:
            return []
        spines = [view.even(one.spine) for one in filaments]
        lowered = [view.below(spine, height) for spine in spines for height in HEIGHTS]
        on_map = self.magnetogram.places_of(view.places(np.concatenate(lowered)), view)
        feet = iter(np.split(directions(on_map), np.cumsum(list(map(len, lowered)))[:-1]))
        each = [{height: next(feet) for height in HEIGHTS} for _ in spines]
        return [
            self._polarity(tries) if view.is_on_disk(spine) else Polarity(doubt="beyond the limb")
            for spine, tries in zip(spines, each, strict=True)
        ]

    def _polarity(self, tries: dict[int, np.ndarray]) -> Polarity:
        if np.isfinite(self._at(tries[0])).mean() < 0.5:
            return Polarity(doubt="not on the magnetogram")
        if not self._tree.n:
            return Polarity(doubt="the magnetogram has no inversion line")
        chord, height = min((np.median(self._tree.query(tries[one])[0]), one) for one in tries)
        spine, distance = tries[height], float(np.degrees(2 * np.arcsin(chord / 2)))
        across = curves.unit(np.cross(curves.tangents(curves.smoothed(spine, 3)), spine))
        offsets = np.tan(np.radians(SIDES))[:, None, None] * across
        right, left = (self._at(spine + side * offsets).mean(axis=0) for side in (1, -1))
        is_shown = np.isfinite(right + left)
        if is_shown.mean() < 0.5:
            return Polarity(distance, height, doubt="at the magnetogram's edge")
        right, left = right[is_shown], left[is_shown]
        side = 1 if right.mean() > left.mean() else -1
        doubts = {
            "far from an inversion line": distance > FAR,
            "weak field": min(abs(right.mean()), abs(left.mean())) < WEAKEST,
            "one polarity on both sides": right.mean() * left.mean() > 0,
            "mixed polarity": np.mean(side * (right - left) > 0) < AGREEMENT,
        }
        doubt = next(filter(doubts.get, doubts), "")
        return Polarity(distance, height, 0 if doubt else side, _bearing(spine), doubt)

    def _at(self, vectors: np.ndarray) -> np.ndarray:
        longitude, latitude = np.moveaxis(places_at(vectors), -1, 0)
        cells = [latitude + 89.5, (longitude - 0.5) % 360]
        return np.asarray(map_coordinates(self._gauss, cells, order=1, mode="nearest"))


def _smoothed(planes: np.ndarray) -> np.ndarray:
    """A degree of longitude shrinks towards the poles, so each row has its own width."""
    planes = gaussian_filter1d(planes.astype(float), SMOOTHING, axis=-2)
    widths = SMOOTHING / np.cos(np.radians(np.arange(-89.5, 90)))[:, None]
    damping = np.exp(-2 * (np.pi * widths * np.fft.rfftfreq(360)) ** 2)
    return np.fft.irfft(np.fft.rfft(planes) * damping, 360)


def _bearing(spine: np.ndarray) -> float:
    """Of the way from a spine's start to its end, at its middle."""
    middle, way = curves.unit(spine.mean(axis=0)), spine[-1] - spine[0]
    east = curves.unit(np.cross(middle, (0, 0, 1)))
    return float(np.degrees(np.arctan2(way @ east, way @ np.cross(east, middle))) % 360)
