"""Metrics and reports."""

from napari_edgeattnet.evaluation.metrics import Tally, scores, tally
from napari_edgeattnet.evaluation.pairing import Pair, paired

__all__ = ["Pair", "Tally", "paired", "scores", "tally"]
