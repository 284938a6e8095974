"""Scores beyond overlap: COCO's AP, barbs, spines and chirality."""

import contextlib
import io
from collections.abc import Sequence

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from napari_edgeattnet.evaluation.pairing import Pair
from napari_edgeattnet.filaments import Barb, Decider, Filament, Outline, curves

BARB_TOLERANCE = 8  # pixels between two tips of the same barb


def matches(pairs: Sequence[Pair]) -> list[tuple[Filament, Filament]]:
    return [(pair.true[i], pair.predicted[j]) for pair in pairs for i, j, _ in pair.tally.matches]


def missing_barbs(reference: Sequence[Barb], found: Sequence[Barb]) -> list[Barb]:
    """The reference's barbs with no tip near their own. Each found barb serves once."""
    spare, missing = [np.array(barb.tip) for barb in found], []
    for barb in reference:
        distances = [np.linalg.norm(tip - barb.tip) for tip in spare]
        if distances and min(distances) <= BARB_TOLERANCE:
            spare.pop(int(np.argmin(distances)))
        else:
            missing.append(barb)
    return missing


def barb_recall(pairs: Sequence[Pair]) -> float:
    """Over the barbs of all true outlines, those of missed filaments included."""
    total = missing = 0
    for pair in pairs:
        true, found = (
            [barb for one in side for barb in one.barbs] for side in (pair.true, pair.predicted)
        )
        total, missing = total + len(true), missing + len(missing_barbs(true, found))
    return 1 - missing / total if total else np.nan


def spine_distance(pairs: Sequence[Pair]) -> float:
    """The median over matched filaments, in pixels."""
    distances = [curves.distance_between(a.spine, b.spine) for a, b in matches(pairs)]
    return float(np.median(distances)) if distances else np.nan


def confusion(pairs: Sequence[Pair]) -> np.ndarray:
    """Matched filaments, with a row for each true class and a column for each predicted one."""
    counts = np.zeros((3, 3), int)
    for true, predicted in matches(pairs):
        if true.class_by is not Decider.MODEL:  # nobody looked at that class
            counts[true.chirality - 1, predicted.chirality - 1] += 1
    return counts


def average_precision(pairs: Sequence[Pair]) -> tuple[float, float]:
    """COCO's mask AP over IoU 0.5 to 0.95, and at 0.5, whatever the class."""
    with contextlib.redirect_stdout(io.StringIO()):  # pycocotools prints as it goes
        truth = _as_coco(pairs, [pair.true for pair in pairs])
        evaluation = COCOeval(truth, _as_coco(pairs, [pair.predicted for pair in pairs]), "segm")
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    overall, loose = np.where(evaluation.stats[:2] < 0, np.nan, evaluation.stats[:2])
    return float(overall), float(loose)


def _as_coco(pairs: Sequence[Pair], filaments: list[list[Filament]]) -> COCO:
    placed = [(image, one) for image, frame in enumerate(filaments, 1) for one in frame]
    coco = COCO()
    coco.dataset = {
        "categories": [{"id": 1}],
        "images": [pair.truth.image | {"id": image} for image, pair in enumerate(pairs, 1)],
        "annotations": [
            {
                # COCOeval raises on a polygon of two points, so all are drawn anew from masks.
                **Outline(one.mask, one.outline.frame_shape).geometry,
                **{"id": number, "image_id": image, "category_id": 1, "iscrowd": 0},
                "score": 1 if one.confidence is None else one.confidence,
            }
            for number, (image, one) in enumerate(placed, 1)
        ],
    }
    coco.createIndex()
    return coco
