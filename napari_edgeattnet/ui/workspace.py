"""One viewer's review: its session, canvas and mouse. Docks come and go; this stays."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar

import napari
from napari.layers import Layer
from napari.utils.notifications import show_warning
from qtpy.compat import isalive
from qtpy.QtCore import QEvent, QObject, QTimer, Signal
from qtpy.QtWidgets import QInputDialog

from napari_edgeattnet.editing import Editor
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Filament
from napari_edgeattnet.project.sources import Opened, open_paths
from napari_edgeattnet.review import Session
from napari_edgeattnet.ui.across_time import AcrossTime
from napari_edgeattnet.ui.actions import ACTIONS, HIDE_KEY, PAN_KEY, Action
from napari_edgeattnet.ui.canvas.layers import FILAMENTS, GRID, POINTER
from napari_edgeattnet.ui.canvas.tools import Mouse, Tool
from napari_edgeattnet.ui.canvas.view import View
from napari_edgeattnet.ui.plugin import PROJECT_KEY


class Workspace(QObject):
    changed = Signal()
    said = Signal(str, bool)  # the text, and whether it is a complaint
    pointed = Signal(object)  # the cursor's x, y in the frame
    closing = Signal()
    _arrived = Signal(object)  # carries a worker's result to the GUI thread

    _open: ClassVar[dict[int, Workspace]] = {}

    @classmethod
    def of(cls, viewer: napari.Viewer) -> Workspace:
        viewer = getattr(viewer, "__wrapped__", viewer)  # docks are given a proxy
        if id(viewer) not in cls._open:
            cls._open[id(viewer)] = cls(viewer)
        return cls._open[id(viewer)]

    def __init__(self, viewer: napari.Viewer) -> None:
        super().__init__()
        self.viewer = viewer
        self.annotator: str | None = None
        self.device: str | None = None
        self.session: Session | None = None
        self.view: View | None = None  # layers are made when there is something to show
        self.mouse = Mouse(self)
        self.across_time: AcrossTime = AcrossTime(self)
        self._arrived.connect(self.attempt)
        self._timer = QTimer(self, interval=25)
        self._timer.timeout.connect(self._poll)
        # napari has no public event for a closed viewer. Unless we hold the window, Qt sends none.
        self._window = viewer.window._qt_window
        self._window.installEventFilter(self)

    def eventFilter(self, _window: QObject, event: QEvent) -> bool:  # noqa: N802
        if event.type() == QEvent.Type.DeferredDelete:
            self.close()
        return False

    def close(self) -> None:
        if self._open.pop(id(self.viewer), None):
            self._timer.stop()
            self.closing.emit()
            if self.view:
                self.view.disconnect_viewer()
            if self.session:
                self.session.close()
            self.session = self.view = None

    @property
    def editor(self) -> Editor | None:
        return self.session.editor if self.session else None

    @property
    def open_session(self) -> Session:
        if self.session is None:
            raise InputError("Open a folder of frames first.")
        return self.session

    @property
    def open_editor(self) -> Editor:
        if self.editor is None:
            raise InputError(self.open_session.problem)
        return self.editor

    @property
    def canvas(self) -> View:
        if self.view is None:
            raise InputError("Open a folder of frames first.")
        return self.view

    def open(self, paths: Sequence[Path]) -> None:
        """Frames go into a project that the person chose; otherwise each folder has its own."""
        session = self.session
        chosen = session.project if session and not session.project.is_default else None
        known = chain.from_iterable(session.project.frames().values()) if session else ()
        self.show(open_paths(paths, chosen, known))

    def show(self, opened: Opened) -> None:
        if self.session and self.session.project.folder == opened.project.folder:
            self.session.refresh(opened.frames)
        else:
            self._adopt(
                Session(opened.project, self.annotator, self.device, opened.frames, is_held=True)
            )
        if opened.report:
            self.say(opened.report)

    def work_as(self, annotator: str) -> None:
        if self.session:
            self._adopt(Session(self.session.project, annotator, self.device))
        self.annotator = annotator

    def _adopt(self, session: Session) -> None:
        if self.session:
            self.session.close()
        self.session = session
        if self.view is None:
            self.view = View(self.viewer, self._equip, self)
            self.view.sides = self._sides
            self.view.changed.connect(self.changed)
            self.view.show_first_picture(session.editor)
        self.view.is_blind = session.bookmark.blind
        for layer in self.view.layers:
            layer.metadata[PROJECT_KEY] = str(session.project.folder)
        session.frame_changed.connect(self._on_frame)
        session.changed.connect(self.view.redraw)
        session.failed.connect(self.complain)
        self.view.take_keys()
        self._on_frame()
        self._timer.start()

    def _on_frame(self) -> None:
        session, editor = self.open_session, self.editor
        self.canvas.show_frame(editor)
        self.across_time.draw_grid()
        if session.problem:
            self.complain(session.problem)
        else:
            self.say("")

    def _sides(self) -> Mapping[str, Sequence[Filament]]:
        comparison = self.open_session.comparison
        return comparison.sides if comparison else {}

    def _poll(self) -> None:
        # A closing viewer drops its layers and then handles events; nothing may be drawn there.
        if self.session and self.view and self.viewer.layers:
            self.session.poll()
            if not self.session.is_analysing:  # new layers would hold up the first proposals
                self.view.layers.make_another()
            if not self.viewer.layers.selection:
                self.view.take_keys()

    def _equip(self, role: str, layer: Layer) -> None:
        """Keys and mouse go on our own layers, so they give way while another layer is active."""
        for action in ACTIONS.values():
            for key in action.keys:
                layer.bind_key(key, lambda _, action=action: self.perform(action), overwrite=True)
        layer.bind_key(HIDE_KEY, self._hide_overlays, overwrite=True)
        layer.bind_key(PAN_KEY, self._pan, overwrite=True)
        layer.mouse_drag_callbacks.append(self.mouse.on_drag)
        layer.mouse_move_callbacks.append(self.mouse.on_move)
        layer.mouse_wheel_callbacks.append(self.mouse.on_wheel)
        layer.metadata[PROJECT_KEY] = str(self.open_session.project.folder)
        if role == GRID:
            layer.events.visible.connect(self.across_time.draw_grid)

    def _hide_overlays(self, _layer: Layer) -> Iterator[None]:
        yield from self.canvas.hide_overlays()

    def _pan(self, _layer: Layer) -> Iterator[None]:
        self.mouse.is_panning = True
        yield
        self.mouse.is_panning = False

    def perform(self, action: Action) -> None:
        self.attempt(lambda: action.run(self))

    def attempt(self, work: Callable[[], object]) -> None:
        """Do something for the person, and tell them how it went."""
        try:
            outcome = work()
        except InputError as error:
            self.complain(str(error))
        else:
            if outcome is not None:
                self.say(str(outcome))

    def in_background(self, meanwhile: str, work: Callable[[], object]) -> None:
        """Like `attempt`, for slow work that touches no widget."""
        self.say(meanwhile)
        self.later(work, lambda outcome: outcome)

    def later[Result](
        self,
        work: Callable[[], Result],
        then: Callable[[Result], object],
        owner: QObject | None = None,
    ) -> None:
        """Do `work` on a thread, then attempt `then` on this one, unless its `owner` has gone."""
        future: Future[Result] = Future()

        def deliver() -> object:
            is_wanted = id(self.viewer) in self._open and (owner is None or isalive(owner))
            return then(future.result()) if is_wanted else None

        def run() -> None:
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)
            self._arrived.emit(deliver)

        threading.Thread(target=run).start()

    def ask(self, title: str, question: str, suggestion: str = "") -> str | None:
        wide = question.ljust(90)  # the dialog is as wide as its question
        text, is_given = QInputDialog.getText(
            self.viewer.window._qt_window, title, wide, text=suggestion
        )
        self.give_focus_back()
        return text.strip() if is_given else None

    def give_focus_back(self) -> None:
        """To the canvas, where our keys work. napari has no public way to."""
        self.viewer.window._qt_window.activateWindow()
        self.viewer.window._qt_viewer.setFocus()

    def say(self, text: str) -> None:
        self.said.emit(text, False)

    def complain(self, text: str) -> None:
        self.said.emit(text, True)
        if not self.receivers(self.said):  # the dock is closed
            show_warning(text)

    def visit(self, command: Callable[..., str | None], *arguments: Any, **options: Any) -> str:
        """Run a command that moves the selection, and follow it with the view."""
        outcome = command(self.open_editor, *arguments, **options)
        self.canvas.zoom_to_selection()
        return outcome or ""

    def choose_tool(self, tool: Tool) -> None:
        self.canvas.layers.show_lines(POINTER, [])
        self.mouse.tool = tool
        self.canvas.layers[FILAMENTS].visible = tool.is_brush  # the exact pixels
        self.changed.emit()
