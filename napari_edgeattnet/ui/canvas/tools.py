"""The mouse. It collects strokes and previews them; `editing.gestures` says what they mean."""

import time
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from typing import TYPE_CHECKING, Any

import numpy as np

from napari_edgeattnet.editing import Editor, commands, gestures
from napari_edgeattnet.editing.gestures import Force
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Mask
from napari_edgeattnet.ui.canvas import drawing
from napari_edgeattnet.ui.canvas.drawing import Lines
from napari_edgeattnet.ui.canvas.layers import POINTER
from napari_edgeattnet.ui.canvas.pen import recording

if TYPE_CHECKING:
    from napari_edgeattnet.ui.workspace import Workspace

# On the screen.
_REACH = 7
_LONGEST_CLICK = 4

# By whether Shift is held, and whether Ctrl is.
_FORCES = {(True, False): Force.EDGE, (False, True): Force.BARB, (True, True): Force.BODY}


class Tool(Enum):
    """Each tool's value is its hint."""

    SELECT = "Click a filament to select it, or anything pink to take it. Drag pans, scroll zooms."
    SHAPE = "Out: barb. In: notch. On an edge: redraw. Along: trace. Across: split. Space pans."
    SPINE = "Drag the spine aside, or draw it anew from end to end. Shift+S makes it automatic."
    PAINT = "Paint onto the selected filament. [ and ] size the brush. Space pans."
    ERASE = "Erase from the selected filament. [ and ] size the brush. Space pans."
    NEW = "Paint a new filament. [ and ] size the brush. Space pans."

    @property
    def is_brush(self) -> bool:
        return self in (Tool.PAINT, Tool.ERASE, Tool.NEW)


def _force(event: Any) -> Force | None:
    """The keys count as they are held now, so a wrong guess can be overruled in mid-stroke."""
    held = {key.name for key in event.modifiers}
    return _FORCES.get(("Shift" in held, bool(held & {"Control", "Meta"})))


class Mouse:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.tool = Tool.SELECT
        self.brush = 8  # frame pixels
        self.is_panning = False
        self._is_cancelled = self._is_dragging = False
        self._wheel = 0.0

    def cancel(self) -> bool:
        """Drop the stroke that is being drawn, if there is one."""
        self._is_cancelled = True
        return self._is_dragging

    def on_drag(self, _layer: object, event: Any) -> Iterator[None]:
        workspace, editor = self._workspace, self._workspace.editor
        if editor is None or event.button != 1 or self.is_panning or "Alt" in event.modifiers:
            return
        layers, tool = workspace.canvas.layers, self.tool
        modifiers = {key.name for key in event.modifiers}
        is_drawing = tool is not Tool.SELECT
        event.handled = is_drawing or bool(modifiers)
        points, pressed = [layers.point_at(event.position)], np.array(event.pos)
        has_moved, self._is_cancelled, previewed = False, False, 0.0
        with recording(workspace.canvas.widget) as passed:
            yield
            while True:
                steps = np.subtract([*passed, event.pos], pressed)
                has_moved |= bool(np.hypot(*steps.T).max() > _LONGEST_CLICK)
                if is_drawing and passed:
                    points += layers.points_beside(event.position, np.subtract(passed, event.pos))
                passed.clear()
                if event.type != "mouse_move":
                    break
                self._is_dragging = is_drawing
                if is_drawing and not self._is_cancelled and time.monotonic() > previewed:
                    started = time.monotonic()
                    self._preview(editor, tool, np.array(points), _force(event))
                    previewed = started + 3 * (time.monotonic() - started)  # leave time to paint
                yield
        points.append(layers.point_at(event.position))
        self._is_dragging = False
        layers.show_lines(POINTER, [])
        if self._is_cancelled or workspace.editor is not editor:
            return
        if not has_moved and (modifiers or not tool.is_brush):
            workspace.attempt(lambda: self._click(editor, points[0], modifiers))
        elif is_drawing:
            stroke, force = np.array(points), _force(event)
            workspace.attempt(lambda: self._gesture(editor, tool, stroke, force).apply(editor))
            if tool is Tool.NEW:
                workspace.choose_tool(Tool.PAINT)  # further strokes belong to the new filament

    def on_move(self, _layer: object, event: Any) -> None:
        """Show the brush, or the barb or ghost that a click would act on."""
        editor, layers = self._workspace.editor, self._workspace.canvas.layers
        if editor is None or event.is_dragging:
            return
        point, lines = layers.point_at(event.position), []
        self._workspace.pointed.emit(point)
        if self.tool.is_brush:
            lines = [Lines(drawing.segments(drawing.circle(point, self.brush / 2)), drawing.CURSOR)]
        elif not event.modifiers and (ghost := gestures.ghost_at(editor, point, self._reach)):
            lines = [drawing.ring(ghost, editor.frame.disk.scale)]
        elif (self.tool is Tool.SHAPE or event.modifiers) and (
            held := gestures.barb_at(editor, point, self._reach)
        ):
            lines = [drawing.ring(held[1], editor.frame.disk.scale)]
        layers.show_lines(POINTER, lines)

    def on_wheel(self, _layer: object, event: Any) -> None:
        editor = self._workspace.editor
        if editor and "Shift" in event.modifiers:
            self._wheel += sum(event.delta)  # a trackpad sends many small steps
            if abs(self._wheel) >= 1:
                looser, self._wheel = self._wheel > 0, 0.0
                point = self._workspace.canvas.layers.point_at(event.position)
                self._workspace.attempt(lambda: gestures.wheel(editor, point, looser=looser))

    @property
    def _reach(self) -> float:
        return _REACH * self._workspace.canvas.layers.pixels_per_screen_pixel()

    def _click(self, editor: Editor, point: np.ndarray, modifiers: set[str]) -> str:
        if not modifiers:
            return gestures.click(editor, point, self._reach)
        held = gestures.barb_at(editor, point, self._reach)
        if held is None:
            raise InputError("There is no barb there.")
        return (commands.doubt_barb if "Shift" in modifiers else commands.remove_barb)(
            editor, *held
        )

    def _gesture(
        self, editor: Editor, tool: Tool, stroke: np.ndarray, force: Force | None
    ) -> gestures.Gesture:
        if tool.is_brush:
            return gestures.brush(editor, stroke, self.brush, tool.name.lower())
        if tool is Tool.SPINE:
            return gestures.spine(editor, stroke, self._reach)
        return gestures.shape(editor, stroke, self._reach, force)

    def _preview(self, editor: Editor, tool: Tool, stroke: np.ndarray, force: Force | None) -> None:
        lines = [Lines(drawing.segments(stroke), drawing.CURSOR)]
        if tool.is_brush:
            lines = [Lines(drawing.rim(Mask.of_stroke(stroke, self.brush)), drawing.CURSOR)]
        else:
            with suppress(InputError):  # half a stroke often means nothing yet
                gesture = self._gesture(editor, tool, stroke, force)
                self._workspace.say(f"Let go to {gesture.name}; Esc cancels. {gesture.warning}")
                for new in gesture.result() if gesture.is_quick else ():
                    shape = (
                        drawing.segments(new.spine) if tool is Tool.SPINE else drawing.rim(new.mask)
                    )
                    lines.append(Lines(shape, drawing.FAINT))
        self._workspace.canvas.layers.show_lines(POINTER, lines)
