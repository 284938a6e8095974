"""The hemispheric rule: dextral filaments prevail in the north, and sinistral ones in the south."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np
from astropy.table import Table
from scipy.stats import binomtest

from napari_edgeattnet.filaments import Chirality, Decider

# These are never pooled. A carried class is in none of them, since it is no fresh opinion.
SOURCES = {
    Decider.CHOSEN: "People's classes",
    Decider.IMPORTED: "People's classes",
    Decider.REVIEWED: "People's classes",
    Decider.ACCEPTED: "Accepted suggestions",
    Decider.MODEL: "The model's classes",
}


class Count(NamedTuple):
    """Of tracks."""

    source: str
    hemisphere: str
    following: int
    opposing: int
    undecided: int

    @property
    def rule(self) -> str:
        return "dextral" if self.hemisphere == "north" else "sinistral"

    @property
    def decided(self) -> int:
        return self.following + self.opposing

    @property
    def undecided_share(self) -> float:
        return self.undecided / (self.undecided + self.decided)

    @property
    def share(self) -> tuple[float, float, float]:
        """Of the decided tracks, those that follow the rule; and Wilson's 95% interval."""
        test = binomtest(self.following, self.decided)
        return test.statistic, *test.proportion_ci(method="wilson")

    def __str__(self) -> str:
        share = (
            "{:.0%} {rule} ({:.0%} to {:.0%})".format(*self.share, rule=self.rule)
            if self.decided
            else "none"
        )
        return (
            f"{self.source}, {self.hemisphere}: {share} of {self.decided} decided tracks; "
            f"{self.undecided_share:.0%} undecided"
        )


def hemispheric_rule(table: Table) -> list[Count]:
    """Each track counts once, with the class that most of its decided sightings have."""
    tracks = defaultdict(list)
    for row in table[~table["latitude"].mask & table["in_scope"]]:
        if source := SOURCES.get(Decider(row["class_by"])):
            sign = Chirality[row["chirality"].upper()].sign
            tracks[source, row["track"]].append((row["latitude"], sign))
    votes: dict[tuple[str, str], Counter[int]] = defaultdict(Counter)
    for (source, _), seen in tracks.items():
        latitude, lean = np.sign(np.sum(seen, axis=0))
        votes[source, "north" if latitude >= 0 else "south"][int(lean * (latitude or 1))] += 1
    return [Count(*key, vote[1], vote[-1], vote[0]) for key, vote in sorted(votes.items())]
