"""A napari window laid out for labelling."""

import gc
import sys

import napari
from qtpy.QtCore import QTimer

from napari_edgeattnet.project.sources import Opened
from napari_edgeattnet.ui.host import Host
from napari_edgeattnet.ui.state import WindowState

_LOADING = 10_000  # ms


def open_window(opened: Opened | None, annotator: str | None, device: str | None) -> napari.Viewer:
    return _window_on(WindowState.on(opened, annotator, device))


def run_window(state: WindowState) -> None:
    viewer = _window_on(state)
    QTimer.singleShot(_LOADING, _collect_from_here_on)
    napari.run()
    del viewer


def _window_on(state: WindowState) -> napari.Viewer:
    sys.setswitchinterval(0.0005)  # a repaint takes the interpreter from workers hundreds of times
    viewer = napari.Viewer(title="EdgeAttNet", show=False, show_welcome_screen=False)
    state.view.has_layer_list = False
    host = Host(viewer, state)
    host.show_dock("Review")
    host.window.setGeometry(host.window.screen().availableGeometry())
    viewer.show()
    host.window.setGeometry(host.window.screen().availableGeometry())  # napari restored its own
    host.window.showMaximized()
    return viewer


def _collect_from_here_on() -> None:
    gc.freeze()
    gc.enable()
