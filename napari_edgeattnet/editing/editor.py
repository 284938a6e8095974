"""One annotator's work on one frame. Every change passes here, and is saved before it shows."""

import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
from psygnal import Signal

from napari_edgeattnet.coco import Comment, Record, State
from napari_edgeattnet.editing.analysis import Analysis
from napari_edgeattnet.editing.ghosts import Ghosts
from napari_edgeattnet.editing.history import History, Moment
from napari_edgeattnet.editing.working_copy import WorkingCopy
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Barb, Box, Filament, Labels, Mask
from napari_edgeattnet.filaments.barb_shapes import barb_near
from napari_edgeattnet.filaments.checks import Fault, faults
from napari_edgeattnet.frames import Stages, frame_name
from napari_edgeattnet.project import Project, open_frame
from napari_edgeattnet.project.records import StaleError
from napari_edgeattnet.project.workflow import Move, Progress, takes_proposals
from napari_edgeattnet.tasks import Tasks

_LONGEST_PAUSE = 60  # seconds between two edits that still count as work


class Editor:
    changed = Signal()  # the labels, the selection or the model's output

    def __init__(
        self, project: Project, frame: str | Path, annotator: str, blind: bool = False
    ) -> None:
        """`frame` is a name, or a file of that name. Working `blind` starts from no import."""
        name = frame if isinstance(frame, str) else frame_name(frame)
        self.frame, self.file, self.remark = open_frame(project, name)
        self.stages = Stages(self.frame)
        self.analysis: Analysis | None = None
        self.flaw, self.last_active = self.stages.quality.flaw, time.monotonic()
        self.work = WorkingCopy(project, self.frame, self.file, annotator, blind)
        self.annotator = self.work.annotator
        self._faults: WeakKeyDictionary[Filament, list[Fault]] = WeakKeyDictionary()
        self._selected_id: str | None = None
        self._ghosts: Ghosts | None = None
        self._faint: tuple[Labels | None, Analysis | None, list[Filament]] = None, None, []
        self._ringed: Barb | Filament | None = None
        self.last_candidate: Filament | None = None  # that was stepped to
        self._start()

    def _start(self) -> None:
        record = self.work.record
        self.awaits_proposals = self.work.is_blank
        self.history = History(Moment(record.labels.described(self.frame), self.work.progress))
        self.faults()  # so that it happens off the GUI thread

    def catch_up(self) -> None:
        """Take in what another window, a reviewer or an import has saved since."""
        before = self.state, self.comments
        if self.work.catch_up():
            self._start()
        elif before == (self.state, self.comments):
            return
        self.changed.emit()

    def resolve(self, authors: tuple[str, ...], draft: Callable[[], Labels]) -> None:
        """Work on this person's resolution of some records, and not on their own labels."""
        self.work.resolve(authors, draft)
        self._start()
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
    def state(self) -> State:
        return self.work.state

    @property
    def comments(self) -> tuple[Comment, ...]:
        return self.work.comments

    @property
    def record(self) -> Record:
        return replace(self.work.record, labels=self.labels, state=self.state)

    @property
    def revision(self) -> int:
        return self.work.revision

    def is_pending(self, filament: Filament) -> bool:
        """Whether it waits for a person. In a finished frame none does, whoever gave its class."""
        return filament.is_pending and not self.state.is_finished

    @property
    def selected(self) -> Filament | None:
        return self.labels.find(self._selected_id)

    def select(self, filament: Filament | None) -> None:
        if filament is not self.selected or self._ringed:
            self._selected_id, self._ringed = filament.id if filament else None, None
            self.changed.emit()

    @property
    def ringed(self) -> Barb | Filament | None:
        """The barb, ghost or faint candidate that was stepped to, for as long as it is there."""
        ringed, selected = self._ringed, self.selected
        if isinstance(ringed, Filament):
            return None if selected or self.labels.covers(ringed) else ringed
        if ringed is None or selected is None:
            return None
        barbs = (*selected.barbs, *self.ghosts)
        return barb_near(barbs, np.array(ringed.tip), selected.outline.scale / 3)

    def ring(self, what: Barb | Filament | None) -> None:
        self._ringed = what
        self.changed.emit()

    @property
    def ghosts(self) -> list[Barb]:
        """The barbs on offer for the selected filament, as far as they have been found."""
        selected = self.selected
        if self._ghosts and selected and selected.in_scope:
            return self._ghosts.of(selected, self.labels)
        return []

    def find_ghosts(self) -> None:
        if self._ghosts and self.selected:
            self._ghosts.find(self.selected)

    def poll_ghosts(self, tasks: Tasks) -> None:
        """Like `find_ghosts`, but without waiting: they show after a later call."""
        if self._ghosts and self._ghosts.poll(self.selected, tasks):
            self.changed.emit()

    @property
    def faint(self) -> list[Filament]:
        """What the model half sees, and the labels do not have."""
        labels, analysis = self.labels, self.analysis
        if self._faint[0] is not labels or self._faint[1] is not analysis:
            found = [one for one in (analysis.faint if analysis else ()) if not labels.covers(one)]
            self._faint = labels, analysis, found
        return self._faint[2]

    def filament_at(self, point: np.ndarray, reach: float = 0) -> Filament | None:
        """The nearest filament within reach. Ties go to the selected one, then the smaller."""
        return nearest(self.labels.filaments, point, reach, self.selected)

    def neighbours_of(self, *filaments: Filament, near: Box) -> Mask:
        """The other filaments' pixels, which automatic edits keep out of."""
        others = (other for other in self.labels.filaments if other not in filaments)
        return Mask.union(other.mask.clipped(near) for other in others)

    def receive(self, analysis: Analysis | None, renew: bool) -> None:
        """Take the model's output, or None if it failed. `renew` replaces older proposals too."""
        self.analysis = analysis
        self._ghosts, self._ringed = Ghosts(analysis) if analysis else None, None
        if analysis:
            self.take_proposals(analysis.model_name, analysis.proposals, renew)
        else:
            self.awaits_proposals = False
            self.changed.emit()

    def take_proposals(self, model: str, proposals: list[Filament], renew: bool = False) -> None:
        was_waiting, self.awaits_proposals, record = self.awaits_proposals, False, self.work.record
        is_open = takes_proposals(self.state) and not record.resolves
        if was_waiting or (renew and record.model != model and is_open):
            labels, progress = self.labels.renewed(proposals), self.history.now.progress
            self.work.record = replace(record, model=model)
            if self.revision and not was_waiting:
                self._push(Moment(labels, progress, "new proposals"))
            else:
                self.history = History(Moment(labels, progress))
        self.changed.emit()

    def commit(
        self,
        action: str,
        labels: Labels,
        subject: Filament | None = None,
        *,
        move: Move = Move.EDIT,
        reason: str | None = None,
    ) -> None:
        """Make a person's move: one saved file and one undo step. `subject` becomes selected."""
        if self.awaits_proposals:
            raise InputError("The model is still looking at this frame.")
        if move is Move.EDIT and labels == self.labels:
            return
        comment = None if reason is None else Comment(self.annotator, reason)
        progress = self.history.now.progress.moved(self.state, move, self.work.seen, comment)
        about = subject.id if subject else self._selected_id
        self._push(Moment(labels.described(self.frame), progress, action, about))
        self._selected_id = about
        self.changed.emit()

    def settle_conflict(self, take_the_copy: bool) -> None:
        """Keep these labels or take the conflicted copy's, undoably. The others are set aside."""
        copy = self.work.conflicted_copies[0]
        if take_the_copy:
            record = copy.read()
            record.check_fits(self.frame)
            self.work.set_aside_current()
            progress = Progress(record.state, copy.header.answered, record.comments)
            self._push(Moment(record.labels.described(self.frame), progress, "conflicted copy"))
            self.awaits_proposals = False
        self.work.set_aside(copy)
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
        self._save(target)
        self.history.move(step)
        self._selected_id = crossed.subject
        self.changed.emit()
        return crossed.action

    def _push(self, moment: Moment) -> None:
        self._save(moment)
        self.history.push(moment)

    def _save(self, moment: Moment) -> None:
        now = time.monotonic()
        spent, self.last_active = min(now - self.last_active, _LONGEST_PAUSE), now
        try:
            self.work.save(moment.labels, moment.progress, spent)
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
