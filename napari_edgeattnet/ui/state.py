"""All that one window shows. Commands change it, and the canvas and the docks draw it."""

from collections import deque
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np
from psygnal import Signal, SignalGroupDescriptor

from napari_edgeattnet.editing import Editor
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Barb, Box, Filament
from napari_edgeattnet.project import Project
from napari_edgeattnet.project.sources import Opened, open_paths
from napari_edgeattnet.review import Session
from napari_edgeattnet.tasks import Tasks
from napari_edgeattnet.ui.drawing import Mark
from napari_edgeattnet.ui.settings import Settings
from napari_edgeattnet.ui.stages import EDGE_MAP, FRAME, PROBABILITY, Pane, Stage


class Tool(Enum):
    SELECT = "select"
    SHAPE = "shape"
    SPINE = "spine"
    PAINT = "paint"
    ERASE = "erase"
    NEW = "new"

    @property
    def is_brush(self) -> bool:
        return self in (Tool.PAINT, Tool.ERASE, Tool.NEW)


@dataclass
class View:
    """How the person looks at the frame. Setting a field redraws the window."""

    events: ClassVar[SignalGroupDescriptor] = SignalGroupDescriptor()

    tool: Tool = Tool.SELECT
    brush: int = 8  # frame pixels
    stage: Stage = FRAME
    brightness: int = 0  # -100 to 100
    contrast: int = 0
    has_local_contrast: bool = True  # which follows the selected filament
    has_numbers: bool = True
    has_guide: bool = True
    hides_overlays: bool = False
    is_panning: bool = False
    is_sun_only: bool = False
    has_layer_list: bool = True
    exports_only_approved: bool = False


class Message(NamedTuple):
    text: str = ""
    is_complaint: bool = False


class Dialogs(Protocol):
    """Questions for the person. Each gives None, or nothing, if it is cancelled."""

    def text(self, title: str, question: str, suggestion: str = "") -> str | None: ...
    def folder(self, title: str) -> Path | None: ...
    def files(self, title: str, kinds: str) -> list[Path]: ...
    def new_file(self, title: str, name: str, kinds: str) -> Path | None: ...


