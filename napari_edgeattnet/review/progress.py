"""Who has done what, for the lead of a team."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from napari_edgeattnet.coco import State
from napari_edgeattnet.project import Project

COLUMNS = {
    "Not begun": State.PROPOSED,
    "Begun": State.IN_PROGRESS,
    "Sent back": State.SENT_BACK,
    "Done": State.DONE,
    "Approved": State.APPROVED,
    "Skipped": State.SKIPPED,
}


@dataclass(frozen=True)
class Workload:
    """One person's frames: those assigned to them, and any others that they have labels of."""

    person: str
    assigned: frozenset[str]
    states: dict[str, State]  # by frame

    @property
    def counts(self) -> dict[str, int]:
        """Under "Assigned", and under each of `COLUMNS`."""
        counts = Counter(self.states.values())
        by_state = {title: counts[state] for title, state in COLUMNS.items()}
        return {"Assigned": len(self.assigned), **by_state}


def workloads(project: Project) -> list[Workload]:
    """By name. Reviewers' resolutions are nobody's labelling, and are left out."""
    assigned = project.assignments.by_person()
    states: dict[str, dict[str, State]] = defaultdict(dict)
    for person, frames in assigned.items():
        states[person] = dict.fromkeys(frames, State.PROPOSED)
    for header in project.headers():
        if not header.is_resolution and header.state not in (State.PROPOSED, State.UNLABELLED):
            states[header.annotator][header.frame] = header.state
    return [
        Workload(person, frozenset(assigned.get(person, ())), states[person])
        for person in sorted(states, key=str.casefold)
    ]


def shared_out(given: dict[str, list[str]], verb: str) -> str:
    """What was assigned or taken back, in a line."""
    shares = ", ".join(f"{person} {len(frames)}" for person, frames in given.items())
    return f"Frames {verb}: {shares}." if given else "Nothing changed."
