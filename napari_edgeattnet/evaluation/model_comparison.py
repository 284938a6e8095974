"""Whether a new model has earned the place of an old one."""

from collections.abc import Hashable, Sequence
from enum import StrEnum

import numpy as np
from pydantic import BaseModel
from scipy.special import stdtrit

from napari_edgeattnet.evaluation.metrics import Tally, scores

FEWEST_DATES = 3
_USELESS_DICE = 0.3  # a plain threshold does better


class Recommendation(StrEnum):
    SWITCH = "switch"
    KEEP = "keep"
    UNSURE = "unsure"


class Change(BaseModel):
    old: float
    new: float
    margin: float | None  # half of the 90% interval of new - old

    @property
    def gain(self) -> float:
        return self.new - self.old

    def __str__(self) -> str:
        margin = "" if self.margin is None else f" ± {self.margin:.3f}"
        return f"{self.old:.3f} → {self.new:.3f} ({self.gain:+.3f}{margin})"


class ModelComparison(BaseModel):
    changes: dict[str, Change]
    dates: int
    verdict: Recommendation
    advice: str


def compare(
    old: Sequence[Tally], new: Sequence[Tally], dates: Sequence[Hashable]
) -> ModelComparison:
    """Two models' tallies on the same records. Records of one date are not independent."""
    distinct = set(dates)

    def gain_without(date: Hashable, key: str) -> float:
        before, after = (
            scores([one for one, day in zip(side, dates, strict=True) if day != date])
            for side in (old, new)
        )
        return after[key] - before[key]

    changes, count = {}, len(distinct)
    for key in ("pq", "dice"):
        margin = None
        if count >= FEWEST_DATES:  # a jackknife, with Student's t for the few dates there are
            spread = np.std([gain_without(date, key) for date in distinct]) * np.sqrt(count - 1)
            margin = float(stdtrit(count - 1, 0.95) * spread)
        changes[key] = Change(old=scores(old)[key], new=scores(new)[key], margin=margin)
    verdict, advice = _recommendation(changes, count)
    return ModelComparison(changes=changes, dates=count, verdict=verdict, advice=advice)


def _recommendation(changes: dict[str, Change], dates: int) -> tuple[Recommendation, str]:
    if changes["dice"].new < _USELESS_DICE:
        return Recommendation.KEEP, (
            "Keep the old model: the new one hardly matches the held-back labels. "
            "Check that the labels belong to these frames."
        )
    if dates < FEWEST_DATES:
        return Recommendation.UNSURE, (
            f"Too few frames to tell: it takes held-back frames of {FEWEST_DATES} dates, "
            f"and there are {dates}. Finish about ten frames of different dates."
        )
    if any(change.gain < -(change.margin or 0) for change in changes.values()):
        return Recommendation.KEEP, "Keep the old model: the new one is worse."
    gains = changes.values()
    if any(one.gain > (one.margin or 0) for one in gains) and all(one.gain >= 0 for one in gains):
        return (
            Recommendation.SWITCH,
            "Switch: the new model is better by more than the uncertainty.",
        )
    return Recommendation.KEEP, "Keep the old model: the new one is not clearly better."
