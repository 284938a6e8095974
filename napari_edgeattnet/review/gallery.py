"""Filaments across frames, for a physicist to approve or reclassify."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from napari_edgeattnet.coco import Record
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Chirality, Decider, Filament, Labels, State, edits
from napari_edgeattnet.project.folder import Project, Saved

Key = tuple[str, str]  # a record's frame and annotator


@dataclass(eq=False)
class Item:
    """What sorting and filtering need, without the outline."""

    frame: str
    annotator: str
    id: str
    area: float
    revision: int = 0
    chirality: Chirality = Chirality.UNIDENTIFIABLE
    class_by: Decider = Decider.IMPORTED
    is_approved: bool = False

    def update(self, filament: Filament, revision: int) -> Item:
        self.chirality, self.class_by = filament.chirality, filament.class_by
        self.is_approved, self.revision = filament.approved_by is not None, revision
        return self


ORDERS: dict[str, Callable[[Item], object]] = {
    "By time": lambda item: item.frame,
    "Largest first": lambda item: -item.area,
    "Smallest first": lambda item: item.area,
    "By class": lambda item: item.chirality,
    "By annotator": lambda item: item.annotator,
}
FILTERS: dict[str, Callable[[Item], bool]] = {
    "All filaments": lambda item: True,
    "Not yet approved": lambda item: not item.is_approved,
    "Approved": lambda item: item.is_approved,
    "Class taken as suggested": lambda item: item.class_by in (Decider.ACCEPTED, Decider.CARRIED),
    **{one.word: partial(lambda one, item: item.chirality == one, one) for one in Chirality},
}


class Gallery:
    def __init__(self, project: Project, reviewer: str) -> None:
        self.changed_frames: set[str] = set()
        self._project, self._reviewer = project, reviewer
        self._items: dict[str, dict[str, list[Item]]] = {}  # by frame, then by annotator
        self._undo: list[dict[Key, Labels]] = []

    def load(self, frames: Iterable[str]) -> None:
        """Take in the finished records of some frames, or take them in anew."""
        for frame in frames:
            for annotator in self._items.get(frame, ()):
                self._forget_steps((frame, annotator))
            headers = (one for one in self._project.headers(frame) if one.state.is_finished)
            self._items[frame] = {
                record.annotator: [
                    Item(frame, record.annotator, one.id, one.outline.area).update(one, revision)
                    for one in record.labels.in_scope
                ]
                for record, revision in self._project.load_all(headers)
            }

    def shown(self, kind: str, annotator: str | None, order: str) -> list[Item]:
        records = (record for frame in list(self._items.values()) for record in frame.values())
        items = chain.from_iterable(records)
        kept = (one for one in items if FILTERS[kind](one) and annotator in (None, one.annotator))
        return sorted(kept, key=ORDERS[order])  # type: ignore[arg-type]

    def approve(self, items: Sequence[Item], chirality: Chirality | None = None) -> None:
        """One undo step. A done record is approved with its last filament, unless a rival is."""
        step: dict[Key, Labels] = {}
        try:
            for key in dict.fromkeys((item.frame, item.annotator) for item in items):
                ids = {item.id for item in items if (item.frame, item.annotator) == key}
                old = self._as_shown(key)
                self._amend(old, self._judged(old.record, ids, chirality))
                step[key] = old.record.labels
        finally:
            self._undo += [step] if step else []

    def _judged(self, record: Record, ids: set[str], chirality: Chirality | None) -> Labels:
        filaments = (
            edits.approve(one, self._reviewer, chirality) if one.id in ids else one
            for one in record.labels.filaments
        )
        labels = replace(record.labels, filaments=tuple(filaments))
        is_complete = labels.state is State.DONE and all(one.approved_by for one in labels.in_scope)
        if is_complete and all(
            one.state is not State.APPROVED for one in self._project.headers(record.frame)
        ):
            return replace(labels, state=State.APPROVED)
        return labels

    def undo(self) -> None:
        if not self._undo:
            raise InputError("There is nothing to undo in the gallery.")
        for key, labels in self._undo.pop().items():
            self._amend(self._as_shown(key), labels)

    def _as_shown(self, key: Key) -> Saved:
        """A record, provided that it is still as shown here."""
        frame, annotator = key
        old = self._project.load(frame, annotator)
        if old is None or old.revision != self._items[frame][annotator][0].revision:
            self._forget_steps(key)
            if old:
                self._show(old)
            raise InputError(f"{frame}: its labels have changed since they were shown. Look again.")
        return old

    def _amend(self, old: Saved, labels: Labels) -> None:
        self._show(self._project.amend(old, labels))
        self.changed_frames.add(old.record.frame)

    def _forget_steps(self, key: Key) -> None:
        """Undoing them would take back what somebody has done to that record since."""
        self._undo = [step for step in self._undo if key not in step]

    def _show(self, saved: Saved) -> None:
        for item in self._items[saved.record.frame][saved.record.annotator]:
            item.revision = saved.revision
            if filament := saved.record.labels.find(item.id):
                item.update(filament, saved.revision)
