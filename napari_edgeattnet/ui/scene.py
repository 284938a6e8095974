"""What is drawn over the frame, from the bottom up."""

from napari_edgeattnet.editing import Editor
from napari_edgeattnet.ui import drawing, palette, versions
from napari_edgeattnet.ui.commands import field
from napari_edgeattnet.ui.drawing import Dash, Mark
from napari_edgeattnet.ui.stages import EDGE_MAP, PROBABILITY
from napari_edgeattnet.ui.state import WindowState


def marks(state: WindowState) -> list[Mark]:
    editor, view = state.editor, state.view
    if editor is None or view.hides_overlays:
        return []
    found: list[Mark] = [*drawing.guide(editor.frame.disk)] if view.has_guide else []
    if view.stage not in (EDGE_MAP, PROBABILITY):  # lines would lie on just what these show
        found += _filaments(state, editor)
    found += field.marks(state, editor)
    found += [mark for group in state.marks.values() for mark in group]
    if view.has_numbers:
        found += [
            drawing.number(
                one, place, editor.is_pending(one), one is editor.selected, state.is_blind
            )
            for place, one in enumerate(editor.labels.filaments, 1)
        ]
    return found


def _filaments(state: WindowState, editor: Editor) -> list[Mark]:
    comparison = state.session.comparison if state.session else None
    sides, selected, blind = comparison.sides if comparison else {}, editor.selected, state.is_blind
    found: list[Mark] = []
    for one in [] if sides else editor.faint:
        found += drawing.outline(one, palette.SUGGESTED, Dash.DOTTED, 1.6)
    if comparison:
        found += versions.disputes(comparison)
    for one in sorted(editor.labels.filaments, key=lambda one: one is selected):
        colour, dash, _ = drawing.state_style(one, editor.is_pending(one))
        if one.in_scope:
            lines = drawing.anatomy(one, blind, 2 if one is selected else 1.2)
            found += [line._replace(least_zoom=drawing.AFAR) for line in lines]
        if one is selected and state.view.tool.is_brush:
            found += drawing.pixel_edges(one, colour, dash)
        else:
            found += drawing.outline(one, colour, dash, 1.8 if one is selected else 1.2)
    if selected and selected.in_scope:
        found = [*drawing.streaks(selected, blind), *found]  # beneath the barbs
        found += drawing.ghosts(selected, editor.ghosts, blind)
        found += drawing.bearings(selected, blind)
    if ringed := editor.ringed:
        found += drawing.ring(ringed, editor.frame.disk.scale)
    return found
