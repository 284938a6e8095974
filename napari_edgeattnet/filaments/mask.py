"""Sets of pixels, stored cropped so that work on a filament costs its size, not the frame's."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple

import cv2
import numpy as np


class Box(NamedTuple):
    """Columns x0 to x1 and rows y0 to y1, without the ends."""

    x0: int
    y0: int
    x1: int
    y1: int

    @classmethod
    def of_frame(cls, shape: tuple[int, ...]) -> Box:
        return cls(0, 0, shape[1], shape[0])

    @classmethod
    def around(cls, points: np.ndarray) -> Box:
        (x0, y0), (x1, y1) = np.floor(points.min(axis=0)), np.floor(points.max(axis=0)) + 1
        return cls(int(x0), int(y0), int(x1), int(y1))

    @property
    def shape(self) -> tuple[int, int]:
        return max(0, self.y1 - self.y0), max(0, self.x1 - self.x0)

    @property
    def origin(self) -> np.ndarray:
        return np.array([self.x0, self.y0])

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.y0, self.y1), slice(self.x0, self.x1)

    @property
    def points(self) -> np.ndarray:
        """The x, y centre of every pixel, as (rows, columns, 2)."""
        return np.mgrid[self.slices][::-1].transpose(1, 2, 0) + 0.5

    @property
    def is_empty(self) -> bool:
        return self.x1 <= self.x0 or self.y1 <= self.y0

    def contains(self, points: np.ndarray) -> np.ndarray:
        """For each x, y point, whether it lies in the box."""
        return ((points >= self[:2]) & (points < self[2:])).all(axis=-1)

    def grown(self, margin: float) -> Box:
        by = int(np.ceil(margin))
        return Box(self.x0 - by, self.y0 - by, self.x1 + by, self.y1 + by)

    def overlap(self, other: Box) -> Box:
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def joined(self, other: Box) -> Box:
        return Box(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def relative_to(self, other: Box) -> Box:
        return Box(self.x0 - other.x0, self.y0 - other.y0, self.x1 - other.x0, self.y1 - other.y0)

    def cut(self, array: np.ndarray, lying_at: Box | None = None) -> np.ndarray:
        """A copy of this part of a frame-sized array (or one `lying_at` a box), zero outside it."""
        source = lying_at or Box.of_frame(array.shape)
        part, shared = np.zeros(self.shape, array.dtype), self.overlap(source)
        if not shared.is_empty:
            part[shared.relative_to(self).slices] = array[shared.relative_to(source).slices]
        return part


@dataclass(frozen=True, eq=False)
class Mask:
    """An immutable set of pixels. Build one with `Mask.of`, which trims it to its box."""

    box: Box
    pixels: np.ndarray

    @classmethod
    def of(cls, pixels: np.ndarray, lying_at: Box | None = None) -> Mask:
        pixels = np.asarray(pixels, bool)
        rows, columns = np.flatnonzero(pixels.any(axis=1)), np.flatnonzero(pixels.any(axis=0))
        if not rows.size:
            return cls(Box(0, 0, 0, 0), np.zeros((0, 0), bool))
        box = Box(int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1)
        cropped = pixels[box.slices].copy()
        cropped.flags.writeable = False
        x, y = lying_at[:2] if lying_at else (0, 0)
        return cls(Box(box.x0 + x, box.y0 + y, box.x1 + x, box.y1 + y), cropped)

    @classmethod
    def of_stroke(cls, points: np.ndarray, widths: float | np.ndarray) -> Mask:
        """The pixels under a round brush moved along x, y points; its width may vary."""
        points = np.asarray(points, float).reshape(-1, 2)
        radii = np.broadcast_to(np.asarray(widths) / 2, len(points))
        box = Box.around(points).grown(radii.max() + 1)
        pixels = np.zeros(box.shape, bool)
        local = points - box.origin
        for index, end in enumerate(local):
            before = max(index - 1, 0)
            start, step = local[before], end - local[before]
            near = Box.around(np.array([start, end])).grown(max(radii[before], radii[index]))
            y, x = np.ogrid[near.slices]
            dx, dy = x + 0.5 - start[0], y + 0.5 - start[1]
            along = np.clip((dx * step[0] + dy * step[1]) / max(step @ step, 1e-9), 0, 1)
            radius = radii[before] + along * (radii[index] - radii[before])
            # Never under half a pixel's diagonal, so that the thinnest line has no gaps.
            reach = np.maximum(radius, 0.7072)
            pixels[near.slices] |= np.hypot(dx - along * step[0], dy - along * step[1]) <= reach
        return cls.of(pixels, box)

    @classmethod
    def union(cls, masks: Iterable[Mask]) -> Mask:
        masks = [mask for mask in masks if mask]
        if not masks:
            return NO_PIXELS
        box = reduce(Box.joined, (mask.box for mask in masks))
        pixels = np.zeros(box.shape, bool)
        for mask in masks:
            pixels[mask.box.relative_to(box).slices] |= mask.pixels
        return cls.of(pixels, box)

    @cached_property
    def area(self) -> int:
        return int(np.count_nonzero(self.pixels))

    @property
    def points(self) -> np.ndarray:
        """The x, y centre of every pixel."""
        return np.argwhere(self.pixels)[:, ::-1] + (self.box.origin + 0.5)

    @cached_property
    def rim(self) -> np.ndarray:
        """The x, y centre of every pixel on the outer edge."""
        return np.vstack(self.contours())[:, 0] + (self.box.origin + 0.5)

    def contours(self) -> list[np.ndarray]:
        pixels = self.pixels.view(np.uint8)
        return list(cv2.findContours(pixels, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0])

    def filled(self) -> Mask:
        """Without holes."""
        solid = cv2.drawContours(self.pixels.astype(np.uint8), self.contours(), -1, (1,), -1)
        return Mask.of(solid, self.box)

    def tidied_from(self, before: Mask) -> Mask:
        """Without the holes, and the crumbs, that an edit of `before` has made."""
        pieces = self.pieces()
        if len(pieces) > 1:
            pieces = [max(pieces, key=old.shared_area) for old in before.pieces()]
        whole = Mask.union(pieces)
        solid = whole.filled() if whole else whole
        return whole if solid.area == whole.area else solid - (before.filled() - before - whole)

    def within(self, box: Box) -> np.ndarray:
        return box.cut(self.pixels, self.box)

    def clipped(self, box: Box) -> Mask:
        shared = self.box.overlap(box)
        return self if shared == self.box else Mask.of(self.within(shared), shared)

    def contains(self, points: np.ndarray) -> np.ndarray:
        """For each x, y point, whether it lies in one of these pixels."""
        x, y = (np.floor(np.atleast_2d(points)).astype(int) - self.box.origin).T
        found = (x >= 0) & (y >= 0) & (y < self.pixels.shape[0]) & (x < self.pixels.shape[1])
        found[found] = self.pixels[y[found], x[found]]
        return found

    def distance_to(self, point: np.ndarray) -> float:
        if self.contains(point)[0]:
            return 0.0
        return float(np.linalg.norm(self.rim - point, axis=1).min())

    def grown(self, radius: float) -> Mask:
        """All pixels within `radius` of these; a negative radius shrinks the mask."""
        box = self.box.grown(max(radius, 0) + 1)
        inside = self.within(box)
        return Mask.of(depth(~inside) <= radius if radius >= 0 else depth(inside) > -radius, box)

    def pieces(self, least: float = 0) -> list[Mask]:
        """The connected parts of at least some area, largest first."""
        if not self:
            return []
        _, labels, stats, _ = cv2.connectedComponentsWithStats(self.pixels.view(np.uint8))
        pieces = []
        for label in np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] >= least) + 1:
            x, y, width, height = map(int, stats[label, :4])
            pixels = labels[y : y + height, x : x + width] == label
            x, y = x + self.box.x0, y + self.box.y0
            pieces.append(Mask.of(pixels, Box(x, y, x + width, y + height)))
        return sorted(pieces, key=lambda piece: -piece.area)

    def shared_area(self, other: Mask) -> int:
        (x0, y0, x1, y1), theirs = self.box, other.box
        if x1 <= theirs.x0 or theirs.x1 <= x0 or y1 <= theirs.y0 or theirs.y1 <= y0:
            return 0  # nearly every pair, so it must be quick
        shared = self.box.overlap(theirs)
        return int(np.count_nonzero(self.within(shared) & other.within(shared)))

    def iou(self, other: Mask) -> float:
        shared = self.shared_area(other)
        return shared / max(self.area + other.area - shared, 1)

    def __bool__(self) -> bool:
        return self.pixels.size > 0

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Mask)
            and self.box == other.box
            and np.array_equal(self.pixels, other.pixels)
        )

    def __or__(self, other: Mask) -> Mask:
        return Mask.union([self, other])

    def __and__(self, other: Mask) -> Mask:
        return Mask.of(self.pixels & other.within(self.box), self.box)

    def __sub__(self, other: Mask) -> Mask:
        return Mask.of(self.pixels & ~other.within(self.box), self.box)


NO_PIXELS = Mask.of(np.zeros((0, 0), bool))


def depth(inside: np.ndarray) -> np.ndarray:
    """Each true pixel's distance to the nearest false one."""
    rough = cv2.distanceTransform(inside.astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    # OpenCV's last digits vary with where the array lies in memory, and spines would with them.
    return np.sqrt(np.rint(rough * rough))


def signed_depth(inside: np.ndarray) -> np.ndarray:
    """Each pixel's distance from the edge, negative outside. The array's border is no edge."""
    if inside.all() or not inside.any():
        return np.full(inside.shape, 99 if inside.any() else -99, np.float32)
    return np.where(inside, depth(inside) - 0.5, 0.5 - depth(~inside))


def blurred(image: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(image.astype(np.float32), (0, 0), sigma)
