"""The labelling commands that need the window's state, and not the editor alone."""

from collections.abc import Callable

from napari_edgeattnet.editing import Editor, commands, stepping
from napari_edgeattnet.ui.pointer import Pointer
from napari_edgeattnet.ui.state import Tool, WindowState

_BRUSHES = (1, 2, 3, 4, 6, 8, 11, 15, 20, 28, 40, 60)


def accept(state: WindowState) -> str:
    return state.visit(commands.accept, blind=state.is_blind)


def toggle_done(state: WindowState, anyway: bool = False) -> str:
    editor = state.open_editor
    outcome = commands.toggle_done(editor, blind=state.is_blind, despite_faults=anyway)
    if editor.state.is_finished:
        state.visit(Editor.select, None)
    return outcome


def skip(state: WindowState) -> str | None:
    editor = state.open_editor
    reason = state.dialogs.text("Skip this frame", "Why?", editor.flaw or "")
    return None if reason is None else commands.skip(editor, reason)


def step_offer(state: WindowState, step: int) -> None:
    editor = state.open_editor
    state.tasks.start(
        lambda _: editor.find_ghosts(),
        lambda _: state.visit(stepping.step_offer, step),
        holds_input=True,
    )


def take_offer(state: WindowState) -> str:
    outcome = stepping.take_offer(state.open_editor)
    if state.open_editor.ringed:
        state.look_at_selection()
    return outcome


def undo(state: WindowState) -> str:
    return f"Undone: {_travel(state, Editor.undo)}."


def redo(state: WindowState) -> str:
    return f"Redone: {_travel(state, Editor.redo)}."


def _travel(state: WindowState, step: Callable[[Editor], str]) -> str:
    """The view moves only if the change is to another filament, which may be out of sight."""
    editor = state.open_editor
    before, action = editor.selected, step(editor)
    if before and editor.selected and not before.mask.shared_area(editor.selected.mask):
        state.look_at_selection()
    return action


def choose_tool(state: WindowState, tool: Tool) -> None:
    state.part(Pointer).cancel()
    state.view.tool = tool


def resize_brush(state: WindowState, step: int) -> str:
    place = _BRUSHES.index(state.view.brush) + step
    state.view.brush = _BRUSHES[min(max(place, 0), len(_BRUSHES) - 1)]
    return f"Brush: {state.view.brush} px."


def toggle_blind(state: WindowState) -> None:
    state.open_session.set_blind(not state.is_blind)


def back_out(state: WindowState) -> str:
    """Drop the stroke, or else close the side-by-side view, or else show the whole Sun."""
    if state.part(Pointer).cancel():
        return ""
    if state.panes:
        state.show_panes(())
        return ""
    state.summoned.emit("Upright")
    return state.visit(Editor.select, None)
