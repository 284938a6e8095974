"""Fit the weights in filaments/evidence.py to the annotators' classes on the 24 training frames."""

import numpy as np
from real_data import frame_of, records
from scipy.optimize import minimize

from napari_edgeattnet.filaments import Filament
from napari_edgeattnet.filaments.evidence import class_odds, gather_clues

cases = []
for record in records(test=False):
    frame = frame_of(record)
    for labelled in record.labels.filaments:
        found = Filament(labelled.outline)  # with the automatic spine
        cases.append(
            (gather_clues(found.mask, found.spine, found.barbs, frame), labelled.chirality)
        )


def surprise(parameters: np.ndarray) -> float:
    odds = [class_odds(clues, parameters[:3], parameters[3])[true - 1] for clues, true in cases]
    return -np.log(np.array(odds) + 1e-9).mean()


*weights, threshold = minimize(surprise, np.ones(4), method="Nelder-Mead").x.round(2).tolist()
print(f"WEIGHTS = {weights}, THRESHOLD = {threshold}, from {len(cases)} filaments")
