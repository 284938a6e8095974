"""Fitting the scorer, on the candidates in frames that their network never saw."""

from typing import NamedTuple

import numpy as np
from folds import BOXED, RECORDS, box_iou, boxes_of
from scipy.optimize import minimize
from scipy.special import expit

from napari_edgeattnet.filaments import Mask
from napari_edgeattnet.model.candidates import nested_groups
from napari_edgeattnet.model.card import Scorer
from napari_edgeattnet.model.inference import ModelOutput

LEAST = 0.2  # a candidate raises PQ if it can expect half of PQ
_MATCHED_IOU = 0.66  # of the usual match, which stands for one whose box alone is known
_PENALTY = 3


class Case(NamedTuple):
    traits: dict[str, float]
    worth: float
    weight: float


def cases_in(output: ModelOutput) -> list[Case]:
    """A place with many nested candidates should not count many times over."""
    name = output.stages.frame.name
    groups = list(nested_groups(output.probability, output.stages, output.card.thresholds.gap))
    rivals = [sum(bool(one.mask.shared_area(other.mask)) for other in groups) for one in groups]
    trust = 1 if name in RECORDS else 0.5
    return [
        Case(group.traits, _worth(group.mask, name), trust / np.sqrt(count))
        for group, count in zip(groups, rivals, strict=True)
    ]


def _worth(mask: Mask, name: str) -> float:
    if name in RECORDS:
        iou = max(mask.iou(one.mask) for one in RECORDS[name].labels.filaments)
        return iou * (iou > 0.5)
    best = np.array([max(box_iou(mask.box, box) for box in boxes_of(one)) for one in BOXED[name]])
    return _MATCHED_IOU * np.mean(best >= 0.5)


def fitted_scorer(cases: list[Case]) -> Scorer:
    """Logistic regression."""
    traits = np.array([list(case.traits.values()) for case in cases])
    worth, weight = np.array([case[1:] for case in cases]).T
    penalty = _PENALTY * traits.var(axis=0)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = traits @ weights
        value = weight @ (np.logaddexp(0, odds) - worth * odds) + penalty @ weights**2 / 2
        return value, (weight * (expit(odds) - worth)) @ traits + penalty * weights

    weights = minimize(loss, np.zeros(traits.shape[1]), jac=True).x.round(3)
    return Scorer(weights=dict(zip(cases[0].traits, weights, strict=True)), least=LEAST)
