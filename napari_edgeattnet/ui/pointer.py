"""The mouse, in the frame's pixels. It collects a stroke; `editing.gestures` says what it means."""

from collections.abc import Collection
from contextlib import suppress

import numpy as np
from psygnal import Signal

from napari_edgeattnet.editing import Editor, commands, gestures
from napari_edgeattnet.editing.gestures import Force, Gesture
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Filament, Mask
from napari_edgeattnet.tasks import Task
from napari_edgeattnet.ui import drawing, palette
from napari_edgeattnet.ui.drawing import Line
from napari_edgeattnet.ui.state import Tool, WindowState

SHIFT, CTRL = "Shift", "Ctrl"
# On the screen.
_REACH = 7
_LONGEST_CLICK = 4
# By whether Shift is held, and whether Ctrl is.
_FORCES = {(True, False): Force.EDGE, (False, True): Force.BARB, (True, True): Force.BODY}
_PREVIEW = "preview"


class Pointer:
    changed = Signal()  # what is drawn at the cursor

    def __init__(self, state: WindowState) -> None:
        self._state = state
        self.pixel = 1.0  # frame pixels to one of the screen; the canvas keeps it current
        self.point: np.ndarray | None = None
        self.caption = ""  # what letting go, or a click, would do
        self._preview: list[Line] = []
        self._stroke: list[np.ndarray] = []
        self._editor: Editor | None = None  # that the stroke began on
        self._tool, self._held = Tool.SELECT, frozenset[str]()
        self._wheel = 0.0
        state.frame_changed.connect(self.cancel)

    @property
    def is_pressed(self) -> bool:
        return bool(self._stroke)

    @property
    def lines(self) -> list[Line]:
        view = self._state.view
        if len(self._stroke) > 1 and self._tool is not Tool.SELECT:
            stroke = np.array(self._stroke)
            if self._tool.is_brush:
                edges = drawing.rim(Mask.of_stroke(stroke, view.brush))
                return [Line(edge, palette.CURSOR) for edge in edges]
            return [*self._preview, Line(stroke, palette.CURSOR, 2)]
        if view.tool.is_brush and self.point is not None:
            return [Line(drawing.circle(self.point, view.brush / 2), palette.CURSOR)]
        return self._preview

    def press(self, point: np.ndarray, held: Collection[str] = ()) -> bool:
        """Gives whether the drag that may follow is ours; if not, it pans."""
        self._editor, self._tool = self._state.editor, self._state.view.tool
        if self._editor is None or self._state.view.is_panning:
            return False
        self._stroke, self._held = [point], frozenset(held)
        self._show("", [])
        return self._tool is not Tool.SELECT or bool(held)

    def move(self, point: np.ndarray, held: Collection[str] = ()) -> None:
        """The keys count as they are held now, so a wrong guess can be overruled in mid-stroke."""
        self.point, self._held = point, frozenset(held)
        if self._stroke:
            self._stroke.append(point)
            self.changed.emit()
            self._seek_preview()
        elif editor := self._state.editor:
            self._state.pointed.emit(point)
            self._show(*self._hover(editor, point))

    def release(self, point: np.ndarray, held: Collection[str] = ()) -> None:
        state, editor, tool = self._state, self._editor, self._tool
        if not self._stroke or editor is None:
            return
        stroke, reach, keys = np.array([*self._stroke, point]), self._reach, frozenset(held)
        is_click = np.hypot(*(stroke - stroke[0]).T).max() <= _LONGEST_CLICK * self.pixel
        self.cancel()

        def act() -> str | None:
            if state.open_editor is not editor:
                return None
            if is_click and (keys or not tool.is_brush):
                return _click(editor, stroke[0], reach, keys)
            if tool is not Tool.SELECT:
                self._make(editor, self._gesture(editor, tool, stroke, reach, keys), stroke)
            return None

        state.attempt(act)

    def leave(self) -> None:
        self.point = None
        if not self._stroke:
            self._show("", [])

    def cancel(self) -> bool:
        """Drop the stroke that is being drawn. Gives whether there was one."""
        was_drawing, self._stroke = bool(self._stroke), []
        self._state.tasks.cancel(_PREVIEW)
        self._show("", [])
        return was_drawing

    def scroll(self, point: np.ndarray, notches: float) -> None:
        self._wheel += notches  # a trackpad sends many small steps
        if abs(self._wheel) >= 1:
            looser, self._wheel, state = self._wheel > 0, 0.0, self._state
            state.attempt(lambda: gestures.wheel(state.open_editor, point, looser=looser))

    @property
    def _reach(self) -> float:
        return _REACH * self.pixel

    def _show(self, caption: str, preview: list[Line]) -> None:
        is_news = caption != self.caption or preview or self._preview
        self.caption, self._preview = caption, preview
        if is_news or not self._stroke:
            self.changed.emit()

    def _hover(self, editor: Editor, point: np.ndarray) -> tuple[str, list[Line]]:
        """What a click would act on."""
        tool, scale, reach = self._state.view.tool, editor.frame.disk.scale, self._reach
        if self._held:
            if found := gestures.barb_at(editor, point, reach):
                verb = "Mark barb uncertain" if SHIFT in self._held else "Remove barb"
                return verb, drawing.ring(found[1], scale)
        elif not tool.is_brush:
            if ghost := gestures.ghost_at(editor, point, reach):
                return "Click to add this barb", drawing.ring(ghost, scale)
            if tool is Tool.SHAPE and (found := gestures.tip_at(editor, point, reach)):
                return "Drag to aim this barb", drawing.ring(found[1], scale)
            if faint := gestures.candidate_at(editor, point, reach):
                return "Click to add this filament", drawing.outline(faint, palette.SUGGESTED)
        return "", []

    def _gesture(
        self, editor: Editor, tool: Tool, stroke: np.ndarray, reach: float, held: frozenset[str]
    ) -> Gesture:
        if tool.is_brush:
            return gestures.brush(editor, stroke, self._state.view.brush, tool.value)
        if tool is Tool.SPINE:
            return gestures.spine(editor, stroke, reach)
        return gestures.shape(editor, stroke, reach, _FORCES.get((SHIFT in held, CTRL in held)))

    def _seek_preview(self) -> None:
        """One at a time, and then again if the stroke has gone on."""
        editor, tool, tasks = self._editor, self._tool, self._state.tasks
        if editor is None or tool is Tool.SELECT or _PREVIEW in tasks:
            return
        stroke, reach, held = np.array(self._stroke), self._reach, self._held

        def find(task: Task[tuple[str, list[Line]]]) -> tuple[str, list[Line]]:
            with suppress(InputError):  # half a stroke often means nothing yet
                gesture = self._gesture(editor, tool, stroke, reach, held)
                caption = "\n".join(filter(None, [gesture.name.capitalize(), gesture.warning]))
                if caption != self.caption:  # the name need not wait for the shape
                    task.post(lambda: self._show(caption, []))
                results = gesture.result() if gesture.is_quick and not tool.is_brush else []
                shapes = [one.spine for one in results]
                if tool is not Tool.SPINE:
                    shapes = drawing.new_edges(gesture.old, results)
                return caption, [Line(shape, palette.SUGGESTED, 2.5) for shape in shapes]
            return "", []

        def show(found: tuple[str, list[Line]]) -> None:
            self._show(*found)
            if len(self._stroke) > len(stroke):
                self._seek_preview()

        if np.hypot(*(stroke - stroke[0]).T).max() > _LONGEST_CLICK * self.pixel:
            tasks.start(find, show, key=_PREVIEW)

    def _make(self, editor: Editor, gesture: Gesture, stroke: np.ndarray) -> None:
        """Work the gesture out in the background. The stroke stays in sight until it is saved."""
        state = self._state

        def commit(new: list[Filament]) -> str:
            self._show("", [])
            outcome = gesture.commit(editor, new)
            if state.view.tool is Tool.NEW:
                state.view.tool = Tool.PAINT  # further strokes belong to the new filament
            return outcome

        def refuse(error: InputError) -> None:
            self._show("", [])
            state.complain(str(error))

        self._show(f"{gesture.name.capitalize()}…", [Line(stroke, palette.CURSOR, 2)])
        state.tasks.start(lambda _: gesture.result(), commit, failed=refuse, holds_input=True)


def _click(editor: Editor, point: np.ndarray, reach: float, held: frozenset[str]) -> str:
    if not held:
        return gestures.click(editor, point, reach)
    found = gestures.barb_at(editor, point, reach)
    if found is None:
        raise InputError("There is no barb there.")
    return (commands.doubt_barb if SHIFT in held else commands.remove_barb)(editor, *found)
