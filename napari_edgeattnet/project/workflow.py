"""The rules of review: every state, every move between states, and what verdicts mean.

A record holds only its own annotator's progress, which they can undo. What reviewers say is kept
beside it as verdicts, which no undo reaches. A record's state is worked out from the two.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from napari_edgeattnet.coco import Comment, Record, State
from napari_edgeattnet.coco.record import person_key
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Filament, edits
from napari_edgeattnet.project.schema import Header, Kind, Verdict, number_after


class Move(StrEnum):
    EDIT = "edited"
    FINISH = "finished"
    REOPEN = "reopened"
    SKIP = "skipped"
    APPROVE = "approved"
    SEND_BACK = "sent back"


_PROPOSED, _UNLABELLED, _IN_PROGRESS, _DONE, _APPROVED, _SENT_BACK, _SKIPPED = State
# fmt: off
_TABLE: dict[State, tuple[State | None, ...]] = {
    #              edit          finish  reopen        skip      approve    send back
    _PROPOSED:    (_IN_PROGRESS, _DONE,  None,         _SKIPPED, None,      None),
    _UNLABELLED:  (_IN_PROGRESS, _DONE,  None,         _SKIPPED, None,      None),
    _IN_PROGRESS: (_IN_PROGRESS, _DONE,  None,         _SKIPPED, None,      None),
    _DONE:        (_DONE,        _DONE,  _IN_PROGRESS, _SKIPPED, _APPROVED, _SENT_BACK),
    _APPROVED:    (_DONE,        _DONE,  _IN_PROGRESS, _SKIPPED, _APPROVED, _SENT_BACK),
    _SENT_BACK:   (_SENT_BACK,   _DONE,  None,         _SKIPPED, _APPROVED, _SENT_BACK),
    _SKIPPED:     (_IN_PROGRESS, _DONE,  None,         _SKIPPED, None,      None),
}
# fmt: on
_NEXT = {state: dict(zip(Move, row, strict=True)) for state, row in _TABLE.items()}


def after(state: State, move: Move) -> State:
    """The state that a move leads to. Raises InputError if the table has none."""
    if target := _NEXT[state][move]:
        return target
    raise InputError(f"These labels are {state}, so they cannot be {move}.")


def is_handed_in(state: State) -> bool:
    """Whether a reviewer can give a verdict on a record in this state."""
    return _NEXT[state][Move.APPROVE] is not None


def takes_proposals(state: State) -> bool:
    return state in (State.PROPOSED, State.IN_PROGRESS)


@dataclass(frozen=True)
class Progress:
    """The annotator's own part of a record's state: all that their undo can reach."""

    state: State = State.PROPOSED
    answered: int = 0  # the number of the last verdict that they had seen when they finished
    reasons: tuple[Comment, ...] = ()  # for skipping

    @classmethod
    def within(cls, state: State) -> Progress:
        return cls({_APPROVED: _DONE, _SENT_BACK: _IN_PROGRESS}.get(state, state))

    def moved(self, state: State, move: Move, seen: int, reason: Comment | None) -> Progress:
        """After the annotator's move from `state`, with verdicts up to number `seen` on show."""
        if move is Move.SKIP and not (reason and reason.text.strip()):
            raise InputError("That needs a reason, so nothing was changed.")
        reasons = (*self.reasons, reason) if reason else self.reasons
        if move is Move.FINISH:
            reasons = tuple(replace(one, is_open=False) for one in reasons)
        answered = seen if move is Move.FINISH else self.answered
        return Progress(Progress.within(after(state, move)).state, answered, reasons)


def taken_apart(record: Record, first: int) -> tuple[Progress, list[Verdict]]:
    """The progress and the verdicts behind the state and comments of a record from elsewhere.

    The verdicts are numbered from `first`. An approval is the last of them.
    """
    me, progress = person_key(record.annotator), Progress.within(record.state)
    own = tuple(one for one in record.comments if person_key(one.author) == me)
    others = sorted((one for one in record.comments if one not in own), key=lambda c: c.is_open)
    verdicts = [
        Verdict(kind=Kind.RETURN, reviewer=one.author, text=one.text, filament=one.filament)
        for one in others
    ]
    if record.state is State.APPROVED:
        reviewers = (one.approved_by for one in record.labels.filaments if one.approved_by)
        verdicts.append(Verdict(kind=Kind.APPROVAL, reviewer=next(reviewers, record.annotator)))
    closed = len(others) if record.state.is_finished else sum(not one.is_open for one in others)
    numbered = [one.model_copy(update={"number": n}) for n, one in enumerate(verdicts, first)]
    return Progress(progress.state, closed and first + closed - 1, own), numbered


