"""A person going through a project's frames, with the next ones prepared in the background."""

import getpass
import time
from collections.abc import Callable, Collection
from concurrent.futures import Future, wait
from dataclasses import dataclass

import numpy as np
from psygnal import Signal

from napari_edgeattnet.editing.analysis import Analysis, analyse
from napari_edgeattnet.editing.editor import Editor
from napari_edgeattnet.editing.history import History
from napari_edgeattnet.errors import InputError, cause_of
from napari_edgeattnet.project.folder import Project
from napari_edgeattnet.review.comparison import Comparison
from napari_edgeattnet.review.queue import Choice, Queue
from napari_edgeattnet.tasks import Task, Tasks

_NEIGHBOURS = (1, 2, -1)  # the other frames that are kept ready, most wanted first
_HISTORIES_KEPT = 50


@dataclass
class _Prepared:
    editor: Task[Editor]
    analysis: Future[Analysis] | None = None  # not begun until the next `poll`
    is_delivered: bool = False

    @property
    def is_analysed(self) -> bool:
        return self.analysis is not None and self.analysis.done()

    def cancel(self) -> None:
        if self.analysis:
            self.analysis.cancel()
        self.editor.cancel()


class Session:
    """Tasks read frames and run the model. `poll` hands each result to its own frame."""

    frame_changed = Signal()
    changed = Signal()  # anything about the current frame
    failed = Signal(str)

    def __init__(
        self,
        project: Project,
        annotator: str | None = None,
        device: str | None = None,
        frames: Collection[str] = (),
        tasks: Tasks | None = None,
    ) -> None:
        """Go to the bookmark, or to one of `frames`. `tasks` are shared with a window."""
        self.waits = True  # for a frame to be read; otherwise it is shown when it has been
        self.tasks, self._owns_tasks = tasks or Tasks(), tasks is None
        self.project = project
        self.annotator = project.people.spelling((annotator or "").strip() or getpass.getuser())
        self.bookmark = project.bookmark(self.annotator)
        self.editor: Editor | None = None
        self.comparison: Comparison | None = None  # while annotators are compared
        self.problem: str | None = None  # why the current frame has no editor
        self.choice = Choice()
        self.name, self.index = "", 0
        self.device = device
        self._prepared: dict[str, _Prepared] = {}
        self._histories: dict[str | None, History] = {}  # by the mark of the revision they end in
        self.refresh(frames)

    def refresh(self, frames: Collection[str] = ()) -> None:
        """Read the project again. Go to the bookmark, unless other `frames` are asked for."""
        self.queue = Queue(self.project, self.annotator)
        asked = frames or self.queue.frames
        self.choice = Choice(only_assigned=not self.queue.assigned.isdisjoint(asked))
        if not self.queue.frames:
            raise InputError(f"{self.project.folder}: has no frames; open a folder of frames")
        self.names = self.queue.chosen(self.choice)
        self._forget(list(self._prepared))
        wanted = [name for name in self.names if name in frames] or self.names
        self.go_to(self.bookmark.frame if self.bookmark.frame in wanted else wanted[0])

    def choose(self, choice: Choice) -> None:
        """Filter and order the frames. The list then holds still while their states change."""
        names = self.queue.chosen(choice)
        if not names:
            raise InputError("No frame matches, so the list is as it was.")
        is_reordered = choice.order is not self.choice.order
        self.names, self.choice = names, choice
        self.go_to(self.name if self.name in names and not is_reordered else names[0])

    def sort_again(self) -> None:
        """After a survey. The current frame stays, in the list too, whatever was found."""
        names = self.queue.chosen(self.choice)
        if self.name not in names:
            names.insert(min(self.index, len(names)), self.name)
        self.names, self.index = names, names.index(self.name)
        self.changed.emit()

    def step(self, by: int) -> None:
        if not 0 <= self.index + by < len(self.names):
            raise InputError(f"This is the {'last' if by > 0 else 'first'} frame.")
        self.go_to(self.names[self.index + by])

    def go_to(self, name: str) -> None:
        self._when_read(name, lambda: self._show(name))

    def _when_read(self, name: str, then: Callable[[], None]) -> None:
        if name not in self._prepared:  # it need not queue behind the old place's neighbours
            self._forget([other for other in self._prepared if other != self.name])
        reading = self._prepare(name).editor.future
        if self.waits or reading.done():
            then()
        else:
            self.tasks.start(lambda _: reading.exception(), lambda _: then(), holds_input=True)

    def _show(self, name: str) -> None:
        if self.editor:
            self.editor.changed.disconnect(self._on_change)
        if name not in self.names:
            self.names, self.choice = self.queue.chosen(Choice()), Choice()
        self.name, self.index = name, self.names.index(name)
        self.editor = self.comparison = self.problem = None
        self.queue.reread(name)
        kept = [name, *self._neighbours]
        self._forget([other for other in self._prepared if other not in kept])
        try:
            editor = self._prepare(name).editor.future.result()
            editor.catch_up()
            if self.bookmark.comparing:
                self.comparison = Comparison(self.project, editor)
            editor.history = self._histories.pop(_mark_of(editor), editor.history)
            self.editor, editor.last_active = editor, time.monotonic()
            self.queue.note(name, flaw=editor.flaw)
            editor.select(None)
            self._deliver()
            editor.changed.connect(self._on_change)
        except InputError as error:
            self.problem = str(error)
            if not self.queue.headers[name]:
                self.queue.note(name, flaw=cause_of(error.__cause__ or error))
            self._forget([name])
        if self.queue.take_in_new_frames():
            self.sort_again()
        self.frame_changed.emit()
        self.remember(frame=name)

    @property
    def _neighbours(self) -> list[str]:
        places = (self.index + offset for offset in _NEIGHBOURS)
        return [self.names[place] for place in places if 0 <= place < len(self.names)]

    @property
    def is_analysing(self) -> bool:
        """Whether the model is still at work on the current frame."""
        prepared = self._prepared.get(self.name)
        return bool(prepared and not prepared.is_analysed)

    def poll(self) -> None:
        """Give the current frame its proposals if they have arrived, and prepare others."""
        if self._owns_tasks:
            self.tasks.deliver()
        self._deliver()
        if self.editor:
            self.editor.poll_ghosts(self.tasks)
        # Not sooner, which would slow the painting of this frame.
        for name in (self.name, *self._neighbours)[self.editor is None :]:
            self._analyse(self._prepare(name))

    def _deliver(self) -> None:
        prepared = self._prepared.get(self.name)
        if not (self.editor and prepared and prepared.analysis and prepared.is_analysed):
            return
        if prepared.is_delivered and not self.editor.awaits_proposals:
            return
        prepared.is_delivered = True
        try:
            self.editor.receive(prepared.analysis.result(), renew=self.bookmark.model is not None)
        except Exception as error:  # labelling by hand goes on, whatever stopped the model
            self.editor.receive(None, renew=False)
            self.problem = f"No proposals: {cause_of(error)}"
            self.failed.emit(self.problem)

    def wait(self) -> None:
        """Block until the current frame has its proposals."""
        if prepared := self._prepared.get(self.name):
            wait([self._analyse(prepared)])
        self.poll()

    def switch_model(self, model: str) -> None:
        """Proposals that nobody has touched are renewed as each frame is shown."""
        self.remember(model=model)
        self.reopen(keep_analysis=False)

    def set_blind(self, blind: bool) -> None:
        self.remember(blind=blind, comparing=False)
        self.reopen()

    def set_north_up(self, north_up: bool) -> None:
        """State it for the frames in the list, where their files do not."""
        self.project.listing.state_north_up(self.names, north_up)
        self.reopen(keep_analysis=False)

    def check_may_see_others(self) -> None:
        if self.bookmark.blind:
            raise InputError("Blind mode hides other people's labels. <key:blind> ends it.")

    def set_comparing(self, comparing: bool) -> None:
        if comparing:
            self.check_may_see_others()
        self.remember(comparing=comparing)
        self.reopen()

    def reopen(self, keep_analysis: bool = True) -> None:
        """Prepare the frames anew, keeping the person's place."""
        selected, analysis = (
            (self.editor.selected, self.editor.analysis) if self.editor else (None, None)
        )
        self._forget(list(self._prepared))
        self._prepare(self.name, analysis if keep_analysis else None)

        def show() -> None:
            self._show(self.name)
            if keep_analysis and analysis and self.editor and not _is_of(analysis, self.editor):
                self.reopen(keep_analysis=False)  # the file has changed meanwhile
            elif selected and self.editor:
                self.editor.select(self.editor.labels.nearest_to(selected))

        self._when_read(self.name, show)

    def remember(self, **changes: object) -> None:
        self.bookmark = self.bookmark.model_copy(update=changes)
        self.project.set_bookmark(self.annotator, self.bookmark)

    def close(self) -> None:
        self._forget(list(self._prepared))
        if self._owns_tasks:
            self.tasks.close(wait=True)

    def keep_undo_of(self, closed: Session) -> None:
        """So that opening more frames into a project does not end its frames' undo."""
        if closed.annotator == self.annotator:
            self._histories |= closed._histories
            if editor := self.editor:
                editor.history = self._histories.pop(_mark_of(editor), editor.history)

    def _on_change(self) -> None:
        self.queue.reread(self.name)
        self.changed.emit()

    def _prepare(self, name: str, known: Analysis | None = None) -> _Prepared:
        if name not in self._prepared:
            blind = self.bookmark.blind
            editor = self.tasks.start(
                lambda _: Editor(self.project, name, self.annotator, blind), lane="reading"
            )
            prepared = self._prepared[name] = _Prepared(editor)
            if known:
                prepared.analysis = Future()
                prepared.analysis.set_result(known)
        return self._prepared[name]

    def _analyse(self, prepared: _Prepared) -> Future[Analysis]:
        if prepared.analysis is None:
            model, editor = self.bookmark.model, prepared.editor.future
            prepared.analysis = self.tasks.start(
                lambda _: analyse(editor.result().stages, model, self.device), lane="proposing"
            ).future
        return prepared.analysis

    def _forget(self, names: list[str]) -> None:
        """Let go of some frames' pixels, but keep their undo."""
        for name in names:
            prepared = self._prepared.pop(name)
            prepared.cancel()
            opened = prepared.editor.future
            if opened.done() and not opened.cancelled() and not opened.exception():
                editor = opened.result()
                if len(editor.history) > 1 and _mark_of(editor):
                    self._histories[_mark_of(editor)] = editor.history
        for key in list(self._histories)[:-_HISTORIES_KEPT]:
            del self._histories[key]


def _mark_of(editor: Editor) -> str | None:
    return editor.work.header.mark if editor.work.header else None


def _is_of(analysis: Analysis, editor: Editor) -> bool:
    return np.array_equal(analysis.output.stages.frame.image, editor.frame.image)
