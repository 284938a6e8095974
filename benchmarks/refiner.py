"""Suggested barbs and one-stroke traces, by cross-validation."""

from collections import Counter

import numpy as np
from folds import RECORDS, model_without
from hand import lacking
from real_data import frame_named

import napari_edgeattnet as ea
from napari_edgeattnet.evaluation import Pair
from napari_edgeattnet.filaments import curves

random, traces = np.random.default_rng(0), {"all": [], "missed": []}
counts = {title: Counter() for title in ("proposals that match a label", "all proposals")}


def count(title: str, true: list[ea.Barb], held: list[ea.Barb], offers: list[ea.Barb]) -> None:
    missing = lacking(true, held)
    right = len(missing) - len(lacking(missing, offers))
    counts[title].update(
        true=len(true), held=len(true) - len(missing), offers=len(offers), right=right
    )


for name, record in RECORDS.items():
    frame, model = frame_named(name), model_without(name)
    pair = Pair(record, ea.propose(frame, model))
    true = [ea.describe(frame, one.to_mask()).barbs for one in pair.true]
    held = [one.barbs for one in pair.predicted]
    offers = [ea.suggest_barbs(frame, one, model) for one in pair.predicted]
    count("all proposals", *([*barbs for barbs in side] for side in (true, held, offers)))
    for i, j, _ in pair.tally.matches:
        count("proposals that match a label", true[i], held[j], offers[j])
    for one in pair.true:
        iou = ea.trace(frame, curves.shaken(one.spine, 3, random), model).mask.iou(one.mask)
        traces["all"].append(iou)
        if not any(one.mask.shared_area(other.mask) for other in pair.predicted):
            traces["missed"].append(iou)
for title, n in counts.items():
    print(
        f"On {title}: of {n['true']} barbs {n['held'] / n['true']:.1%} are held, and "
        f"{(n['held'] + n['right']) / n['true']:.1%} held or offered; "
        f"{n['right'] / n['offers']:.1%} of {n['offers']} offers are right"
    )
for title, ious in traces.items():
    print(f"One stroke, {title} filaments ({len(ious)}): median IoU {np.median(ious):.3f}")
