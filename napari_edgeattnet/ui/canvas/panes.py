"""Pictures side by side, with pan and zoom linked."""

from collections.abc import Sequence
from math import ceil

import cv2
import numpy as np
from qtpy.QtCore import QPointF, QRectF, Qt
from qtpy.QtGui import QColor, QImage, QMouseEvent, QPainter, QWheelEvent
from qtpy.QtWidgets import QWidget

from napari_edgeattnet.filaments import Box
from napari_edgeattnet.ui import palette
from napari_edgeattnet.ui.canvas import painting
from napari_edgeattnet.ui.canvas.painting import Projection
from napari_edgeattnet.ui.stages import Pane

_GAP = 3


class Panes(QWidget):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.panes: Sequence[Pane] = ()
        self.hides_marks = False
        self.centre, self.span = np.zeros(2), np.ones(2)  # of what each pane shows, in the frame
        self._shrunk: dict[tuple[int, int], np.ndarray] = {}  # by picture and step
        self._grip = np.zeros(2)

    def show_panes(self, panes: Sequence[Pane]) -> None:
        if panes is not self.panes:
            kept = {id(pane.pixels) for pane in panes}
            self._shrunk = {key: one for key, one in self._shrunk.items() if key[0] in kept}
            self.panes = panes
        self.update()

    def zoom_to(self, box: Box, share: float) -> None:
        self.span = np.array(box.shape[::-1]) / share
        self.centre = box.origin + np.array(box.shape[::-1]) / 2
        self.update()

    def cells(self) -> list[QRectF]:
        """In as many columns as make the pictures largest."""
        count, width, height = len(self.panes), self.width() + _GAP, self.height() + _GAP
        columns = max(range(1, count + 1), key=lambda n: min(width / n, height / ceil(count / n)))
        across, down = width / columns, height / ceil(count / columns)
        return [
            QRectF(place % columns * across, place // columns * down, across - _GAP, down - _GAP)
            for place in range(count)
        ]

    def projection(self, cell: QRectF) -> Projection:
        zoom = float(np.min((cell.width(), cell.height()) / self.span))
        return Projection(zoom * np.eye(2), _xy(cell.center()) - zoom * self.centre)

    def paintEvent(self, _event: object) -> None:  # noqa: N802
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(palette.EDGING))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for pane, cell in zip(self.panes, self.cells() if self.panes else (), strict=True):
                projection = self.projection(cell)
                painter.setClipRect(cell)
                painter.fillRect(cell, QColor("black"))
                self._paint_picture(painter, pane, projection)
                painting.paint(painter, () if self.hides_marks else pane.marks, projection, cell)
                size = painting.label_size(painter, pane.title, margin=6)
                box = QRectF(cell.left() + 4, cell.top() + 4, *size.tolist())
                painting.label(painter, box, pane.title, "white", palette.EDGING)

    def _paint_picture(self, painter: QPainter, pane: Pane, projection: Projection) -> None:
        box = pane.covers or Box.of_frame(pane.pixels.shape[:2])
        zoom = projection.zoom * self.devicePixelRatioF() * box.shape[0] / len(pane.pixels)
        step = 2 ** int(np.clip(-np.log2(zoom), 0, 4))  # Qt does not average when it shrinks
        key = id(pane.pixels), step
        if key not in self._shrunk:
            self._shrunk[key] = cv2.resize(
                pane.pixels, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA
            )
        pixels = self._shrunk[key]
        form = QImage.Format.Format_Grayscale8 if pixels.ndim == 2 else QImage.Format.Format_RGB888
        image = QImage(pixels.data, pixels.shape[1], len(pixels), pixels.strides[0], form)
        corners = projection.onto_screen(np.reshape(box, (2, 2))).tolist()
        painter.drawImage(QRectF(QPointF(*corners[0]), QPointF(*corners[1])), image)

    def mousePressEvent(self, event: QMouseEvent) -> None:  # noqa: N802
        self._grip = _xy(event.pos())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:  # noqa: N802
        grip, self._grip = self._grip, _xy(event.pos())
        self.centre = self.centre + (grip - self._grip) / self.projection(self.cells()[0]).zoom
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:  # noqa: N802
        """Zoom about the point under the cursor."""
        place, cells = event.position(), self.cells()
        cell = next((one for one in cells if one.contains(place)), cells[0])
        point = self.projection(cell).onto_frame(_xy(place))
        factor = 0.8 ** (event.angleDelta().y() / 120)
        factor = np.clip(factor, 20 / self.span.max(), 20_000 / self.span.max())
        self.centre, self.span = point + (self.centre - point) * factor, self.span * factor
        self.update()


def _xy(point: QPointF) -> np.ndarray:
    return np.array([point.x(), point.y()], float)
