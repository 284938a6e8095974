"""Filaments across frames, for a physicist to approve, reclassify or send back."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Chirality, Decider, Filament
from napari_edgeattnet.project import Project
from napari_edgeattnet.project.records import Saved
from napari_edgeattnet.project.schema import Kind, Verdict
from napari_edgeattnet.project.workflow import digest_of

Key = tuple[str, str]  # a record's frame and author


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
    is_sent_back: bool = False

    def update(self, filament: Filament, saved: Saved) -> Item:
        self.chirality, self.class_by = filament.chirality, filament.class_by
        self.is_approved, self.revision = filament.approved_by is not None, saved.revision
        self.is_sent_back = any(
            one.is_open and one.filament == self.id for one in saved.record.comments
        )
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
    "Class left to the model": lambda item: item.class_by is Decider.MODEL,
    **{one.word: partial(lambda one, item: item.chirality == one, one) for one in Chirality},
}


class Gallery:
    """Its verdicts lie beside the records, so no annotator's own labels are changed."""

    def __init__(self, project: Project, reviewer: str) -> None:
        self.changed_frames: set[str] = set()
        self._project, self._reviewer = project, project.people.spelling(reviewer)
        self._items: dict[str, dict[str, list[Item]]] = {}  # by frame, then by annotator
        self._steps: list[list[tuple[Key, str]]] = []  # the ids of this reviewer's verdicts

    def load(self, frames: Iterable[str]) -> None:
        """Take in the finished records of some frames, or take them in anew."""
        for frame in frames:
            headers = (one for one in self._project.headers(frame) if one.state.is_finished)
            self._items[frame] = {
                saved.record.author: [
                    Item(frame, saved.record.author, one.id, one.outline.area).update(one, saved)
                    for one in saved.reviewed.labels.in_scope
                ]
                for saved in self._project.load_all(headers)
            }

    def shown(self, kind: str, annotator: str | None, order: str) -> list[Item]:
        records = (record for frame in list(self._items.values()) for record in frame.values())
        items = chain.from_iterable(records)
        kept = (one for one in items if FILTERS[kind](one) and annotator in (None, one.annotator))
        return sorted(kept, key=ORDERS[order])  # type: ignore[arg-type]

    def approve(self, items: Sequence[Item], chirality: Chirality | None = None) -> None:
        """One step. A done record is approved with its last filament, unless a rival is."""
        self._step(items, partial(self._approve, chirality))

    def send_back(self, items: Sequence[Item], text: str) -> None:
        """One step. Their records go back to the annotators, with the comment pinned to each."""
        self._step(items, partial(self._send_back, text))

    def _step(
        self, items: Sequence[Item], give: Callable[[Key, Saved, list[Item]], Iterator[str | None]]
    ) -> None:
        """`give` gives verdicts on some items of one record, and yields their ids."""
        step: list[tuple[Key, str]] = []
        by_record = defaultdict(list)
        for item in items:
            by_record[item.frame, item.annotator].append(item)
        try:
            for key, own in by_record.items():
                seen = self._show(key, expected=own[0].revision)
                self.changed_frames.add(key[0])
                for given in filter(None, give(key, seen, own)):
                    step.append((key, given))
                self._show(key)
        finally:
            self._steps += [step] if step else []

    def _approve(
        self, chirality: Chirality | None, key: Key, seen: Saved, items: list[Item]
    ) -> Iterator[str | None]:
        records = self._project.records(key[0])
        filaments = ((seen.record.labels.find(item.id), item) for item in items)
        classes = {digest_of(one): chirality or item.chirality for one, item in filaments if one}
        verdict = Verdict(kind=Kind.CLASSES, reviewer=self._reviewer, classes=classes)
        yield records.give(verdict, seen.header)
        if all(one.approved_by for one in self._show(key).reviewed.labels.in_scope):
            approval = Verdict(kind=Kind.APPROVAL, reviewer=self._reviewer)
            yield records.give(approval, seen.header, unless_approved=True)

    def _send_back(
        self, text: str, key: Key, seen: Saved, items: list[Item]
    ) -> Iterator[str | None]:
        for item in items:
            verdict = Verdict(
                kind=Kind.RETURN, reviewer=self._reviewer, text=text, filament=item.id
            )
            yield self._project.records(key[0]).give(verdict, seen.header)

    def undo(self) -> None:
        """Withdraw this reviewer's own last step, whatever others have done since."""
        if not self._steps:
            raise InputError("There is nothing to undo in the gallery.")
        for key, verdict in reversed(self._steps.pop()):
            self._project.records(key[0]).withdraw(verdict)
            self._show(key)

    def _show(self, key: Key, expected: int | None = None) -> Saved:
        """Bring a record's items up to date. Raises InputError if it is not the one `expected`."""
        frame, author = key
        saved = self._project.load(frame, author)
        for item in self._items[frame].get(author, ()) if saved else ():
            if saved and (filament := saved.reviewed.labels.find(item.id)):
                item.update(filament, saved)
        if saved is None or expected not in (None, saved.revision):
            raise InputError(f"{frame}: its labels have changed since they were shown. Look again.")
        return saved
