"""Stepping through barbs, ghosts and faint candidates, and acting on the one that is ringed."""

from collections.abc import Callable, Sequence

from napari_edgeattnet.editing import commands
from napari_edgeattnet.editing.editor import Editor
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Barb, Filament


def step_barb(editor: Editor, step: int) -> str:
    barbs = commands.selected(editor).barbs
    if not barbs:
        raise InputError("This filament has no barbs. Add one with <key:shape>, dragging outwards.")
    place = _ring_next(editor, barbs, step)
    return f"Barb {place}. <key:remove_barb> removes it, <key:doubt_barb> doubts it."


def on_barb(editor: Editor, command: Callable[[Editor, Filament, Barb], str]) -> str:
    """Act on the ringed barb. If that removes it, the next one is ringed."""
    filament, barb = commands.selected(editor), editor.ringed
    if not isinstance(barb, Barb) or barb not in filament.barbs:
        raise InputError("Step to a barb first, with <key:next_barb>.")
    outcome = command(editor, filament, barb)
    editor.ring(next(iter(commands.selected(editor).barbs[filament.barbs.index(barb) :]), None))
    return outcome


def step_offer(editor: Editor, step: int) -> str:
    """Through the selected filament's ghosts; with none selected, through the faint candidates."""
    if editor.analysis is None:
        raise InputError("Suggestions need the model, which is not ready.")
    if editor.selected:
        editor.find_ghosts()
        if not editor.ghosts:
            raise InputError("No barb is suggested for this filament.")
        ringed = _ring_next(editor, editor.ghosts, step)
        return f"Suggested barb {ringed}. <key:take_suggestion> takes it."
    if not editor.faint:
        raise InputError("This frame has no faint candidates left.")
    # The last one may have been taken since, and the round goes on from there.
    order, left = editor.analysis.faint[::step], editor.faint
    place = order.index(editor.last_candidate) + 1 if editor.last_candidate in order else 0
    candidate = next(one for one in order[place:] + order[:place] if one in left)
    editor.last_candidate = candidate
    editor.ring(candidate)
    ringed = f"{left.index(candidate) + 1} of {len(left)}"
    return f"Faint candidate {ringed}. <key:take_suggestion> takes it."


def take_offer(editor: Editor) -> str:
    """Take the ringed ghost and ring the next, or take the ringed candidate."""
    ringed, ghosts = editor.ringed, editor.ghosts
    if isinstance(ringed, Filament):
        return commands.take_candidate(editor, ringed)
    if ringed is None or ringed not in ghosts:
        raise InputError("Step to a suggestion first, with <key:next_suggestion>.")
    outcome = commands.take_ghost(editor, ringed)
    later = ghosts[ghosts.index(ringed) + 1 :]
    editor.ring(next((ghost for ghost in later if ghost in editor.ghosts), None))
    return outcome + " <key:take_suggestion> takes the next." * bool(editor.ringed)


def _ring_next(editor: Editor, barbs: Sequence[Barb], step: int) -> str:
    """Gives its place, as in "2 of 5"."""
    ringed = editor.ringed
    place = (barbs.index(ringed) + step if ringed in barbs else min(step, 0)) % len(barbs)
    editor.ring(barbs[place])
    return f"{place + 1} of {len(barbs)}"
