"""Starting the window, in the order that brings the first proposals soonest."""

import gc
from concurrent.futures import Future

from napari_edgeattnet.errors import InputError, cause_of
from napari_edgeattnet.filaments import Filament
from napari_edgeattnet.model.head_start import HeadStart
from napari_edgeattnet.project.sources import Opened
from napari_edgeattnet.ui.state import WindowState


def launch(
    opened: Opened | None, annotator: str | None, device: str | None, head_start: HeadStart
) -> None:
    """The other process gets the first frame before napari is so much as imported."""
    gc.disable()  # going through all that napari and torch make would hold the window up
    state = WindowState.on(opened, annotator, device)
    propose_early(state, head_start)
    try:
        from napari_edgeattnet.ui.window import run_window
    except ImportError as error:
        raise InputError(f'the window needs Qt, from the "qt" extra: {cause_of(error)}') from error
    run_window(state)


def propose_early(state: WindowState, head_start: HeadStart) -> None:
    session, editor = state.session, state.editor
    answer = None
    if session and editor and editor.awaits_proposals:
        answer = head_start.propose(editor.frame, session.bookmark.model)
    if not (editor and answer):
        head_start.close()
        return

    def take(done: Future[tuple[str, list[Filament]]]) -> None:
        head_start.close()
        if not (done.cancelled() or done.exception()):  # else the window's own model says why
            editor.take_proposals(*done.result())

    answer.add_done_callback(lambda done: state.tasks.post(lambda: take(done)))
