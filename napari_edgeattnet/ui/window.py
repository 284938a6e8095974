"""A napari window laid out for labelling."""

import gc
import sys
from concurrent.futures import Future

import napari
from qtpy.QtCore import QTimer

from napari_edgeattnet.filaments import Filament
from napari_edgeattnet.model.head_start import HeadStart
from napari_edgeattnet.project.sources import Opened
from napari_edgeattnet.ui.host import Host
from napari_edgeattnet.ui.state import WindowState

_LOADING = 10_000  # ms


def open_window(
    opened: Opened | None,
    annotator: str | None,
    device: str | None,
    head_start: HeadStart | None = None,
) -> napari.Viewer:
    sys.setswitchinterval(0.0005)  # a repaint takes the interpreter from workers hundreds of times
    viewer = napari.Viewer(title="EdgeAttNet", show=False, show_welcome_screen=False)
    host = Host.of(viewer)
    state, window = host.state, host.window
    state.annotator, state.device = annotator or state.annotator, device
    if opened:
        state.show(opened)
    host.show_dock("Review")
    state.view.has_layer_list = False
    state.poll()
    if head_start:
        state.attempt(lambda: _use(head_start, state))
    window.setGeometry(window.screen().availableGeometry())
    viewer.show()
    window.setGeometry(window.screen().availableGeometry())  # napari has restored its own
    window.showMaximized()
    return viewer


def _use(head_start: HeadStart, state: WindowState) -> None:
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


def _collect_from_here_on() -> None:
    gc.freeze()
    gc.enable()


def run_window(
    opened: Opened | None, annotator: str | None, device: str | None, head_start: HeadStart
) -> None:
    gc.disable()  # going through all that napari and torch make would hold the window up
    viewer = open_window(opened, annotator, device, head_start)
    QTimer.singleShot(_LOADING, _collect_from_here_on)
    napari.run()
    del viewer
