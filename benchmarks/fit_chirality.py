"""Fit the rules of filaments/evidence.py to the annotators' classes, and score them.

Each fold is scored with a rule that was fitted on the other two. See held_out.py for the models.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from folds import FOLD_OF, FOLDS
from held_out import IS_FIRST_RELEASE, each_frame, matched
from scipy.optimize import minimize

import napari_edgeattnet as ea
from napari_edgeattnet.filaments import evidence
lazy from napari_edgeattnet.filaments.clues import gather_clues

SHRINKING = 0.3  # a weak prior, since some clues say nearly the same
# Left free, the threads' rule would discount under half of a smear over the whole frame.
MOST_GRAIN = {"BY_THREADS": -0.7, "BY_BARBS": 0}
BINS = (0, 0.5, 0.6, 0.7, 0.85, 1)


class Case(NamedTuple):
    fold: int
    true: ea.Chirality
    filament: ea.Filament
    clues: object


def fitted(cases: list[Case], most_grain: float) -> np.ndarray:
    def surprise(rule: np.ndarray) -> float:
        odds = [evidence.class_odds(case.clues, rule)[case.true - 1] for case in cases]
        return -np.log(odds).sum() + SHRINKING * rule @ rule

    # Only the frame's grain counts against its own slant.
    bounds = [(0, None)] * 4 + [(None, most_grain)] + [(None, None)] * 2
    return minimize(surprise, np.zeros(7), bounds=bounds).x


def score(title: str, cases: list[Case]) -> None:
    if IS_FIRST_RELEASE:
        found = [case.filament.evidence for case in cases]
    else:
        fit = partial(fitted, most_grain=MOST_GRAIN[title])
        print(f"{title} = {fit(cases).round(2).tolist()}")
        rules = {fold: fit([case for case in cases if case.fold != fold]) for fold in FOLDS}
        found = [
            evidence.weigh_evidence(case.clues, case.filament.barbs, rules[case.fold])
            for case in cases
        ]
    true = np.array([case.true for case in cases])
    given, sure = np.array([(one.suggestion, one.confidence) for one in found]).T
    right, decided = true == given, given != ea.Chirality.UNIDENTIFIABLE
    both = decided & (true != ea.Chirality.UNIDENTIFIABLE)
    print(
        f"  Of {len(cases)}: {right.mean():.1%} of three; {right[both].mean():.1%} of the "
        f"{both.sum()} where both decide; {right[decided].mean():.0%} of the {decided.sum()} "
        f"suggested Left or Right, of which {np.mean(~both[decided]):.0%} were Unidentifiable"
    )
    for chosen in (np.digitize(sure, BINS, right=True) == place for place in range(1, len(BINS))):
        if chosen.any():
            shown, found_right = sure[chosen].mean(), right[chosen].mean()
            print(f"  {chosen.sum():4} shown at {shown:.0%}: {found_right:.0%} right")


def main() -> None:
    cases: dict[str, list[Case]] = {"BY_THREADS": [], "BY_BARBS": []}
    for record, editor, _ in each_frame():
        frame = editor.frame
        human = [(true, ea.describe(frame, true.to_mask())) for true in record.labels.filaments]
        for title, pairs in (("BY_THREADS", matched(record, editor)), ("BY_BARBS", human)):
            for true, one in pairs:
                clues = IS_FIRST_RELEASE or gather_clues(one.mask, one.spine, one.barbs, frame)
                cases[title].append(Case(FOLD_OF[record.frame], true.chirality, one, clues))
    print("BY_THREADS is for the proposals that match a label, and BY_BARBS for human outlines.")
    for title, found in cases.items():
        score(title, found)


if __name__ == "__main__":
    main()
