"""From the clues of a filament to a suggested chirality.

docs/chirality.md gives the method; benchmarks/fit_chirality.py gives the rules.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from napari_edgeattnet.filaments.barbs import Barb, BarbStatus
from napari_edgeattnet.filaments.chirality import Chirality
from napari_edgeattnet.filaments.clues import CLUES, Clues, Streak
from napari_edgeattnet.frames import Frame

# A weight for each of CLUES; then Unidentifiable's logit at 100 px, and its slope with log length.
BY_BARBS = np.array([0.63, 1.85, 0.0, 0.57, -0.32, 1.11, -0.97])
BY_THREADS = np.array([0.0, 0.0, 0.56, 0.57, -0.7, 0.18, -1.67])
_OF_THREADS = slice(CLUES.index("edges"), len(CLUES))
FARTHEST_ANGLE = np.radians(70)  # from disk centre; beyond it no class is suggested
_FULL_TRUST = 0.75  # the mu from which evidence fades towards that angle
_LEAD = 2  # over the opposite class, or a long filament would get one on no evidence at all
_CLEAR_SLANT = 0.5  # of the threads' logit


@dataclass(frozen=True)
class Evidence:
    """Scores run from -1 (left) to +1 (right)."""

    right: int  # barbs
    left: int
    threads: float
    streaks: tuple[Streak, ...]  # the plainest of those threads, to show
    handedness: float
    suggestion: Chirality
    confidence: float  # that an annotator would give the suggested class
    withheld: str = ""  # why no chirality is suggested, however strong the evidence

    @property
    def barbs_say(self) -> Chirality:
        return Chirality.of_sign(self.right - self.left)

    @property
    def threads_say(self) -> Chirality:
        return Chirality.of_sign(self.threads * (abs(self.threads) > np.tanh(_CLEAR_SLANT / 2)))

    @property
    def is_divided(self) -> bool:
        return self.barbs_say.sign * self.threads_say.sign < 0


def rule_for(barbs: Sequence[Barb], is_models: bool) -> np.ndarray:
    """The model often leaves barbs out, so their absence from its outline says nothing."""
    has_added = any(barb.status is BarbStatus.ADDED for barb in barbs)
    return BY_THREADS if is_models and not has_added else BY_BARBS


def weigh_evidence(
    clues: Clues, barbs: Sequence[Barb], rule: np.ndarray, frame: Frame | None = None
) -> Evidence:
    """A class is suggested only if it beats Unidentifiable, and something on show bears its way."""
    odds = class_odds(clues, rule)
    counted = [barb.bearing for barb in barbs if barb.status is not BarbStatus.UNCERTAIN]
    shown = [streak.bearing for streak in clues.streaks]
    likelier = Chirality(int(odds[:2].argmax()) + 1)
    can_be_seen = likelier in counted or shown.count(likelier) >= 2
    withheld = "near the limb" if clues.mu < np.cos(FARTHEST_ANGLE) else ""
    if frame and frame.may_be_mirrored:
        withheld = "may be mirrored"
    is_decided = (
        odds[likelier - 1] > max(odds[-1], _LEAD * odds[:2].min()) and can_be_seen and not withheld
    )
    suggestion = likelier if is_decided else Chirality.UNIDENTIFIABLE
    return Evidence(
        right=counted.count(Chirality.RIGHT),
        left=counted.count(Chirality.LEFT),
        threads=float(np.tanh(clues.as_seen[_OF_THREADS] @ BY_THREADS[_OF_THREADS] / 2)),
        streaks=clues.streaks,
        handedness=float(np.tanh(clues.as_seen @ rule[: len(CLUES)] / 3)),
        suggestion=suggestion,
        confidence=float(odds[suggestion - 1]),
        withheld=withheld,
    )


def class_odds(clues: Clues, rule: np.ndarray) -> np.ndarray:
    """The probabilities of Left, Right and Unidentifiable. Annotators seldom class a short one."""
    weights, (undecided, by_length) = rule[: len(CLUES)], rule[len(CLUES) :]
    trust = np.interp(clues.mu, [np.cos(FARTHEST_ANGLE), _FULL_TRUST], [0, 1])
    score = trust * (clues.slants @ weights)
    return softmax([-score, score, undecided + by_length * np.log(clues.length / 100)])
