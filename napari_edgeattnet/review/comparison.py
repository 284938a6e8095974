"""A reviewer's work on one frame: compare the annotators, then approve or send back."""

from dataclasses import replace
from itertools import groupby

from napari_edgeattnet.editing.editor import Editor
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.evaluation.agreement import Agreement, Place, agreement, independent, places
from napari_edgeattnet.filaments import Comment, Filament, Labels, State, edits
from napari_edgeattnet.filaments.filament import new_id
from napari_edgeattnet.project.folder import Project, StaleError


class Comparison:
    """The reviewer's own labels start as the consensus, unsaved until changed or approved."""

    def __init__(self, project: Project, editor: Editor) -> None:
        self._project, self._editor = project, editor
        self.chosen: str | None = None  # whose record a verdict is about, if the reviewer said
        self._load()

    def _load(self) -> None:
        frame, me = self._editor.frame, self._editor.annotator
        handed_in = (State.DONE, State.APPROVED, State.SENT_BACK)
        headers = (one for one in self._project.headers(frame.name) if one.state in handed_in)
        everyone = list(self._project.load_all(headers))
        for saved in everyone:
            saved.record.check_fits(frame)
        self.saved = {one.record.annotator: one for one in everyone if one.record.annotator != me}
        sides = {
            one.record.annotator: one.record.labels.described(frame).in_scope
            for one in everyone
            if not one.record.labels.resolves
        }
        self.sides = sides if self.saved else {}
        self.places = places(self.sides)
        self.disagreements = [place for place in self.places if place.disagreement]
        self.agreement = agreement([independent(one.record for one in everyone)])
        self.place: Place | None = None
        if self.sides and not self._editor.revision:
            self._editor.show_draft(self._consensus())

    def _consensus(self) -> Labels:
        contrast = self._editor.stages.contrast
        agreed = Labels(
            tuple(_own(one) for place in self.places for one in place.consensus(contrast))
        )
        for saved in self.saved.values():
            for one in saved.record.labels.filaments:
                if not one.in_scope and not agreed.covers(one):
                    agreed = agreed.adding(_own(one))
        return replace(agreed, resolves=tuple(self.sides))

    @property
    def subject(self) -> str:
        """Whose record Approve is about: the one chosen, the only one, or the reviewer's own."""
        is_only_one = len(self.saved) == 1 and not self._editor.revision
        return self.chosen or (next(iter(self.saved)) if is_only_one else self._editor.annotator)

    def step(self, by: int) -> Place:
        """Go round the disagreements."""
        if not self.disagreements:
            raise InputError("There is no disagreement on this frame.")
        start = self.disagreements.index(self.place) + by if self.place else min(by, 0)
        return self.go_to(self.disagreements[start % len(self.disagreements)])

    def go_to(self, place: Place) -> Place:
        self.place = place
        self._editor.select(next(iter(self._own_at(place)), None))
        self._editor.changed.emit()
        return place

    def pick(self, number: int | None) -> str:
        """Take one annotator's version of the current place, or with None the consensus."""
        place, names = self._current_place(), list(self.sides)
        if number is not None and number >= len(names):
            raise InputError("This frame does not have that many annotators.")
        whose = "the consensus" if number is None else f"{names[number]}'s version"
        contrast = self._editor.stages.contrast
        version = place.consensus(contrast) if number is None else place.versions[names[number]]
        labels, new = self._editor.labels, [_own(one) for one in version]
        for old in self._own_at(place):
            labels = labels.replacing(old)
        self.chosen = None
        self._editor.commit("pick", replace(labels.adding(*new), resolves=tuple(names)), *new[:1])
        return f"Took {whose}."

    def approve(self) -> str:
        editor, subject = self._editor, self.subject
        if subject == editor.annotator:
            if not self.saved and not editor.labels.state.is_finished:
                raise InputError("Nobody has finished this frame, so there is nothing to approve.")
            done = edits.mark_done(editor.labels)
            editor.commit("approve", _approved(done, editor.annotator), is_verdict=True)
        else:
            self._amend(
                subject,
                _approved(edits.mark_done(self.saved[subject].record.labels), editor.annotator),
            )
        _withdraw_other_approvals(self._project, editor.frame.name, subject)
        self._reload()
        return f"Approved {'these' if subject == editor.annotator else subject + '’s'} labels."

    @property
    def addressee(self) -> str:
        """Whose record Send back is about."""
        others = list(self.saved)
        if self.chosen in others or len(others) == 1:
            return self.chosen if self.chosen in others else others[0]
        raise InputError(
            "Click the annotator to send it back to."
            if others
            else "Nobody else has finished this frame."
        )

    def send_back(self, text: str) -> str:
        """The comment is pinned to the annotator's filament at the selected place."""
        name, selected = self.addressee, self._editor.selected
        labels = self.saved[name].record.labels
        here = (
            [selected]
            if selected
            else [one for v in (self.place.versions.values() if self.place else ()) for one in v]
        )
        pinned = next(filter(None, map(labels.nearest_to, here)), None)
        if here and not pinned and text.strip():  # they missed it, so there is nothing to pin to
            text += " (at x {:.0f}, y {:.0f})".format(*here[0].mask.points.mean(axis=0))
        comment = Comment(self._editor.annotator, text, pinned.id if pinned else None)
        self._amend(name, edits.set_aside(labels, State.SENT_BACK, comment))
        self.chosen = None
        self._editor.changed.emit()
        return f"Sent back to {name}."

    def _amend(self, name: str, labels: Labels) -> None:
        try:
            self.saved[name] = self._project.amend(self.saved[name], labels)
        except StaleError as error:
            self._reload()
            raise InputError(f"{name} has changed these labels since. Look again.") from error

    def _reload(self) -> None:
        self._editor.catch_up()
        self._load()
        self._editor.changed.emit()

    def _current_place(self) -> Place:
        selected = self._editor.selected
        near = [
            one
            for one in (self.place, *self.places)
            if one and (not selected or selected in self._own_at(one))
        ]
        if not near or not (selected or self.place):
            raise InputError("Step to a disagreement first, with the full stop key.")
        return near[0]

    def _own_at(self, place: Place) -> list[Filament]:
        mask = place.mask
        return [
            one
            for one in self._editor.labels.in_scope
            if one.mask.shared_area(mask) > one.mask.area / 2
        ]


def _own(filament: Filament) -> Filament:
    """A copy for the reviewer's labels. Ids from different files can be equal."""
    return filament.updated(id=new_id(), approved_by=None, overruled=None)


def _approved(labels: Labels, reviewer: str) -> Labels:
    filaments = tuple(edits.approve(one, reviewer) for one in labels.filaments)
    return replace(labels, filaments=filaments, state=State.APPROVED)


def project_agreement(project: Project) -> Agreement | None:
    """Only one frame's records are in memory at a time."""
    frames = (list(group) for _, group in groupby(project.headers(), lambda one: one.frame))
    shared = (project.load_all(headers) for headers in frames if len(headers) > 1)
    return agreement(independent(one.record for one in saved) for saved in shared)


def _withdraw_other_approvals(project: Project, frame: str, annotator: str) -> None:
    """A frame has one approved record."""
    headers = (one for one in project.headers(frame) if one.state is State.APPROVED)
    for saved in project.load_all(one for one in headers if one.annotator != annotator):
        project.amend(saved, replace(saved.record.labels, state=State.DONE))
