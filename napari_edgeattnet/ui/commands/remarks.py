"""A filament's type, its note and the basis of its class."""

from napari_edgeattnet.editing.commands import selected
from napari_edgeattnet.filaments import Basis, FilamentType, edits
from napari_edgeattnet.ui.state import WindowState

TYPES: list[FilamentType | None] = [None, *FilamentType]
BASES: list[Basis | None] = [None, *Basis]


def set_type(state: WindowState, kind: FilamentType | None) -> str:
    filament = selected(state.open_editor)
    if kind != filament.type:
        state.open_editor.update("type", filament, edits.set_type(filament, kind))
    return f"Type: {kind or 'not given'}."


def set_basis(state: WindowState, basis: Basis | None) -> str:
    filament = selected(state.open_editor)
    if basis != filament.basis:
        state.open_editor.update("basis", filament, edits.set_basis(filament, basis))
    return f"Class read from: {basis or 'not given'}."


def next_type(state: WindowState) -> str:
    return set_type(state, TYPES[(TYPES.index(selected(state.open_editor).type) + 1) % len(TYPES)])


def next_basis(state: WindowState) -> str:
    place = BASES.index(selected(state.open_editor).basis)
    return set_basis(state, BASES[(place + 1) % len(BASES)])


def write_note(state: WindowState) -> str:
    editor = state.open_editor
    asked = selected(editor)
    text = state.dialogs.text("Note", "On this filament; it is exported with it:", asked.note)
    filament = editor.labels.find(asked.id)  # proposals may have come meanwhile
    if filament is None or text is None or text == filament.note:
        return ""
    editor.update("note", filament, edits.set_note(filament, text))
    return "Noted." if text else "Note removed."
