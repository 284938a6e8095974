"""The keys for skipping a frame, and a reviewer's keys."""

from typing import TYPE_CHECKING

from napari_edgeattnet.editing import commands
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.evaluation.agreement import Place
from napari_edgeattnet.review.comparison import Comparison

if TYPE_CHECKING:
    from napari_edgeattnet.ui.workspace import Workspace


def skip(work: Workspace) -> str | None:
    editor = work.open_editor
    reason = work.ask("Skip this frame", "Why?", editor.flaw or "")
    return None if reason is None else commands.skip(editor, reason)


def toggle_comparing(work: Workspace) -> None:
    work.open_session.set_comparing(not work.open_session.bookmark.comparing)


def comparison(work: Workspace) -> Comparison:
    if work.open_editor and work.open_session.comparison:
        return work.open_session.comparison
    raise InputError("Press C first, to compare the annotators of this frame.")


def step(work: Workspace, by: int) -> str:
    return show(work, comparison(work).step(by))


def show(work: Workspace, place: Place) -> str:
    work.canvas.zoom_to(place.mask.box)
    return f"{str(place.disagreement).capitalize()}. 4, 5, 6… take one version, 0 the consensus."


def send_back(work: Workspace) -> str | None:
    name = comparison(work).addressee
    text = work.ask(f"Send back to {name}", "Your comment, pinned to the selected filament:")
    return None if text is None else comparison(work).send_back(text)
