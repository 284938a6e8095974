"""How well predicted filaments match true ones. docs/figures.md defines each score."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from napari_edgeattnet.filaments import Mask

TITLES = {
    "pq": "PQ",
    "dice": "Dice",
    "miou_pairwise": "Pairwise IoU",
    "miou_multiscale": "Multiscale IoU",
    "found": "Found",
    "matched": "Matched filaments",
    "missed": "Missed filaments",
    "false": "False filaments",
    "records": "Records",
}


@dataclass(frozen=True)
class Tally:
    """One frame's counts, from which scores over any set of frames follow."""

    true: int
    predicted: int
    matches: list[tuple[int, int, float]]  # true index, predicted index, IoU
    found: int
    shared_pixels: int
    all_pixels: int
    pairwise: list[float]
    multiscale: list[float]


def tally(truth: Sequence[Mask], predicted: Sequence[Mask]) -> Tally:
    pairs = [
        (i, j, iou)
        for i, true in enumerate(truth)
        for j, guess in enumerate(predicted)
        if (iou := true.iou(guess))
    ]
    matches: list[tuple[int, int, float]] = []
    # Masks may overlap, so one can pass 0.5 with two others: the best pair goes first.
    for i, j, iou in sorted(pairs, key=lambda pair: -pair[2]):
        if iou > 0.5 and not any(i == match[0] or j == match[1] for match in matches):
            matches.append((i, j, iou))
    all_true, all_predicted = Mask.union(truth), Mask.union(predicted)
    return Tally(
        true=len(truth),
        predicted=len(predicted),
        matches=matches,
        found=len(
            {i for i, j, _ in pairs if truth[i].shared_area(predicted[j]) >= truth[i].area / 4}
        ),
        shared_pixels=all_true.shared_area(all_predicted),
        all_pixels=all_true.area + all_predicted.area,
        pairwise=[iou for _, _, iou in pairs],
        multiscale=[multiscale_iou(truth[i], predicted[j]) for i, j, _ in pairs],
    )


def scores(tallies: Sequence[Tally]) -> dict[str, float]:
    matched = [iou for one in tallies for _, _, iou in one.matches]
    true, predicted = sum(one.true for one in tallies), sum(one.predicted for one in tallies)
    shared, pixels = (
        sum(one.shared_pixels for one in tallies),
        sum(one.all_pixels for one in tallies),
    )
    return {
        "pq": 2 * sum(matched) / (true + predicted) if true + predicted else 1.0,
        "dice": 2 * shared / pixels if pixels else 1.0,
        "miou_pairwise": _mean_over_frames([one.pairwise for one in tallies]),
        "miou_multiscale": _mean_over_frames([one.multiscale for one in tallies]),
        "found": sum(one.found for one in tallies) / true if true else 1.0,
        "matched": len(matched),
        "missed": true - len(matched),
        "false": predicted - len(matched),
        "records": len(tallies),
    }


def _mean_over_frames(values: list[list[float]]) -> float:
    means = [np.mean(frame) for frame in values if frame]
    return float(np.mean(means)) if means else 0.0


def multiscale_iou(truth: Mask, predicted: Mask) -> float:
    """The share of the true contour's grid cells that the predicted contour also visits,
    integrated over cells of 1 to 512 pixels (Ahmadzadeh et al. 2021)."""
    contours = _contour(truth), _contour(predicted)
    ratios = []
    for level in range(10):
        true, guess = (np.unique((contour >> level) @ (1, 1 << 20)) for contour in contours)
        ratios.append((np.isin(true, guess, assume_unique=True).sum() + 1) / (len(true) + 1))
    return float(np.trapezoid(ratios, dx=1 / 9))


def _contour(mask: Mask) -> np.ndarray:
    box = mask.box.grown(1)
    pixels = mask.within(box).astype(np.int8)
    across, down = (ndimage.sobel(pixels, axis, mode="constant") for axis in (1, 0))
    points = np.argwhere(across | down)[:, ::-1] + box.origin
    return points[(points >= 0).all(axis=1)]
