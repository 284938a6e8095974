"""The annotators' versions beside the canvas, which pan and zoom with it."""

from functools import partial

import cv2
import napari
import numpy as np
from qtpy.QtCore import QPointF
from qtpy.QtGui import QMouseEvent, QWheelEvent

from napari_edgeattnet.filaments import Box
from napari_edgeattnet.ui import versions
from napari_edgeattnet.ui.canvas import camera
from napari_edgeattnet.ui.canvas.layers import Layers
from napari_edgeattnet.ui.canvas.painting import Projection
from napari_edgeattnet.ui.canvas.panes import Panes
from napari_edgeattnet.ui.commands import teamwork
from napari_edgeattnet.ui.keymap import Keymap
from napari_edgeattnet.ui.stages import FRAME
from napari_edgeattnet.ui.state import WindowState

_SHARE = 0.4  # of the width that they share with the canvas


class Versions(Panes):
    def __init__(self, viewer: napari.Viewer, state: WindowState, layers: Layers) -> None:
        centre = viewer.window._qt_window.centralWidget()
        super().__init__(centre)
        self._viewer, self._state, self._layers = viewer, state, layers
        self._picture: np.ndarray = np.zeros((1, 1), np.uint8)
        self._picture_of: object = None
        self.setToolTip("Double-click to take this version")
        self.hide()
        centre.layout().addWidget(self)

    def refresh(self) -> None:
        state, layer = self._state, self._layers.get(FRAME.name)
        comparison = state.session.comparison if state.session else None
        if not (comparison and comparison.sides and state.editor and layer) or state.panes:
            self.show_panes(())
            self.hide()
            return
        frame, (low, high) = state.editor.frame, layer.contrast_limits
        if self._picture_of != (frame, low, high):
            levels = np.interp(np.arange(256), [low, high], [0, 255]).astype(np.uint8)
            self._picture, self._picture_of = cv2.LUT(frame.image, levels), (frame, low, high)
        self.hides_marks = state.view.hides_overlays
        self.show_panes(versions.panes(comparison, self._picture, state.part(Keymap)))
        self.setFixedWidth(int(_SHARE * self.parentWidget().width()))
        self.show()

    def follow(self, canvas: Projection | None, size: np.ndarray) -> None:
        """Show the square in the middle of a canvas of this size."""
        if canvas:
            self.centre = canvas.onto_frame(size / 2)
            self.span = np.full(2, size.min() / canvas.zoom)
            self.update()

    def _lead(self) -> None:
        corners = np.concatenate([self.centre - self.span / 2, self.centre + self.span / 2])
        camera.zoom_to(self._viewer, self._layers.get(FRAME.name), Box(*corners), 1)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:  # noqa: N802
        super().mouseMoveEvent(event)
        self._lead()

    def wheelEvent(self, event: QWheelEvent) -> None:  # noqa: N802
        super().wheelEvent(event)
        self._lead()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:  # noqa: N802
        for number, cell in enumerate(self.cells()):
            if cell.contains(QPointF(event.pos())):
                self._state.attempt(partial(teamwork.pick, self._state, number))
