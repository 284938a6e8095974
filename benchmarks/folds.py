"""Three folds of the labelled and the boxed frames, split by date.

$EDGEATTNET_FOLDS names a folder with fold-0.safetensors to fold-2.safetensors, each of which
never saw its fold. resources/train_default.py writes them.
"""

import itertools
import json
import os
import sys
from collections import defaultdict
from datetime import date
from pathlib import Path

import numpy as np
from real_data import DATA, LABELS

from napari_edgeattnet.coco import read_records
from napari_edgeattnet.filaments import Box
from napari_edgeattnet.model.library import read_card

FOLDS = range(3)
RECORDS = {record.frame: record for record in read_records(LABELS)}


def _boxed() -> dict[str, list[list[dict]]]:
    """For each boxed frame, each of its annotators' boxes."""
    records, frames = defaultdict(list), defaultdict(list)
    for box in json.loads((DATA / "boxes.json").read_text()):
        records[box["image_id"]].append(box)
    for image_id, boxes in records.items():
        frames[image_id.partition("-")[2]].append(boxes)
    return dict(frames)


def _folds() -> dict[str, int]:
    """Runs of days show the same filaments, so they stay whole. They are dealt out in turn."""
    names = sorted({*RECORDS, *BOXED})
    runs = [names[:1]]
    for before, name in itertools.pairwise(names):
        if (date.fromisoformat(name[:8]) - date.fromisoformat(before[:8])).days > 3:
            runs.append([])
        runs[-1].append(name)
    outlined = [run for run in runs if RECORDS.keys() & run]
    return {
        name: index % len(FOLDS)
        for kind in (outlined, [run for run in runs if run not in outlined])
        for index, run in enumerate(kind)
        for name in run
    }


BOXED = _boxed()
FOLD_OF = _folds()


def model_without(frame: str) -> Path:
    """The model that may be scored on a frame."""
    if "EDGEATTNET_FOLDS" not in os.environ:
        sys.exit("This needs the folds' models: set EDGEATTNET_FOLDS (see docs/figures.md).")
    path = Path(os.environ["EDGEATTNET_FOLDS"], f"fold-{FOLD_OF[frame]}.safetensors")
    if frame in read_card(path).training_frames:
        sys.exit(f"{path} learned from {frame}, so it cannot be scored on it.")
    return path


def boxes_of(annotations: list[dict]) -> list[Box]:
    return [Box(x, y, x + w, y + h) for x, y, w, h in (one["bbox"] for one in annotations)]


def box_iou(first: Box, second: Box) -> float:
    shared = np.prod(first.overlap(second).shape)
    return shared / (np.prod(first.shape) + np.prod(second.shape) - shared)
