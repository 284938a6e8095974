"""What the dock says about a filament and a frame."""

from typing import NamedTuple

from napari_edgeattnet.coco import State
from napari_edgeattnet.editing import Editor
from napari_edgeattnet.filaments import BarbStatus, Chirality, Decider, Filament
from napari_edgeattnet.review import Session
from napari_edgeattnet.review.queue import Queue
from napari_edgeattnet.ui.canvas.drawing import is_veiled
from napari_edgeattnet.wording import counted

_MARKS = {
    State.PROPOSED: "",
    State.UNLABELLED: "",
    State.DONE: "✓ done",
    State.APPROVED: "✓✓ approved",
    State.SENT_BACK: "↩ sent back",
}


class Note(NamedTuple):
    """A reviewer's comment, or a check that fails."""

    text: str
    filament: Filament | None
    is_fixable: bool = False


def notes(editor: Editor, blind: bool) -> list[Note]:
    labels = editor.labels
    numbers = {one: f"#{number} " for number, one in enumerate(labels.filaments, 1)}
    pinned = ((labels.find(one.filament), one) for one in editor.comments if one.is_open)
    found = [Note(f"{numbers[at] if at else ''}{one.author}: {one.text}", at) for at, one in pinned]
    for filament, fault in sorted(editor.faults(), key=lambda entry: entry[1].fix is None):
        if fault.fix or not is_veiled(filament, blind):
            found.append(Note(numbers[filament] + fault.text, filament, fault.fix is not None))
    return found


def frame_mark(session: Session, name: str) -> str:
    queue = session.queue
    is_reviewing = session.bookmark.comparing
    state = (
        queue.team_state(name) if is_reviewing else queue.own_state(name, session.bookmark.blind)
    )
    return _MARKS.get(state, state) or _flaw(queue, name)


def standing(queue: Queue, name: str) -> str:
    states = (
        f"{one.author}: {one.state}"
        for one in queue.headers[name]
        if one.state is not State.PROPOSED
    )
    return ", ".join(filter(None, [_flaw(queue, name), *states]))


def _flaw(queue: Queue, name: str) -> str:
    flaw = queue.surveys[name].flaw
    return f"⚠ {flaw.partition(':')[0] if ':' in flaw else 'unusable'}" if flaw else ""


def frame_warning(editor: Editor) -> str:
    flaw = editor.flaw and f"{editor.flaw.capitalize()}. Shift+K skips it."
    return " ".join(filter(None, [flaw, editor.frame.caution, editor.remark]))


def filament_row(
    number: int, filament: Filament, blind: bool, is_finished: bool
) -> tuple[str, ...]:
    word = "?" if is_veiled(filament, blind) else filament.chirality.word
    unchecked = "model's class" if is_finished else "to check"
    state = "out of scope" if not filament.in_scope else unchecked if filament.is_pending else "✓"
    sure = "" if filament.confidence is None else f"{filament.confidence:.2f}"
    return str(number), word, str(filament.mask.area), sure, state


def evidence(filament: Filament, blind: bool) -> str:
    found = filament.evidence
    if found is None or is_veiled(filament, blind):
        return (
            f"{counted(len(filament.barbs), 'barb')}.\nBlind: choose a class to see the evidence."
        )
    doubted = sum(barb.status is BarbStatus.UNCERTAIN for barb in filament.barbs)
    square = len(filament.barbs) - found.right - found.left - doubted
    extras = [
        f", {count} {word}" for word, count in (("square", square), ("uncertain", doubted)) if count
    ]
    threads = found.threads_say.word.lower() if found.threads_say.sign else "no slant"
    plainest = [streak.bearing for streak in found.streaks]
    right, left = plainest.count(Chirality.RIGHT), plainest.count(Chirality.LEFT)
    suggestion = (
        f"{found.suggestion.word} ({found.withheld or f'{min(found.confidence, 0.99):.0%}'})"
    )
    lines = [
        f"Suggested: {suggestion}",
        f"Barbs: {found.right} right, {found.left} left{''.join(extras)}",
        f"Threads: {threads} (plainest: {right} right, {left} left)",
    ]
    if filament.class_by is not Decider.MODEL:
        lines[0] = f"{filament.chirality.word}, {filament.class_by}. {lines[0]}"
    return "\n".join(lines)


def warnings(filament: Filament, blind: bool) -> str:
    if filament.evidence is None or is_veiled(filament, blind):
        return ""
    notes = {
        "Barbs and threads disagree.": filament.evidence.is_divided,
        f"The evidence is against {filament.chirality.word}.": filament.class_is_contradicted,
    }
    return " ".join(note for note, applies in notes.items() if applies)


def next_step(editor: Editor) -> str:
    """Shown while nothing is selected."""
    labels = editor.labels
    if editor.awaits_proposals:
        return "The model is looking…"
    if editor.state is State.SENT_BACK:
        return "Sent back. Click a comment to go to its filament, then press D again."
    if editor.state is State.SKIPPED:
        return "Skipped. Any edit takes it up again."
    if editor.state.is_finished:
        corrects = editor.record.corrects
        source = f", starting from {corrects}'s labels" if corrects else ""
        return f"This frame is {editor.state}{source}.\nPress → for the next."
    if labels.pending:
        return f"{counted(len(labels.pending), 'proposal')} to check.\nPress A to go through them."
    return "Nothing left to check. Trace any missed filament with W, then press D."


def model_line(session: Session) -> str:
    analysis = session.editor and session.editor.analysis
    return (
        f"{analysis.model_name} on the {analysis.model.device}" if analysis else "Model: not ready"
    )