class Verdicts:
    """All that reviewers have said about one frame's records, in order."""

    def __init__(self, verdicts: Iterable[Verdict]) -> None:
        unique = {one.id: one for one in verdicts}  # a sync tool may have copied a file
        self.all = sorted(unique.values(), key=lambda one: (one.number, one.id))

    @property
    def latest(self) -> int:
        return self.all[-1].number if self.all else 0

    def next_number(self) -> int:
        return number_after([self.latest])

    def _about(self, header: Header, *kinds: Kind) -> list[Verdict]:
        return [one for one in self.all if one.kind in kinds and one.is_about(header)]

    def approval(self, header: Header) -> Verdict | None:
        """Only the frame's latest approval counts, and only for the revision that it saw."""
        latest = next((one for one in reversed(self.all) if one.kind is Kind.APPROVAL), None)
        last_word = self._about(header, Kind.APPROVAL, Kind.RETURN)[-1:]
        is_valid = latest and [latest] == last_word and latest.is_about_revision(header)
        return latest if is_valid else None

    def open_returns(self, header: Header) -> list[Verdict]:
        """The times that a record was sent back, and neither finished nor approved since."""
        returns: list[Verdict] = []
        for one in self._about(header, Kind.APPROVAL, Kind.RETURN):
            returns = [*returns, one] if one.kind is Kind.RETURN else []
        return [
            one for one in returns if one.number > header.answered or one.is_about_revision(header)
        ]

    def state(self, header: Header) -> State:
        if self.approval(header):
            return State.APPROVED
        is_sent_back = header.state is not State.SKIPPED and self.open_returns(header)
        return State.SENT_BACK if is_sent_back else header.state

    def comments(self, header: Header) -> tuple[Comment, ...]:
        still_open = self.open_returns(header)
        return tuple(
            Comment(one.reviewer, one.text, one.filament, is_open=one in still_open)
            for one in self._about(header, Kind.RETURN)
        )

    def reclassings(self, record: Record, header: Header) -> Iterator[Comment]:
        """For the annotator: where a reviewer's class is exported in the place of theirs."""
        verdicts = self._about(header, Kind.CLASSES)
        for own in record.labels.filaments if verdicts else ():
            reviewed = _reviewed(own, verdicts)
            if reviewed.approved_by and reviewed.chirality != own.chirality:
                yield Comment(reviewed.approved_by, f"made it {reviewed.chirality.word}", own.id)

    def applied_to(self, record: Record, header: Header) -> Record:
        """The record as it is exported: with reviewers' classes, and who approved what."""
        filaments: Sequence[Filament] = record.labels.filaments
        if verdicts := self._about(header, Kind.CLASSES):
            filaments = [_reviewed(one, verdicts) for one in filaments]
        if approval := self.approval(header):
            filaments = [
                one.updated(approved_by=one.approved_by or approval.reviewer) for one in filaments
            ]
        return replace(record, labels=replace(record.labels, filaments=tuple(filaments)))


def _reviewed(filament: Filament, verdicts: list[Verdict]) -> Filament:
    seen = digest_of(filament)
    last = next((one for one in reversed(verdicts) if seen in one.classes), None)
    return edits.approve(filament, last.reviewer, last.classes[seen]) if last else filament


def digest_of(filament: Filament) -> str:
    """Stands for a filament as a reviewer saw it. A new outline or class ends their verdict."""
    outline = filament.outline.geometry["segmentation"]
    chosen = filament.class_by.has_vote and filament.chirality  # a suggestion may be renewed
    text = json.dumps([filament.id, chosen, [list(map(float, one)) for one in outline]])
    return hashlib.sha256(text.encode()).hexdigest()[:16]
