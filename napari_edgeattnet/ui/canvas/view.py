"""The canvas as a whole: it draws the window's state, and says when napari shows something else."""

from pathlib import Path

import napari
import numpy as np
from qtpy.QtCore import QEvent, QObject, Qt, QTimer

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Box
from napari_edgeattnet.files import check_replaceable
from napari_edgeattnet.ui.canvas import camera
from napari_edgeattnet.ui.canvas.layers import Layers
from napari_edgeattnet.ui.canvas.overlay import Mouse, Overlay
from napari_edgeattnet.ui.canvas.painting import Projection
from napari_edgeattnet.ui.canvas.panes import Panes
from napari_edgeattnet.ui.canvas.toolbar import ContrastPanel, Notice, Toolbar
from napari_edgeattnet.ui.canvas.versions import Versions
from napari_edgeattnet.ui.commands import field
from napari_edgeattnet.ui.keymap import Keymap
from napari_edgeattnet.ui.pointer import Pointer
from napari_edgeattnet.ui.stages import FRAME, STAGES
from napari_edgeattnet.ui.state import Tool, WindowState


class Canvas(QObject):
    def __init__(self, viewer: napari.Viewer, state: WindowState, parent: QObject) -> None:
        super().__init__(parent)
        self._viewer, self._state = viewer, state
        widget = self.widget = viewer.window._qt_viewer.canvas.native
        self.layers = Layers(viewer, state, self._idle_soon)
        self.overlay = Overlay(widget, state, self.projection)
        self.toolbar = Toolbar(widget, state)
        self.contrast, self.panes = ContrastPanel(widget, state), Panes(widget)
        self.notice, self.message = Notice(widget, is_at_top=True), Notice(widget, is_at_top=False)
        self.versions = Versions(viewer, state, self.layers)
        self._mouse = Mouse(self, state.part(Pointer), self._labelling_projection)
        self._box: Box | None = None  # that was last looked at
        self._fitted: object = None  # where that put the camera
        self._idle = QTimer(self, singleShot=True, interval=30)
        self._idle.timeout.connect(self._make_a_layer)
        self._events = (
            viewer.scene.camera.events.orientation,
            viewer.dims.events.order,
            viewer.dims.events.ndisplay,
            viewer.canvas.grid.events.enabled,
            viewer.layers.selection.events.active,
        )
        for event in self._events:
            event.connect(self._show_standing)
        viewer.scene.camera.events.connect(self._on_camera)
        state.changed.connect(self.redraw)
        state.looked_at.connect(self.look_at)
        for listener in (self, self._mouse):
            widget.installEventFilter(listener)
        self._background_was = viewer.canvas.background_color_override
        viewer.canvas.background_color_override = "black"  # the sky goes on beyond the frame
        self.overlay.show()
        self._fit_widgets()

    @property
    def has_input(self) -> bool:
        """Keys and mouse are ours, unless the person has selected a layer that is not."""
        return all(layer in self.layers for layer in self._viewer.layers.selection)

    def projection(self) -> Projection | None:
        """None while the frame is not in view as a flat picture."""
        frame, is_shown = self.layers.get(FRAME.name), any(one.visible for one in self.layers)
        if frame is None or not is_shown or camera.why_not_flat(self._viewer):
            return None
        return camera.projection(self._viewer, frame, (self.widget.width(), self.widget.height()))

    def _labelling_projection(self) -> Projection | None:
        return self.projection() if self.has_input and not self._state.panes else None

    def redraw(self) -> None:
        state = self._state
        self.layers.update()
        self.overlay.invalidate()
        self.toolbar.refresh()
        self.contrast.refresh()
        self.panes.hides_marks = state.view.hides_overlays
        self.panes.show_panes(state.panes)
        self.panes.setVisible(bool(state.panes))
        self.versions.refresh()
        self.toolbar.setVisible(state.editor is not None)
        self._show_standing()
        self._idle_soon()

    def _idle_soon(self) -> None:
        if not self._idle.isActive():
            self._idle.start()

    def _make_a_layer(self) -> None:
        if self._state.part(Pointer).is_pressed or self.layers.make_another():
            self._idle.start()

    def _on_camera(self) -> None:
        self.overlay.update()
        if self.versions.panes:
            size = np.array([self.widget.width(), self.widget.height()])
            self.versions.follow(self.projection(), size)

    def _show_standing(self) -> None:
        """Say so whenever the picture is not the plain frame, or the keys are not ours."""
        state, projection = self._state, self.projection()
        editor, stage, warning, remark = state.editor, state.view.stage, "", ""
        is_drawing = state.view.tool is not Tool.SELECT and not state.view.is_panning
        if self.has_input:
            shape = Qt.CursorShape.CrossCursor if is_drawing else Qt.CursorShape.ArrowCursor
            self.widget.setCursor(shape)
        if mode := camera.why_not_flat(self._viewer):
            warning = f"Labelling is off in napari's {mode}. <key:whole_sun> goes back."
        elif projection and projection.is_mirrored and not state.panes:
            warning = (
                "The view is mirrored, so left and right bearings look swapped. "
                "<key:whole_sun> sets it right."
            )
        elif editor and editor.frame.is_mirrored:
            warning = "This file holds the Sun mirrored. L, R and the classes are the Sun's own."
        elif editor and editor.frame.may_be_mirrored:
            warning = "This file does not say whether the Sun is mirrored in it."
        if not self.has_input:
            remark = "Keys and mouse are with another layer. Click a tool to go on labelling."
        elif stage is not FRAME and stage in STAGES and not state.panes:
            remark = f"{stage.name}: stage {STAGES.index(stage) + 1} of {len(STAGES)}"
        text = "\n".join(filter(None, [warning, remark, field.caption(state)])) if editor else ""
        self.notice.tell(state.part(Keymap).worded(text), bool(warning))
        self.overlay.update()

    def set_upright(self) -> None:
        projection, frame = self.projection(), self.layers.get(FRAME.name)
        is_amiss = camera.why_not_flat(self._viewer) or (projection and projection.is_mirrored)
        if is_amiss and frame is not None:
            camera.set_upright(self._viewer, frame)

    def look_at(self, box: Box | None) -> None:
        editor, frame = self._state.editor, self.layers.get(FRAME.name)
        if editor is None or frame is None or camera.why_not_flat(self._viewer):
            return
        self._box, disk, share = box, editor.frame.disk, 0.85
        if box is None:
            x, y, share = int(disk.x), int(disk.y), 0.96
            box = Box(x, y, x, y).grown(disk.radius)
        else:
            box = box.grown(max(15, (camera.CLOSEST * disk.scale - max(box.shape)) / 2))
        camera.zoom_to(self._viewer, frame, box, share)
        self.panes.zoom_to(box, share)
        self._fitted = tuple(self._viewer.scene.camera.center)

    def toggle_contrast(self) -> None:
        self.contrast.adjustSize()
        beside = self.toolbar.buttons["contrast"].geometry().topRight() + self.toolbar.pos()
        self.contrast.move(beside.x() + 10, beside.y() - 30)
        self.contrast.setVisible(self.contrast.isHidden())

    def save(self, path: Path) -> str:
        """The picture with its lines, which napari's own screenshot leaves out."""
        check_replaceable(path, "a PNG picture", lambda old: old.suffix.lower() == ".png")
        controls = [one for one in (self.toolbar, self.contrast, self.message) if one.isVisible()]
        for control in controls:
            control.hide()
        picture = self.widget.grab()
        for control in controls:
            control.show()
        if not picture.save(str(path), "PNG"):
            raise InputError(f"{path}: cannot be written")
        return f"Saved {path}."

    def eventFilter(self, _widget: QObject, event: QEvent) -> bool:  # noqa: N802
        if event.type() == QEvent.Type.Resize:
            self._fit_widgets()
            if self._fitted == tuple(self._viewer.scene.camera.center):  # not panned since
                self._state.tasks.post(lambda: self.look_at(self._box))
        elif event.type() == QEvent.Type.MouseButtonPress:
            self.contrast.hide()
        return False

    def _fit_widgets(self) -> None:
        for cover in (self.overlay, self.panes):
            cover.resize(self.widget.size())
        for notice in (self.notice, self.message):
            notice.place()
        self._on_camera()

    def close(self) -> None:
        self._idle.stop()
        self._state.changed.disconnect(self.redraw)
        for event in self._events:
            event.disconnect(self._show_standing)
        self._viewer.scene.camera.events.disconnect(self._on_camera)
        for listener in (self, self._mouse):
            self.widget.removeEventFilter(listener)
        self.widget.unsetCursor()
        self._viewer.canvas.background_color_override = self._background_was
        self.layers.close()
        ours = self.overlay, self.toolbar, self.contrast, self.panes, self.notice, self.message
        for widget in (*ours, self.versions):
            widget.hide()
            widget.deleteLater()
