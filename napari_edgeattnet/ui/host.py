"""The plugin in one napari window: it joins the state to Qt, and leaves the viewer as it was."""

from functools import cached_property
from pathlib import Path
from typing import ClassVar

import napari
import numpy as np
from napari.layers import Image, Layer
from napari.utils.notifications import show_warning
from npe2 import PluginManager
from qtpy.compat import isalive
from qtpy.QtCore import QEvent, QObject, Qt, QTimer, Signal
from qtpy.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QDockWidget,
    QLineEdit,
    QPlainTextEdit,
    QTextEdit,
    QWidget,
)

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.ui.canvas.view import Canvas
from napari_edgeattnet.ui.commands import files
from napari_edgeattnet.ui.dialogs import QtDialogs
from napari_edgeattnet.ui.keyboard import Keyboard
from napari_edgeattnet.ui.keymap import Keymap
from napari_edgeattnet.ui.menus import Menus
from napari_edgeattnet.ui.state import WindowState
from napari_edgeattnet.ui.theme import style_sheet

PLUGIN = "napari-edgeattnet"
DOCKS = {"Review": "review", "Fine-tune": "tune", "Fetch": "fetch"}  # as in napari.yaml
DOCK_WIDTH = 300
_SUNS_SHARE = 0.7  # of the window's width
_EDITORS = QLineEdit, QTextEdit, QPlainTextEdit, QAbstractSpinBox


