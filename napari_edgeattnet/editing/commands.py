"""What the keys do to the selected filament and its frame. Each returns a line to show."""

from napari_edgeattnet.editing.editor import Editor
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import (
    Barb,
    BarbStatus,
    Box,
    Chirality,
    Decider,
    Filament,
    edits,
)
from napari_edgeattnet.project.workflow import Move
from napari_edgeattnet.solar.tracks import track_key
from napari_edgeattnet.wording import counted


def selected(editor: Editor) -> Filament:
    if editor.selected is None:
        raise InputError("Select a filament first: click it, or press <key:next_filament>.")
    return editor.selected


def select_next(editor: Editor, step: int = 1, *, pending_only: bool = False) -> None:
    """Go round the frame's filaments; with none left to go to, nothing is selected."""
    order = list(editor.labels.filaments)[::step]
    if editor.selected:
        place = order.index(editor.selected) + 1
        order = order[place:] + order[:place]
    editor.select(next((one for one in order if one.is_pending or not pending_only), None))


def accept(editor: Editor, *, blind: bool = False) -> str:
    """Accept the selected filament with its class, and go to the next that waits."""
    filament = editor.selected
    if filament:
        if blind and filament.in_scope and filament.class_is_offered:
            raise InputError("Blind mode: choose a class first, with 1, 2 or 3.")
        editor.update("accept", filament, edits.accept(filament))
    return _move_on(editor)


def toggle_scope(editor: Editor) -> str:
    filament = selected(editor)
    editor.update("scope", filament, edits.set_scope(filament, not filament.in_scope))
    if filament.in_scope:
        return "Out of scope: not exported, and not trained on as background. " + _move_on(editor)
    return "Back in scope."


def delete(editor: Editor) -> str:
    filament = selected(editor)
    later = editor.labels.filaments[editor.labels.filaments.index(filament) + 1 :]
    editor.commit("delete", edits.delete(editor.labels, filament), filament)
    editor.select(next((one for one in (*later, *editor.labels.pending) if one.is_pending), None))
    return "Deleted."


def _move_on(editor: Editor) -> str:
    select_next(editor, pending_only=True)
    waiting = len(editor.labels.pending)
    return (
        f"{waiting} to go."
        if waiting
        else "All checked. Add any that were missed, then press <key:done>."
    )


def set_class(editor: Editor, chirality: Chirality) -> str:
    filament = selected(editor)
    if (filament.chirality, filament.class_by) != (chirality, Decider.CHOSEN):
        editor.update("class", filament, edits.set_class(filament, chirality))
    return f"Class: {chirality.word}."


def toggle_done(editor: Editor, *, blind: bool = False, despite_faults: bool = False) -> str:
    labels = editor.labels
    if editor.state.is_finished:
        editor.commit("reopen", labels, move=Move.REOPEN)
        return "Reopened: this frame is not exported until it is done again."
    unchosen = sum(one.class_is_offered for one in labels.in_scope)
    if blind and unchosen:
        raise InputError(f"Blind mode: {counted(unchosen, 'filament')} without a class yet.")
    broken = sum(fault.fix is not None for _, fault in editor.faults())
    if broken and not despite_faults:
        raise InputError(
            f"{counted(broken, 'check')} to fix first, with <key:fix>. "
            "<key:done_anyway> finishes anyway."
        )
    editor.commit("done", edits.accept_outlines(labels), move=Move.FINISH)
    unseen = sum(one.class_by is Decider.MODEL for one in labels.in_scope)
    kept = f"; {counted(unseen, 'filament')} kept the model's class" if unseen else ""
    return f"Frame done{kept}. <key:next_frame> goes on."


def fix_fault(editor: Editor) -> str:
    """Fix the selected filament's first fault, or else the frame's."""
    fixable = [(one, fault.text, fault.fix) for one, fault in editor.faults() if fault.fix]
    if not fixable:
        raise InputError("There is nothing to fix on this frame.")
    filament, text, fix = min(fixable, key=lambda entry: entry[0] is not editor.selected)
    editor.select(filament)
    editor.update("fix", filament, fix())
    return f"Fixed: {text.lower()}."


def skip(editor: Editor, reason: str) -> str:
    editor.commit("skip", editor.labels, move=Move.SKIP, reason=reason)
    return "Skipped. Any edit takes the frame up again."


def set_track(editor: Editor, other: str | None) -> str:
    """Join the selected filament to another's track, or with None start a new track at it."""
    filament = selected(editor)
    own = track_key(editor.frame.name, filament.id)
    is_undoing = other is None and filament.track is not None
    editor.update("track", filament, filament.updated(track=None if is_undoing else other or own))
    if is_undoing:
        return "Linked by position again."
    return "Joined to that track." if other else "A new track starts here."


def refit(editor: Editor, *, looser: bool) -> str:
    filament, contrast = selected(editor), editor.stages.contrast
    if looser:
        avoid = editor.neighbours_of(filament, near=filament.mask.box.grown(4))
        editor.update("loosen", filament, edits.loosen(filament, contrast, avoid))
    else:
        editor.update("tighten", filament, edits.tighten(filament, contrast))
    return "Loosened." if looser else "Tightened."


def reset_spine(editor: Editor) -> str:
    filament = selected(editor)
    editor.update("automatic spine", filament, edits.reset_spine(filament))
    return "The spine follows the outline."


def take_candidate(editor: Editor, candidate: Filament) -> str:
    taken = candidate.updated(outline_by=candidate.outline_by.accepted)
    editor.commit("take candidate", editor.labels.adding(taken), taken)
    return "Candidate taken."


def take_ghost(editor: Editor, ghost: Barb) -> str:
    filament, (root, tip) = selected(editor), ghost.line
    avoid = editor.neighbours_of(filament, near=Box.around(ghost.line).grown(30))
    barbed = edits.add_barb(filament, root, tip, editor.stages.contrast, avoid)
    editor.update("take barb", filament, barbed)
    return "Barb taken."


def remove_barb(editor: Editor, filament: Filament, barb: Barb) -> str:
    editor.update("remove barb", filament, edits.remove_barb(filament, barb))
    return "Barb removed."


def doubt_barb(editor: Editor, filament: Filament, barb: Barb) -> str:
    editor.update("uncertain barb", filament, edits.doubt_barb(filament, barb))
    return "Barb counts again." if barb.status is BarbStatus.UNCERTAIN else "Barb marked uncertain."
