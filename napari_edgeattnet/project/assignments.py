"""Who has been asked to label which frames.

Each change is a file that is never changed, so leads on machines that sync cannot conflict.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from napari_edgeattnet.coco import State
from napari_edgeattnet.coco.record import person_key
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.project.people import People
from napari_edgeattnet.project.schema import Assignment, Header, number_after


class Assignments:
    def __init__(self, folder: Path, people: People, headers: Callable[[], list[Header]]) -> None:
        self._folder, self._people, self._headers = folder, people, headers

    def by_person(self) -> dict[str, set[str]]:
        """The frames of each person who has any."""
        frames: dict[str, set[str]] = defaultdict(set)
        for change in self._changes():
            for person, names in change.frames.items():
                own = frames[self._people.spelling(person)]
                (own.difference_update if change.is_withdrawal else own.update)(names)
        return {person: names for person, names in sorted(frames.items()) if names}

    def share_out(
        self, frames: Sequence[str], people: Sequence[str], twice: float = 0
    ) -> dict[str, list[str]]:
        """Give each person an equal run of frames, and the share `twice` to a second person too.

        Whoever has been given a frame, or has worked on it, counts; so this only fills the gaps.
        Runs keep each person on one stretch of time. Gives what is new.
        """
        spellings = (self._people.spelling(one) for one in people if one.strip())
        names = list(dict.fromkeys(map(self._people.register, spellings)))
        if len(names) < (2 if twice else 1):
            raise InputError(f"Name at least {'two people' if twice else 'one person'}.")
        if not 0 <= twice <= 1:
            raise InputError("The share of frames for two people must be from 0 to 100%.")
        holders = self._holders()
        new: dict[str, list[str]] = {name: [] for name in names}
        free = [frame for frame in frames if not holders[frame]]
        for place, frame in enumerate(free):
            person = names[place * len(names) // len(free)]
            new[person].append(frame)
            holders[frame].add(person)
        single = [frame for frame in frames if len(holders[frame]) == 1]
        wanted = round(twice * len(frames)) - (len(frames) - len(single))
        for frame in (single[step * len(single) // wanted] for step in range(wanted)):
            others = (name for name in names if name not in holders[frame])
            new[min(others, key=lambda name: len(new[name]))].append(frame)
        return self._add({name: own for name, own in new.items() if own})

    def withdraw(self, frames: Collection[str], people: Sequence[str] = ()) -> dict[str, list[str]]:
        """Take frames back from some people, or from all. Their labels stay. Gives what it took."""
        keys = set(map(person_key, people))
        taken = {
            person: sorted(shared)
            for person, own in self.by_person().items()
            if (shared := own.intersection(frames)) and (not keys or person_key(person) in keys)
        }
        return self._add(taken, is_withdrawal=True)

    def take_in(self, other: Assignments, new_names: dict[str, str]) -> None:
        """Add those of a project that is merged into this one."""
        theirs = other.by_person().items()
        self._add({who: [new_names.get(one, one) for one in sorted(own)] for who, own in theirs})

    def _holders(self) -> dict[str, set[str]]:
        """Imported labels are nobody's work here: they may be given out to be corrected."""
        holders: dict[str, set[str]] = defaultdict(set)
        for person, own in self.by_person().items():
            for frame in own:
                holders[frame].add(person)
        for one in self._headers():
            if not (one.imported or one.is_resolution or one.state is State.SKIPPED):
                holders[one.frame].add(one.annotator)
        return holders

    def _add(
        self, frames: dict[str, list[str]], is_withdrawal: bool = False
    ) -> dict[str, list[str]]:
        if frames:
            number = number_after(one.number for one in self._changes())
            change = Assignment(number=number, frames=frames, is_withdrawal=is_withdrawal)
            change.write(self._folder / f"{change.id}.json")
        return frames

    def _changes(self) -> list[Assignment]:
        # A sync tool may have made a second copy of the folder.
        paths = self._folder.parent.glob(f"{self._folder.name}*/[!.]*.json")
        changes = filter(None, map(Assignment.read, paths))
        return sorted(changes, key=lambda one: (one.number, one.id))
