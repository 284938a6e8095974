"""What the dock says about a filament and a frame."""

from napari_edgeattnet.filaments import BarbStatus, Decider, Filament, State
from napari_edgeattnet.review import Editor, Session
from napari_edgeattnet.ui.drawing import is_veiled
from napari_edgeattnet.wording import counted

STATE_MARKS: dict[State | None, str] = {State.DONE: "✓ done", State.IN_PROGRESS: "… started"}


def filament_row(number: int, filament: Filament, blind: bool) -> tuple[str, ...]:
    word = "?" if is_veiled(filament, blind) else filament.chirality.word
    state = "out of scope" if not filament.in_scope else "to check" if filament.is_pending else "✓"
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
    suggestion = f"{found.suggestion.word} ({found.withheld or f'{found.confidence:.0%}'})"
    lines = [
        f"Suggested: {suggestion}",
        f"Barbs: {found.right} right, {found.left} left{''.join(extras)}",
        f"Threads: {threads} ({found.threads:+.2f})",
    ]
    if filament.class_by is not Decider.MODEL:
        lines[0] = f"{filament.chirality.word}, {filament.class_by}. {lines[0]}"
    return "\n".join(lines)


def warnings(filament: Filament, blind: bool) -> str:
    is_open = filament.evidence is not None and not is_veiled(filament, blind)
    notes = {
        "Barbs and threads disagree.": is_open
        and filament.evidence
        and filament.evidence.is_divided,
        f"The evidence is against {filament.chirality.word}.": is_open
        and filament.class_is_contradicted,
        "The spine no longer follows the outline (Shift+S).": filament.spine_is_contradicted,
    }
    return " ".join(note for note, applies in notes.items() if applies)


def next_step(editor: Editor) -> str:
    """Shown while nothing is selected."""
    labels = editor.labels
    if editor.awaits_proposals:
        return "The model is looking…"
    if labels.state is State.DONE:
        source = f", starting from {editor.started_from}'s labels" if editor.started_from else ""
        return f"This frame is done{source}.\nPress → for the next."
    if labels.pending:
        return f"{counted(len(labels.pending), 'proposal')} to check.\nPress A to go through them."
    return "Nothing left to check. Trace any missed filament with W, then press D."


def model_line(session: Session) -> str:
    look = session.editor and session.editor.look
    return f"{look.model_name} on the {look.model.device}" if look else "Model: not ready"