class WindowState:
    changed = Signal()  # anything that is drawn
    frame_changed = Signal()  # just before `changed`
    said = Signal()
    pointed = Signal(object)  # the cursor's x, y in the frame
    looked_at = Signal(object)  # the Box to zoom to, or None for the whole Sun
    summoned = Signal(str)  # the name of a page, a dock or a window that is to show itself

    dialogs: Dialogs  # given by whatever shows this state

    @classmethod
    def on(cls, opened: Opened | None, annotator: str | None, device: str | None) -> WindowState:
        """With the first frame read. The model starts at the next `poll`."""
        state = cls()
        state.annotator, state.device = annotator or state.annotator, device
        if opened:
            state.show(opened)
        while state.tasks.holds_input:
            state.tasks.deliver(0.05)
        return state

    def __init__(self) -> None:
        self.settings, self.view = Settings.read(), View()
        self.tasks = Tasks(self._run)
        self.annotator = self.settings.annotator  # None until the person has said
        self.device: str | None = None
        self.session: Session | None = None
        self.message = Message()
        # napari's layers, by name, and those of them that are visible.
        self.layers = {stage.name: stage for stage in (FRAME, EDGE_MAP, PROBABILITY)}
        self.visible = {FRAME.name}
        # These three last until another frame is shown.
        self.marks: dict[str, Sequence[Mark]] = {}
        self.panes: Sequence[Pane] = ()
        self.stand_in: np.ndarray | None = None  # a picture in the place of the frame's
        self._parts: dict[Callable[[WindowState], Any], Any] = {}
        self._waiting: deque[Callable[[], object]] = deque()
        self._shown = ""
        self.view.events.connect(self.redraw)

    def part[Part](self, kind: Callable[[WindowState], Part]) -> Part:
        """This window's one instance of a class that keeps more state, made on first use."""
        if kind not in self._parts:
            self._parts[kind] = kind(self)
        return self._parts[kind]

    @property
    def editor(self) -> Editor | None:
        return self.session.editor if self.session else None

    @property
    def selected(self) -> Filament | None:
        return self.editor.selected if self.editor else None

    @property
    def is_blind(self) -> bool:
        return bool(self.session and self.session.bookmark.blind)

    @property
    def open_session(self) -> Session:
        if self.session is None:
            raise InputError("Open a folder of frames first.")
        if self.annotator is None:
            self.summoned.emit("Review")
            raise InputError("Give your name first: your labels are saved under it.")
        return self.session

    @property
    def open_editor(self) -> Editor:
        session = self.open_session
        if session.editor is None:
            raise InputError(session.problem)
        return session.editor

    def attempt(self, work: Callable[[], object]) -> None:
        """Do something for the person, in its turn, and tell them how it went.

        It waits while a stroke is worked out or a frame is read, so nothing is done out of order.
        """
        if self.tasks.holds_input:
            self._waiting.append(work)
        else:
            self._run(work)

    def _run(self, work: Callable[[], object]) -> None:
        try:
            outcome = work()
        except InputError as error:
            self.complain(str(error))
        else:
            if isinstance(outcome, str):
                self.say(outcome)

    def poll(self, patience: float = 0) -> None:
        """Take in what the tasks have finished. A window calls this whenever they wake it."""
        editor = self.editor
        self.tasks.deliver(patience)
        while self._waiting and not self.tasks.holds_input:
            self._run(self._waiting.popleft())
        is_painted = self.editor is editor  # a new frame is, before the model takes the cores
        if self.session and is_painted and not self.tasks.holds_input:
            self.session.poll()

    def settle(self) -> None:
        """Wait until every command has run, and the frame has its proposals."""
        while self.tasks.holds_input or self._waiting:
            self.poll(0.05)
        if self.session:
            self.session.wait()

    def say(self, text: str) -> None:
        self.message = Message(text)
        self.said.emit()

    def complain(self, text: str) -> None:
        self.message = Message(text, is_complaint=True)
        self.said.emit()

    def redraw(self) -> None:
        self.changed.emit()

    def open(self, paths: Sequence[Path], project: Project | None = None) -> None:
        """Frames go into a project that the person chose; otherwise each folder has its own."""
        current = self.session.project if self.session else None
        chosen = project or (current if current and not current.is_default else None)

        def find() -> Opened:
            known = chain.from_iterable(current.frames().values()) if current else ()
            return open_paths(paths, chosen, known)

        self._begin(find, self.annotator)

    def show(self, opened: Opened) -> None:
        self._begin(lambda: opened, self.annotator)

    def work_as(self, annotator: str) -> None:
        session = self.session
        if session and session.project.people.spelling(annotator) != session.annotator:
            self._begin(lambda: Opened(session.project, set(), ""), annotator)
        else:
            self.annotator = annotator
            self.redraw()

    def _begin(self, find: Callable[[], Opened], annotator: str | None) -> None:
        def prepare(_: object) -> tuple[Session, str]:
            opened = find()
            frames: Collection[str] = opened.frames
            session = Session(opened.project, annotator, self.device, frames, self.tasks)
            return session, opened.report

        def adopt(prepared: tuple[Session, str]) -> None:
            self.annotator = annotator
            self.adopt(*prepared)

        self.tasks.start(prepare, adopt, title="Opening", holds_input=True)

    def adopt(self, session: Session, report: str = "") -> None:
        """Show a session that was made with this state's tasks."""
        if self.session:
            self.session.close()
            session.keep_undo_of(self.session)
        self.session, session.waits = session, False
        session.frame_changed.connect(self._on_frame)
        session.changed.connect(self.redraw)
        session.failed.connect(self.complain)
        self._on_frame()
        if report:
            self.say(report)
        with suppress(InputError):  # only a convenience
            self.settings.change(last_project=session.project.folder)

    def _on_frame(self) -> None:
        assert self.session is not None
        self.marks, self.panes, self.stand_in = {}, (), None
        is_other, self._shown = self.session.name != self._shown, self.session.name
        self.message = Message(self.session.problem or "", bool(self.session.problem))
        self.frame_changed.emit()
        self.redraw()
        self.said.emit()
        if is_other:
            self.looked_at.emit(None)

    def draw(self, name: str, marks: Sequence[Mark]) -> None:
        """Put lines and tags on this frame, in the place of earlier ones of that name."""
        self.marks[name] = marks
        self.redraw()

    def show_layer(self, stage: Stage, is_visible: bool = True) -> None:
        """Have a napari layer of this picture, which then follows the frame."""
        self.layers[stage.name] = stage
        (self.visible.add if is_visible else self.visible.discard)(stage.name)
        self.redraw()

    def show_panes(self, panes: Sequence[Pane]) -> None:
        """Cover the canvas with pictures side by side; with none, uncover it."""
        self.panes = panes
        self.redraw()

    def visit(self, command: Callable[..., str | None], *arguments: Any, **options: Any) -> str:
        """Run a command of the editor that moves the selection, and follow it with the view."""
        outcome = command(self.open_editor, *arguments, **options)
        self.look_at_selection()
        return outcome or ""

    def look_at_selection(self) -> None:
        match self.editor and (self.editor.ringed or self.editor.selected):
            case Barb() as barb:
                self.looked_at.emit(Box.around(barb.line))
            case Filament() as filament:
                self.looked_at.emit(filament.mask.box)
            case _:
                self.looked_at.emit(None)

    def close(self) -> None:
        self.tasks.close()
        if self.session:
            self.session.close()
        self.session = None
        self._waiting.clear()
