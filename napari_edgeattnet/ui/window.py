"""A napari window laid out for labelling."""

import napari

from napari_edgeattnet.project.sources import Opened
from napari_edgeattnet.ui.host import Host


def open_window(opened: Opened | None, annotator: str | None, device: str | None) -> napari.Viewer:
    viewer = napari.Viewer(title="EdgeAttNet", show=False, show_welcome_screen=False)
    host = Host.of(viewer)
    state, window = host.state, host.window
    state.annotator, state.device = annotator or state.annotator, device
    if opened:
        state.show(opened)
    host.show_dock("Review")
    state.view.has_layer_list = False
    window.setGeometry(window.screen().availableGeometry())
    viewer.show()
    window.setGeometry(window.screen().availableGeometry())
    window.showMaximized()
    return viewer


def run_window(opened: Opened | None, annotator: str | None, device: str | None) -> None:
    viewer = open_window(opened, annotator, device)
    napari.run()
    del viewer
