"""One annotator's work on one frame. Every change passes here, and is saved before it shows."""

import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
from psygnal import Signal

from napari_edgeattnet.coco import Record
from napari_edgeattnet.editing.analysis import Analysis
from napari_edgeattnet.editing.history import History, Moment
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Box, Filament, Labels, Mask, State
from napari_edgeattnet.filaments.checks import Fault, faults
from napari_edgeattnet.frames import Stages, read_frame
from napari_edgeattnet.project.folder import Project, StaleError

_LONGEST_PAUSE = 60  # seconds between two edits that still count as work


class Editor:
    changed = Signal()  # the labels, the selection or the model's view

    def __init__(self, project: Project, file: Path, annotator: str, blind: bool = False) -> None:
        """Working `blind`, an annotator does not start from imported labels."""
        self.frame = read_frame(file)
        self.stages = Stages(self.frame)
        self.analysis: Analysis | None = None
        self.annotator, self.flaw = annotator, self.stages.quality.flaw
        self.last_active = time.monotonic()
        self._project, self._file, self._is_blind = project, file, blind
        self._faults: WeakKeyDictionary[Filament, list[Fault]] = WeakKeyDictionary()
        self._selected_id: str | None = None
        self._load()

    def _load(self) -> None:
        """This annotator's record; failing that a copy of an imported one; or a blank one."""
        own = self._project.load(self.frame.name, self.annotator)
        record = own.record if own else self._imported_record()
        self.awaits_proposals = record is None
        self._record = record or Record.of_frame(
            self.frame, self._file.name, self.annotator, Labels()
        )
        self._record.check_fits(self.frame)
        self.revision = own.revision if own else 0
        self.history = History(self._record.labels.described(self.frame))
        self.faults()  # so that it happens off the GUI thread

    def _imported_record(self) -> Record | None:
        shown = self._project.load_shown(self.frame.name, self.annotator, self._is_blind)
        return shown and shown.taken_over_by(self.annotator)

    def catch_up(self) -> None:
        """Take in what another window or an import has saved since."""
        is_stale = self._project.revision(self.frame.name, self.annotator) != self.revision
        is_fresh = not (self.revision or self._record.corrects or self.labels.resolves)
        if is_stale or (is_fresh and self._imported_record()):
            self._load()
            self.changed.emit()

    def show_draft(self, labels: Labels) -> None:
        """Start a frame that has nothing saved from these labels, and not from proposals."""
        self._record = replace(self._record, model=None, corrects=None)
        self.history, self.awaits_proposals = History(labels.described(self.frame)), False
        self.changed.emit()

    def faults(self) -> list[tuple[Filament, Fault]]:
        for one in self.labels.filaments:
            if one not in self._faults:
                # Given a copy, since fixes that held their own key would never be dropped.
                self._faults[one] = faults(one.updated(), self.stages)
        return [(one, fault) for one in self.labels.filaments for fault in self._faults[one]]

    @property
    def labels(self) -> Labels:
        return self.history.now.labels

    @property
    def record(self) -> Record:
        return replace(self._record, labels=self.labels)

    @property
    def started_from(self) -> str | None:
        return self._record.corrects

    @property
    def selected(self) -> Filament | None:
        return self.labels.find(self._selected_id)

    def select(self, filament: Filament | None) -> None:
        if filament is not self.selected:
            self._selected_id = filament.id if filament else None
            self.changed.emit()

    @property
    def faint(self) -> list[Filament]:
        """What the model half sees, and the labels do not have."""
        return [
            one
            for one in (self.analysis.faint if self.analysis else ())
            if not self.labels.covers(one)
        ]

    def filament_at(self, point: np.ndarray, reach: float = 0) -> Filament | None:
        """The nearest filament within reach. Ties go to the selected one, then the smaller."""
        return nearest(self.labels.filaments, point, reach, self.selected)

    def neighbours_of(self, *filaments: Filament, near: Box) -> Mask:
        """The other filaments' pixels, which automatic edits keep out of."""
        others = (other for other in self.labels.filaments if other not in filaments)
        return Mask.union(other.mask.clipped(near) for other in others)

    def receive(self, analysis: Analysis | None, renew: bool) -> None:
        """Take the model's view, or None if it failed. `renew` replaces older proposals too."""
        self.analysis, was_waiting = analysis, self.awaits_proposals
        self.awaits_proposals = False
        if analysis and (was_waiting or (renew and self._record.model != analysis.model_name)):
            labels = self.labels.renewed(analysis.proposals)
            if labels is not self.labels:
                self._record = replace(self._record, model=analysis.model_name)
                if self.revision:
                    self._push(Moment(labels, "new proposals"))
                else:
                    self.history = History(labels)
        self.changed.emit()

    def commit(
        self,
        action: str,
        labels: Labels,
        subject: Filament | None = None,
        *,
        is_verdict: bool = False,
    ) -> None:
        """Make a person's edit: one saved file and one undo step. `subject` becomes selected.

        Only a verdict sets the state. Other edits end an approval, and leave a done frame done.
        """
        if self.awaits_proposals:
            raise InputError("The model is still looking at this frame.")
        if labels == self.labels:
            return
        labels = labels.described(self.frame)
        if not is_verdict:
            stays_done = labels.state.is_finished and not labels.pending
            labels = replace(labels, state=State.DONE if stays_done else State.IN_PROGRESS)
        self._push(Moment(labels, action, subject.id if subject else self._selected_id))
        self._selected_id = self.history.now.subject
        self.changed.emit()

    def update(self, action: str, old: Filament, *new: Filament) -> None:
        self.commit(action, self.labels.replacing(old, *new), new[0] if new else old)

    def undo(self) -> str:
        """Go back a step, and name what was undone."""
        return self._travel(-1, self.history.now, "undo")

    def redo(self) -> str:
        return self._travel(1, self.history.neighbour(1), "redo")

    def _travel(self, step: int, crossed: Moment | None, verb: str) -> str:
        target = self.history.neighbour(step)
        if target is None or crossed is None:
            raise InputError(f"There is nothing to {verb} on this frame.")
        self._save(target.labels)
        self.history.move(step)
        self._selected_id = crossed.subject
        self.changed.emit()
        return crossed.action

    def _push(self, moment: Moment) -> None:
        self._save(moment.labels)
        self.history.push(moment)

    def _save(self, labels: Labels) -> None:
        record, now = replace(self._record, labels=labels), time.monotonic()
        spent, self.last_active = min(now - self.last_active, _LONGEST_PAUSE), now
        try:
            self.revision = self._project.save(record, self.revision, seconds=spent)
        except StaleError as error:
            self.catch_up()
            raise InputError(
                f"{error}. Its labels are now shown; repeat your last edit."
            ) from error
        except InputError as error:
            raise InputError(f"Not saved, so the edit was not made. {error}") from error


def nearest(
    filaments: Iterable[Filament],
    point: np.ndarray,
    reach: float,
    favourite: Filament | None = None,
) -> Filament | None:
    around = Box.around(point[None]).grown(reach)
    near = [one for one in filaments if not one.mask.box.overlap(around).is_empty]
    best = min(
        near,
        key=lambda one: (one.mask.distance_to(point), one is not favourite, one.mask.area),
        default=None,
    )
    return best if best and best.mask.distance_to(point) <= reach else None
