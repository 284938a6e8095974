"""The labelling keys that need the view or the mouse, and not the editor alone."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from napari_edgeattnet.editing import Editor
from napari_edgeattnet.ui.canvas.layers import POINTER

if TYPE_CHECKING:
    from napari_edgeattnet.ui.workspace import Workspace

_BRUSHES = (1, 2, 3, 4, 6, 8, 11, 15, 20, 28, 40, 60)


def undo(work: Workspace) -> str:
    return f"Undone: {_travel(work, Editor.undo)}."


def redo(work: Workspace) -> str:
    return f"Redone: {_travel(work, Editor.redo)}."


def _travel(work: Workspace, step: Callable[[Editor], str]) -> str:
    """The view moves only if the change is to another filament, which may be out of sight."""
    editor = work.open_editor
    before, action = editor.selected, step(editor)
    if before and editor.selected and not before.mask.shared_area(editor.selected.mask):
        work.canvas.zoom_to_selection()
    return action


def resize_brush(work: Workspace, step: int) -> str:
    place = _BRUSHES.index(work.mouse.brush) + step
    work.mouse.brush = _BRUSHES[min(max(place, 0), len(_BRUSHES) - 1)]
    return f"Brush: {work.mouse.brush} px."


def toggle_contrast_lock(work: Workspace) -> None:
    work.canvas.is_contrast_locked ^= True
    work.canvas.redraw()


def toggle_blind(work: Workspace) -> None:
    work.canvas.is_blind ^= True
    work.open_session.set_blind(work.canvas.is_blind)


def back_out(work: Workspace) -> str:
    if not work.mouse.cancel():
        work.visit(Editor.select, None)
    work.canvas.layers.show_lines(POINTER, [])
    return ""
