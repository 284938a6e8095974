"""From an outline, its barbs and the threads in the image to a suggested chirality.

docs/chirality.md gives the method; benchmarks/fit_chirality.py gives the weights.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import expit

from napari_edgeattnet.filaments import curves
from napari_edgeattnet.filaments.barbs import Barb, BarbStatus
from napari_edgeattnet.filaments.chirality import Chirality, slant
from napari_edgeattnet.filaments.mask import Mask, depth
from napari_edgeattnet.frames import Disk, Frame

# The weights of the outline, the threads and the barbs, and the threshold for deciding.
BY_BARBS = np.array([0.95, 0.57, 2.26, 1.32])
BY_THREADS = np.array([0, 1.7, 0, 0.89])
_PLAIN_BARB = 10  # GONG pixels long
FARTHEST_ANGLE = np.radians(70)  # from disk centre; beyond it no class is suggested
_FULL_TRUST = 0.75  # the mu from which evidence fades towards that angle


@dataclass(frozen=True)
class Evidence:
    """Scores run from -1 (left) to +1 (right)."""

    right: int  # barbs
    left: int
    threads: float
    handedness: float
    suggestion: Chirality
    confidence: float  # that an annotator would give the suggested class
    withheld: str = ""  # why no chirality is suggested, however strong the evidence

    @property
    def barbs_say(self) -> Chirality:
        return Chirality.of_sign(self.right - self.left)

    @property
    def threads_say(self) -> Chirality:
        return Chirality.of_sign(self.threads * (abs(self.threads) > 0.04))

    @property
    def is_divided(self) -> bool:
        return self.barbs_say.sign * self.threads_say.sign < 0


@dataclass(frozen=True)
class Clues:
    """The slant of the outline, the threads and the barbs, each scaled by how much there is."""

    as_seen: np.ndarray
    from_above: np.ndarray  # with foreshortening undone
    threads: float
    mu: float


def goes_by_threads(barbs: Sequence[Barb], is_models: bool, scale: float) -> bool:
    """The model often leaves barbs out, so their absence from its outline says nothing."""
    plain = sum(curves.length(barb.line) >= _PLAIN_BARB * scale for barb in barbs)
    return is_models and plain < 2 and all(barb.status is not BarbStatus.ADDED for barb in barbs)


def weigh_evidence(
    mask: Mask,
    spine: np.ndarray,
    barbs: Sequence[Barb],
    frame: Frame | None = None,
    is_models: bool = False,
) -> Evidence:
    """Without a frame, the outline is all the evidence."""
    clues = gather_clues(mask, spine, barbs, frame)
    rule = BY_THREADS if frame and goes_by_threads(barbs, is_models, frame.disk.scale) else BY_BARBS
    odds = class_odds(clues, rule)
    withheld = "near the limb" if clues.mu < np.cos(FARTHEST_ANGLE) else ""
    if frame and frame.may_be_mirrored:
        withheld = "may be mirrored"
    suggestion = Chirality.UNIDENTIFIABLE if withheld else Chirality(int(odds.argmax()) + 1)
    counted = [barb.bearing for barb in barbs if barb.status is not BarbStatus.UNCERTAIN]
    return Evidence(
        right=counted.count(Chirality.RIGHT),
        left=counted.count(Chirality.LEFT),
        threads=clues.threads,
        handedness=float(np.tanh(clues.as_seen @ rule[:3] / 4)),
        suggestion=suggestion,
        confidence=float(odds[suggestion - 1]),
        withheld=withheld,
    )


def class_odds(clues: Clues, rule: np.ndarray) -> np.ndarray:
    """The probabilities of Left, Right and Unidentifiable: an ordered logit."""
    # Foreshortening fakes a slant, and undoing it overshoots as filaments stand above the
    # surface. So only as much counts as holds both ways.
    weights, threshold = rule[:3], rule[3]
    agreed = np.median([clues.as_seen, clues.from_above, np.zeros(3)], axis=0)
    score = agreed @ weights * np.interp(clues.mu, [np.cos(FARTHEST_ANGLE), _FULL_TRUST], [0, 1])
    left, right = expit(-score - threshold), expit(score - threshold)
    return np.array([left, right, 1 - left - right])


def gather_clues(
    mask: Mask, spine: np.ndarray, barbs: Sequence[Barb], frame: Frame | None
) -> Clues:
    scale = frame.disk.scale if frame else 1.0
    box = mask.box.grown(16 * scale)
    inside = mask.within(box)
    line = curves.smoothed(curves.resampled(spine, 3 * scale), 2)
    along = curves.tangents(line)
    trusted = np.ones(box.shape, bool)
    for barb in barbs:
        if barb.status is BarbStatus.UNCERTAIN:
            trusted &= ~barb.zone.within(box)
    mu, stretch = _deprojection(frame.disk, line.mean(axis=0)) if frame else (1.0, np.eye(2))

    def mean_slant(points: np.ndarray, directions: np.ndarray) -> np.ndarray:
        """As seen, and from above. Longer directions count for more."""
        if not len(points):
            return np.zeros(2)
        beside = along[curves.nearest(line, points)[1]]
        views = (np.eye(2), stretch)
        slants = [slant(beside @ view, directions @ view) for view in views]
        sizes = [np.hypot(*(directions @ view).T) for view in views]
        return np.array([a @ b / max(b.sum(), 1e-9) for a, b in zip(slants, sizes, strict=True)])

    def slant_of_edges(image: np.ndarray, sigma: float, where: np.ndarray) -> np.ndarray:
        smooth = cv2.GaussianBlur(image.astype(np.float32), (0, 0), sigma * scale)
        y, x = np.nonzero(where & trusted)
        edges = np.column_stack(
            [smooth[y + 1, x] - smooth[y - 1, x], smooth[y, x - 1] - smooth[y, x + 1]]
        )
        return mean_slant(np.column_stack([x, y]) + (box.origin + 0.5), edges)

    outside_by, inside_by = depth(~inside), depth(inside)
    outline = slant_of_edges(inside, 0.8, outside_by + inside_by <= max(1, 2 * scale))
    threads = np.zeros(2)
    if frame:
        near = (outside_by <= 8 * scale) & (inside_by <= 3 * scale)
        near &= frame.disk.distances(box.shape, box.origin) < frame.disk.radius - 6 * scale
        threads = slant_of_edges(box.cut(frame.image), 0.8, near)
    lines = np.array([barb.line for barb in barbs if barb.status is not BarbStatus.UNCERTAIN])
    pointing = np.zeros(2)
    if len(lines):
        directions = curves.unit(lines[:, 1] - lines[:, 0])
        pointing = mean_slant(lines[:, 0], directions) * np.sqrt(len(lines))
    extent = np.sqrt(min(3 * len(line), 400))
    sign = -1 if frame and frame.is_mirrored else 1
    as_seen, from_above = sign * np.array([outline * extent, threads * extent, pointing]).T
    return Clues(as_seen, from_above, sign * float(threads[0]), mu)


def _deprojection(disk: Disk, point: np.ndarray) -> tuple[float, np.ndarray]:
    """Mu at a point, and the matrix that stretches its surroundings back to their true shape."""
    mu = disk.mu(point)
    outwards = curves.unit(point - (disk.x, disk.y))
    return mu, np.eye(2) + (1 / mu - 1) * np.outer(outwards, outwards)
