"""What the dock says about a filament and a frame."""

from typing import NamedTuple

from napari_edgeattnet.coco import State
from napari_edgeattnet.editing import Editor
from napari_edgeattnet.filaments import BarbStatus, Filament
from napari_edgeattnet.frames import gong_site
from napari_edgeattnet.review import Session
from napari_edgeattnet.review.queue import Queue
from napari_edgeattnet.ui.drawing import is_veiled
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


def standing(session: Session, name: str) -> str:
    """A frame's flaw and how far it is: for this person first, and then for the others."""
    queue = session.queue
    own = queue.own_state(name, session.bookmark.blind)
    others = (
        f"{one.author}: {one.state}"
        for one in queue.headers[name]
        if one.state is not State.PROPOSED and one.author != session.annotator
    )
    is_own = any(one.author == session.annotator for one in queue.headers[name])
    return ", ".join(
        filter(None, [_MARKS.get(own, own) if is_own else "", _flaw(queue, name), *others])
    )


def _flaw(queue: Queue, name: str) -> str:
    flaw = queue.surveys[name].flaw
    return f"⚠ {flaw.partition(':')[0] if ':' in flaw else 'unusable'}" if flaw else ""


def frame_warning(editor: Editor) -> str:
    flaw = editor.flaw and f"{editor.flaw.capitalize()}. <key:skip> skips it."
    return " ".join(filter(None, [flaw, editor.frame.caution, editor.remark]))


def frame_title(session: Session) -> str:
    frame = session.editor.frame if session.editor else None
    if frame is None or frame.time is None:
        return session.name
    return f"{frame.time:%Y-%m-%d %H:%M} UTC"


def frame_place(session: Session) -> str:
    hidden = len(session.queue.frames) - len(session.names)
    place = f"{session.index + 1} of {len(session.names)}" + " listed" * bool(hidden)
    editor = session.editor
    mark = editor and _MARKS.get(editor.state, editor.state)
    return " · ".join(filter(None, [place, mark or gong_site(session.name)]))


def filament_title(editor: Editor, filament: Filament) -> str:
    if not filament.in_scope:
        standing = "out of scope"
    elif editor.is_pending(filament):
        standing = "to check"
    else:
        standing = "class by the model" if filament.is_pending else "✓ accepted"
    return f"Filament {editor.labels.filaments.index(filament) + 1} · {standing}"


def evidence(filament: Filament, blind: bool) -> str:
    found = filament.evidence
    if found is None or is_veiled(filament, blind):
        return f"{counted(len(filament.barbs), 'barb')}.\nChoose a class to see the evidence."
    doubted = sum(barb.status is BarbStatus.UNCERTAIN for barb in filament.barbs)
    neither = len(filament.barbs) - found.right - found.left - doubted
    counts = {"right": found.right, "left": found.left, "neither": neither, "?": doubted}
    barbs = ", ".join(f"{count} {word}" for word, count in counts.items() if count)
    slant = found.threads_say
    odds = f"{min(found.confidence, 0.99):.0%} likely"
    if not found.suggestion.sign and found.confidence < 1 / 3:
        odds = "a toss-up"  # an annotator would likely give a class, but which is not clear
    suggestion = f"Suggested: {found.suggestion.word} ({odds})"
    return "\n".join(
        [
            f"No suggestion: {found.withheld}" if found.withheld else suggestion,
            f"Barbs: {barbs or 'none'}",
            f"Fibrils: {f'bear {slant.word.lower()}' if slant.sign else 'no clear bearing'}",
        ]
    )


def warnings(filament: Filament, blind: bool) -> str:
    if filament.evidence is None or is_veiled(filament, blind):
        return ""
    notes = {
        "Barbs and fibrils disagree.": filament.evidence.is_divided,
        f"The evidence is against {filament.chirality.word}.": filament.class_is_contradicted,
    }
    return " ".join(note for note, applies in notes.items() if applies)


class NextStep(NamedTuple):
    """The one thing to do next, and why."""

    command: str | None
    caption: str
    title: str = ""
    reason: str = ""


def next_step(session: Session) -> NextStep:
    editor, is_last = session.editor, session.index + 1 == len(session.names)
    onwards = ("export", "Export") if is_last else ("next_frame", "Next frame")
    if editor is None:
        return NextStep(*onwards, "This frame cannot be used")
    if editor.awaits_proposals:
        return NextStep(None, "Finding filaments…", "The model is looking")
    pending, selected = editor.labels.pending, editor.selected
    if editor.state is State.SKIPPED:
        return NextStep(*onwards, "Skipped", "Any edit takes this frame up again.")
    if editor.state.is_finished:
        source = editor.record.corrects
        reason = f"It shows {source}'s labels." if source else "Your labels are saved."
        return NextStep(*onwards, f"This frame is {editor.state}", reason)
    if pending and selected:
        return NextStep("accept", "Accept and go on" if selected.is_pending else "Next to check")
    if pending:
        reason = "Accept, correct or delete each one. Dotted pink outlines are fainter candidates."
        title = f"{counted(len(pending), 'proposal')} to check"
        return NextStep("accept", "Check the proposals", title, reason)
    if any(fault.fix for _, fault in editor.faults()):
        return NextStep("fix", "Fix the next check", "Some checks fail", "They are listed below.")
    if editor.state is State.SENT_BACK:
        return NextStep("done", "Hand it in again", "Sent back", "Click a comment to go to it.")
    reason = "If a filament was missed, choose Shape (<key:shape>) and draw along it."
    return NextStep("done", "Mark the frame done", "All checked", reason)


def footer(session: Session) -> str:
    analysis = session.editor and session.editor.analysis
    model = f" · model: {analysis.model_name}" if analysis else ""
    return f"{session.annotator}{' · blind' * session.bookmark.blind}{model}"


def whereabouts(session: Session) -> str:
    analysis = session.editor and session.editor.analysis
    device = f" The model runs on the {analysis.model.device}." if analysis else ""
    return f"Every edit is saved at once, in {session.project.folder}.{device}"
