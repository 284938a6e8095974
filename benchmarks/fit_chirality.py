"""Fit the rules in filaments/evidence.py to the annotators' classes on the 24 training frames."""

import numpy as np
from real_data import MODEL, frame_of, records
from scipy.optimize import minimize

import napari_edgeattnet as ea
from napari_edgeattnet.evaluation import Pair
from napari_edgeattnet.evaluation.anatomy import matches
from napari_edgeattnet.filaments.evidence import Clues, class_odds, gather_clues, goes_by_threads

cases: dict[str, list[tuple[Clues, ea.Chirality]]] = {"BY_BARBS": [], "BY_THREADS": []}
for record in records(test=False):
    frame = frame_of(record)
    redrawn = [(true, ea.Filament(true.outline)) for true in record.labels.filaments]
    for true, found in redrawn + matches([Pair(record, ea.propose(frame, MODEL))]):
        by_threads = goes_by_threads(found.barbs, found.model is not None, frame.disk.scale)
        clues = gather_clues(found.mask, found.spine, found.barbs, frame)
        cases["BY_THREADS" if by_threads else "BY_BARBS"].append((clues, true.chirality))


def surprise(rule: np.ndarray, name: str) -> float:
    return -np.mean(
        [np.log(class_odds(clues, rule)[true - 1] + 1e-9) for clues, true in cases[name]]
    )


for name in cases:
    fit = minimize(surprise, np.ones(4), (name,), bounds=[(0, None)] * 4)
    print(f"{name} = {fit.x.round(2).tolist()}, from {len(cases[name])} outlines")
