"""A reviewer's work on one frame: compare the annotators, then approve or send back."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from napari_edgeattnet.coco.record import RESOLUTION
from napari_edgeattnet.editing.editor import Editor
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.evaluation.agreement import Agreement, Place, agreement, independent, places
from napari_edgeattnet.filaments import Chirality, Decider, Filament, Labels, Mask, edits
from napari_edgeattnet.filaments.filament import new_id
from napari_edgeattnet.project import Project
from napari_edgeattnet.project.records import StaleError
from napari_edgeattnet.project.schema import Header, Kind, Verdict
from napari_edgeattnet.project.workflow import Move, is_handed_in


class Comparison:
    """Several annotators' labels of one frame, matched filament by filament.

    The editor turns to the reviewer's resolution. It starts as the consensus, and is saved once it
    is changed or approved.
    """

    def __init__(self, project: Project, editor: Editor) -> None:
        self._project, self._editor = project, editor
        self.resolution = editor.annotator + RESOLUTION
        self.chosen: str | None = None  # whose record a verdict is about, if the reviewer said
        self._load()

    def _load(self) -> None:
        frame = self._editor.frame
        headers = (one for one in self._project.headers(frame.name) if is_handed_in(one.state))
        everyone = list(self._project.load_all(headers))
        for saved in everyone:
            saved.record.check_fits(frame)
        self.saved = {one.record.author: one for one in everyone}
        self.saved.pop(self.resolution, None)
        self.sides = {
            name: one.reviewed.labels.described(frame).in_scope
            for name, one in self.saved.items()
            if not one.record.resolves
        }
        self.places = places(self.sides)
        self.disagreements = [place for place in self.places if place.disagreement]
        self.agreement = agreement([independent(one.reviewed for one in everyone)])
        self.place: Place | None = None  # that was last gone to
        self.seen: list[Place] = []
        if everyone and not (self._is_resolving and self._editor.revision):
            self._editor.resolve(tuple(self.sides or self.saved), self._consensus)

    @property
    def _is_resolving(self) -> bool:
        return bool(self._editor.record.resolves)

    def _consensus(self) -> Labels:
        contrast = self._editor.stages.contrast
        agreed = Labels(
            tuple(_own(one) for place in self.places for one in place.consensus(contrast))
        )
        for saved in self.saved.values():
            for one in saved.record.labels.filaments:
                if not one.in_scope and not agreed.covers(one):
                    agreed = agreed.adding(_own(one))
        return agreed

    @property
    def subject(self) -> str:
        """Whose record Approve is about: the one chosen, the only one, or the resolution."""
        is_only_one = len(self.saved) == 1 and not self._editor.revision
        return self.chosen or (next(iter(self.saved)) if is_only_one else self.resolution)

    def step(self, by: int) -> Place:
        """Go round the disagreements."""
        if not self.disagreements:
            raise InputError("There is no disagreement on this frame.")
        start = self.disagreements.index(self.place) + by if self.place else min(by, 0)
        return self.go_to(self.disagreements[start % len(self.disagreements)])

    def go_to(self, place: Place) -> Place:
        self.place = place
        self.seen.append(place)
        self._editor.select(next(iter(self._own_at(place)), None))
        self._editor.changed.emit()
        return place

    def pick(self, number: int | None) -> str:
        """Take one annotator's version of the current place, or with None the consensus."""
        place, names = self.here, list(self.sides)
        if place is None:
            raise InputError("Go to a disagreement first, with <key:next_disagreement>.")
        if number is not None and number >= len(names):
            raise InputError("This frame does not have that many annotators.")
        whose = "the consensus" if number is None else f"{names[number]}'s version"
        contrast = self._editor.stages.contrast
        version = place.consensus(contrast) if number is None else place.versions[names[number]]
        labels, new = self._editor.labels, [_own(one) for one in version]
        for old in self._own_at(place):
            labels = labels.replacing(old)
        self.chosen, self.place = None, place
        self.seen.append(place)
        self._editor.commit("pick", labels.adding(*new), *new[:1])
        return f"Took {whose}."

    def approve(self) -> str:
        editor, subject = self._editor, self.subject
        if not self._is_resolving:
            raise InputError("Nobody has finished this frame, so there is nothing to approve.")
        if subject == self.resolution and not (editor.revision and editor.state.is_finished):
            editor.commit("finish", edits.accept_outlines(editor.labels), move=Move.FINISH)
        seen = self.saved[subject].header if subject in self.saved else editor.work.header
        assert seen is not None, "finishing has saved the resolution"
        self._give(Verdict(kind=Kind.APPROVAL, reviewer=editor.annotator), seen)
        return f"Approved {'these' if subject == self.resolution else subject + '’s'} labels."

    @property
    def addressee(self) -> str:
        """Whose record Send back is about."""
        others = [name for name in self.saved if name != self._editor.annotator]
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
        verdict = Verdict(
            kind=Kind.RETURN,
            reviewer=self._editor.annotator,
            text=text,
            filament=pinned.id if pinned else None,
        )
        self._give(verdict, self.saved[name].header)
        return f"Sent back to {name}."

    def _give(self, verdict: Verdict, seen: Header) -> None:
        try:
            self._project.records(self._editor.frame.name).give(verdict, seen)
        except StaleError:
            self._editor.catch_up()
            self._load()
            self._editor.changed.emit()
            raise
        self.chosen = None
        headers = self._project.headers(self._editor.frame.name)
        for one in (one for one in headers if one.author in self.saved):
            old = self.saved[one.author]
            self.saved[one.author] = old._replace(record=replace(old.record, state=one.state))
        self._editor.catch_up()
        self._editor.changed.emit()

    @property
    def here(self) -> Place | None:
        """The place of the selected filament, or with none selected the one last gone to."""
        selected, known = self._editor.selected, filter(None, (self.place, *self.places))
        if selected is None:
            return self.place
        return next((one for one in known if selected in self._own_at(one)), None)

    def whose(self, place: Place) -> str:
        """Whose version the resolution has at a place."""

        def essence(version: Sequence[Filament]) -> list[tuple[Mask, Chirality]]:
            ordered = sorted(version, key=lambda one: one.mask.box)
            return [(one.mask, one.chirality) for one in ordered]

        own = self._own_at(place)
        for name, version in place.versions.items():
            if essence(version) == essence(own):
                return name
        is_edited = any(Decider.CHOSEN in (one.outline_by, one.class_by) for one in own)
        return "your own" if is_edited else "consensus"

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


def project_agreement(project: Project) -> Agreement | None:
    """Only one frame's records are in memory at a time."""
    frames = (list(group) for _, group in groupby(project.headers(), lambda one: one.frame))
    shared = (project.load_all(headers) for headers in frames if len(headers) > 1)
    return agreement(independent(one.reviewed for one in saved) for saved in shared)