class Host(QObject):
    _woken = Signal()  # from any thread
    _open: ClassVar[dict[int, Host]] = {}

    @classmethod
    def of(cls, viewer: napari.Viewer) -> Host:
        viewer = getattr(viewer, "__wrapped__", viewer)  # docks are given a proxy
        return cls._open.get(id(viewer)) or cls(viewer, WindowState())

    def __init__(self, viewer: napari.Viewer, state: WindowState) -> None:
        super().__init__(viewer.window._qt_window)
        self.viewer, self.window = viewer, viewer.window._qt_window
        self._surface, camera = viewer.window._qt_viewer.canvas.native, viewer.scene.camera
        self._open[id(viewer)], self.state = self, state
        state.dialogs = QtDialogs(self.window, self.focus_canvas)
        self.canvas: Canvas | None = None  # until there is something to show
        self.docks: dict[str, QWidget] = {}
        self._camera_was, self._selection_was = (camera.center, camera.zoom), list[Layer]()
        self._hidden_layers: list[Layer] = []
        self._put_away: list[QDockWidget] = []  # napari's and our own, for the Sun's sake
        self._arranged = True, False
        self._keyboard = Keyboard(self, state, lambda: bool(self.canvas and self.canvas.has_input))
        self._soon = QTimer(self, singleShot=True, interval=25)
        self._soon.timeout.connect(self._poll)
        self._woken.connect(self._poll, Qt.ConnectionType.QueuedConnection)
        state.tasks.wake = self._wake
        state.frame_changed.connect(self._on_frame)
        state.changed.connect(self._on_change)
        state.said.connect(self._show_message)
        state.summoned.connect(self._summon)
        state.part(Keymap).changed.connect(state.redraw)
        viewer.events.theme.connect(self._apply_theme)
        self._watched = self.window, viewer.window._qt_viewer, self._surface
        for widget in self._watched:
            widget.installEventFilter(self)
            widget.installEventFilter(self._keyboard)
        if state.session:
            self._on_frame()
            state.redraw()
            state.look_at_selection()
        self._on_change()

    @cached_property
    def menus(self) -> Menus:
        return Menus(self.viewer, self.state)

    @property
    def is_open(self) -> bool:
        return self._open.get(id(self.viewer)) is self

    def add(self, name: str, widget: QWidget) -> None:
        """Each of our docks announces itself. It takes the place of an earlier one of its name."""
        old, self.docks[name] = self.docks.get(name), widget
        if old:
            self._remove(old)
        widget.installEventFilter(self)
        widget.setAcceptDrops(True)
        widget.setStyleSheet(style_sheet(self.viewer.theme))
        self.state.tasks.post(lambda: self._tabify(widget))

    def show_dock(self, name: str) -> QWidget:
        if name not in self.docks:
            widget = PluginManager.instance().commands.get(f"{PLUGIN}.{DOCKS[name]}")(self.viewer)
            # Named as napari's Plugins menu names it, so that the menu finds it.
            self.viewer.window.add_dock_widget(widget, name=f"{name} (EdgeAttNet)", tabify=True)
        self.state.view.is_sun_only = False
        dock = self.docks[name].parentWidget()
        dock.show()
        dock.raise_()
        return self.docks[name]

    def _tabify(self, widget: QWidget) -> None:
        """Our docks share one place, so the Sun keeps its space."""
        docks = [one.parentWidget() for one in self.docks.values() if one.parentWidget()]
        if widget in self.docks.values() and (dock := widget.parentWidget()):
            if docks[0] is not dock and dock not in self.window.tabifiedDockWidgets(docks[0]):
                self.window.tabifyDockWidget(docks[0], dock)
                dock.raise_()
            self.window.resizeDocks([dock], [DOCK_WIDTH], Qt.Orientation.Horizontal)

    def _remove(self, widget: QWidget) -> None:
        widget.removeEventFilter(self)
        if widget.parentWidget():
            self.viewer.window.remove_dock_widget(widget.parentWidget())
        widget.deleteLater()

    def focus_canvas(self) -> None:
        """Where our keys work."""
        self.window.activateWindow()
        self._surface.setFocus()

    def foreign_images(self) -> list[Image]:
        """The viewer's other image layers, the selected one first."""
        ours, layers = self.canvas.layers if self.canvas else (), self.viewer.layers
        images = [one for one in reversed(layers) if isinstance(one, Image) and one not in ours]
        return sorted(images, key=lambda one: one not in layers.selection)

    def _open_layer(self) -> None:
        layer = next(iter(self.foreign_images()), None)
        if layer is None:
            raise InputError("No image is open in napari.")
        pixels = np.asarray(layer.data[0] if layer.multiscale else layer.data)
        source = Path(layer.source.path) if layer.source.path else None
        before = self.state.session
        files.open_picture(self.state, layer.name, pixels, source)

        def give_way() -> None:
            if self.state.session is not before and layer.visible:
                layer.visible = False
                self._hidden_layers.append(layer)
                self._make_room()

        self.state.attempt(give_way)  # once it has been opened, if it can be

    def _make_room(self) -> None:
        """On a small screen the layer list gives way, unless other layers are in view."""
        beside = DOCK_WIDTH + max(one.width() for one in self._layer_docks())
        ours = self.canvas.layers if self.canvas else ()
        is_alone = all(one in ours or not one.visible for one in self.viewer.layers)
        if is_alone and beside > (1 - _SUNS_SHARE) * self.window.width():
            self.state.view.has_layer_list = False

    def _save_view(self) -> str | None:
        name = f"{self.state.open_editor.frame.name}-view.png"
        path = self.state.dialogs.new_file("Save this view", name, "PNG (*.png)")
        return self.canvas.save(path) if path and self.canvas else None

    def _summon(self, name: str) -> None:
        if name in DOCKS:
            self.show_dock(name)
        elif name == "Open layer":
            self._open_layer()
        elif self.canvas is None:
            return
        elif name == "Canvas":
            self.canvas.layers.activate()
            self.focus_canvas()
        elif name == "Save view":
            self.state.attempt(self._save_view)
        elif name == "Contrast":
            self.canvas.toggle_contrast()
        elif name == "Upright":
            self.canvas.set_upright()

    def _wake(self) -> None:
        if isalive(self):
            self._woken.emit()

    def _poll(self) -> None:
        # A closed viewer goes on handling events for a while; nothing may be drawn there.
        if self.is_open and hasattr(self.viewer.window, "_qt_window"):
            self.state.poll()

    def _on_frame(self) -> None:
        if self.canvas is None:
            camera = self.viewer.scene.camera
            self._camera_was = camera.center, camera.zoom
            self._selection_was = list(self.viewer.layers.selection)
            self._make_room()
            self.canvas = Canvas(self.viewer, self.state, self)
            self.focus_canvas()

    def _on_change(self) -> None:
        if not self._soon.isActive():  # not at once, which would slow the painting of this frame
            self._soon.start()
        view = self.state.view
        if (view.has_layer_list, view.is_sun_only) != self._arranged:
            self._arrange(was_sun_only=self._arranged[1])
            self._arranged = view.has_layer_list, view.is_sun_only

    def _layer_docks(self) -> list[QDockWidget]:
        qt_viewer = self.viewer.window._qt_viewer
        return [qt_viewer.dockLayerControls, qt_viewer.dockLayerList]

    def _arrange(self, was_sun_only: bool) -> None:
        view = self.state.view
        unwanted = [] if view.has_layer_list else self._layer_docks()
        if view.is_sun_only:
            unwanted = [
                one for one in self.window.findChildren(QDockWidget) if not one.isFloating()
            ]
        for dock in [one for one in self._put_away if one not in unwanted]:
            self._put_away.remove(dock)
            if isalive(dock):
                dock.show()
        for dock in unwanted:
            if not dock.isHidden():
                self._put_away.append(dock)
                dock.hide()
        if view.has_layer_list and not self._arranged[0]:  # napari would leave the list one row
            self.window.resizeDocks(self._layer_docks(), [2, 3], Qt.Orientation.Vertical)
        if view.is_sun_only != was_sun_only:
            self.state.say("<key:sun_only> brings the panels back." * view.is_sun_only)

    def _show_message(self) -> None:
        """The Review dock shows messages; while it is out of sight, the canvas does."""
        review, message = self.docks.get("Review"), self.state.message
        is_docked = review is not None and not review.visibleRegion().isEmpty()
        text = "" if is_docked else self.state.part(Keymap).worded(message.text)
        if self.canvas:
            self.canvas.message.tell_briefly(text, message.is_complaint)
        elif text and message.is_complaint:
            show_warning(text)

    def _apply_theme(self) -> None:
        for widget in self.docks.values():
            widget.setStyleSheet(style_sheet(self.viewer.theme))

    def eventFilter(self, widget: QObject, event: QEvent) -> bool:  # noqa: N802
        kind = event.type()
        if kind == QEvent.Type.DeferredDelete and widget in self._watched:
            self.close(is_viewer_gone=True)  # napari has no public event for a closed viewer
        elif kind == QEvent.Type.ParentChange and widget.parent() is None:
            self._on_dock_closed(widget)
        elif kind == QEvent.Type.Enter and widget is self._surface:
            if self.window.isActiveWindow() and not isinstance(
                QApplication.focusWidget(), _EDITORS
            ):
                widget.setFocus()
        elif kind in (QEvent.Type.DragEnter, QEvent.Type.Drop):
            return self._take_drop(widget, event)
        return False

    def _take_drop(self, widget: QObject, event: QEvent) -> bool:
        """A dock takes any frames; the canvas too, unless the viewer holds other layers."""
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        ours = self.canvas.layers if self.canvas else ()
        is_alone = all(layer in ours for layer in self.viewer.layers)
        if not (paths and (widget in self.docks.values() or is_alone)):
            return False
        event.acceptProposedAction()
        if event.type() == QEvent.Type.Drop:
            self.state.attempt(lambda: self.state.open(paths))
        return True

    def _on_dock_closed(self, widget: QObject) -> None:
        name = next((name for name, one in self.docks.items() if one is widget), None)
        if name:
            self._remove(self.docks.pop(name))
            if name == "Review" or not self.docks:
                self.close()

    def close(self, is_viewer_gone: bool = False) -> None:
        if not self.is_open:
            return
        del self._open[id(self.viewer)]
        self._soon.stop()
        self.state.close()
        self.viewer.events.theme.disconnect(self._apply_theme)
        for widget in self._watched:
            widget.removeEventFilter(self)
            widget.removeEventFilter(self._keyboard)
        if "menus" in vars(self):
            self.menus.close()
        if not is_viewer_gone:
            self._restore_viewer()
        self.deleteLater()

    def _restore_viewer(self) -> None:
        while self.docks:
            self._remove(self.docks.popitem()[1])
        for dock in self._layer_docks() + self.window.findChildren(QDockWidget):
            if dock in self._put_away and dock.widget():
                dock.show()
        for layer in self._hidden_layers:
            layer.visible = True
        if self.canvas:
            self.canvas.close()
            layers, camera = self.viewer.layers, self.viewer.scene.camera
            layers.selection = {one for one in self._selection_was if one in layers}
            camera.center, camera.zoom = self._camera_was
