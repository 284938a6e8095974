"""A napari window laid out for reviewing."""

import napari
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QDockWidget

from napari_edgeattnet.project.sources import Opened
from napari_edgeattnet.ui.workspace import Workspace

PLUGIN = "napari-edgeattnet"


def show_dock(viewer: napari.Viewer, name: str) -> QDockWidget:
    """Our docks share one place, as tabs, so the Sun keeps its space."""
    dock, _ = viewer.window.add_plugin_dock_widget(PLUGIN, name, tabify=True)
    dock.show()
    dock.raise_()
    return dock


def open_window(opened: Opened | None, annotator: str | None, device: str | None) -> napari.Viewer:
    viewer = napari.Viewer(title="EdgeAttNet", show=False, show_welcome_screen=False)
    workspace = Workspace.of(viewer)
    workspace.annotator, workspace.device = annotator, device
    window = show_dock(viewer, "Review").window()
    # The Sun gets the space; the Window menu brings the controls back.
    for other in window.findChildren(QDockWidget):
        if other.objectName() == "layer controls":
            other.hide()
        elif other.objectName() == "layer list":
            window.resizeDocks([other], [220], Qt.Orientation.Horizontal)
    viewer.show()
    window.setGeometry(window.screen().availableGeometry())
    window.showMaximized()
    if opened:
        workspace.attempt(lambda: workspace.show(opened))
    return viewer


def run_window(opened: Opened | None, annotator: str | None, device: str | None) -> None:
    viewer = open_window(opened, annotator, device)
    napari.run()
    del viewer
