"""The clear sheet over napari's canvas that the lines are painted on, and the mouse beneath it."""

from collections.abc import Callable

import numpy as np
from qtpy.QtCore import QCoreApplication, QEvent, QObject, QRectF, Qt
from qtpy.QtGui import QMouseEvent, QPainter, QPixmap, QWheelEvent
from qtpy.QtWidgets import QWidget

from napari_edgeattnet.ui import palette, scene
from napari_edgeattnet.ui.canvas import painting
from napari_edgeattnet.ui.canvas.painting import Projection
from napari_edgeattnet.ui.pointer import CTRL, SHIFT, Pointer
from napari_edgeattnet.ui.state import WindowState

# Qt drops moves while the window is busy, which would cut the corners of a careful stroke.
_MERGING = Qt.ApplicationAttribute.AA_CompressHighFrequencyEvents
_Type, _Modifier = QEvent.Type, Qt.KeyboardModifier


class Overlay(QWidget):
    def __init__(
        self, canvas: QWidget, state: WindowState, projection: Callable[[], Projection | None]
    ) -> None:
        """`projection` gives None while the frame cannot be drawn on."""
        super().__init__(canvas)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setStyleSheet("background: transparent;")
        self._state, self._pointer, self._projection = state, state.part(Pointer), projection
        self._sheet: QPixmap | None = None  # the scene, which a moving cursor does not change
        self._sheet_of: object = None
        self._pointer.changed.connect(self._on_pointer)
        self._had_pointer = False

    def invalidate(self) -> None:
        self._sheet = None
        self.update()

    def _on_pointer(self) -> None:
        pointer = self._pointer
        has_pointer = bool(pointer.is_pressed or pointer.caption or pointer.lines)
        if has_pointer or self._had_pointer:
            self.update()
        self._had_pointer = has_pointer

    def paintEvent(self, _event: object) -> None:  # noqa: N802
        projection, area = self._projection(), QRectF(self.rect())
        if projection is None:
            return
        placed = projection.matrix.tobytes(), projection.offset.tobytes(), self.size()
        if self._sheet is None or placed != self._sheet_of:
            self._sheet, self._sheet_of = QPixmap(self.size() * self.devicePixelRatioF()), placed
            self._sheet.setDevicePixelRatio(self.devicePixelRatioF())
            self._sheet.fill(Qt.GlobalColor.transparent)
            with QPainter(self._sheet) as painter:
                painter.setFont(self.font())
                painting.paint(painter, scene.marks(self._state), projection, area)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._sheet)
            painting.paint(painter, self._pointer.lines, projection, area)
            if self._pointer.caption and self._pointer.point is not None:
                size = painting.label_size(painter, self._pointer.caption, margin=8)
                corner = projection.onto_screen(self._pointer.point) + 18
                corner = np.minimum(corner, (area.width(), area.height()) - size - 4)
                box = QRectF(*corner.tolist(), *size.tolist())
                painting.label(painter, box, self._pointer.caption, "white", palette.EDGING)


class Mouse(QObject):
    """Hands the canvas's mouse events to the pointer. Those it does not take pan and zoom."""

    def __init__(
        self, parent: QObject, pointer: Pointer, projection: Callable[[], Projection | None]
    ) -> None:
        super().__init__(parent)
        self._pointer, self._projection = pointer, projection
        self._is_taken = False  # whether the drag is ours
        self._was_merging = QCoreApplication.testAttribute(_MERGING)
        self._pressed: np.ndarray | None = None

    def eventFilter(self, _canvas: QObject, event: QEvent) -> bool:  # noqa: N802
        if event.type() == _Type.Leave:
            self._pointer.leave()
        if not isinstance(event, QMouseEvent | QWheelEvent):
            return False
        projection, kind = self._projection(), event.type()
        if projection is None:
            return False
        spot = event.position() if hasattr(event, "position") else event.localPos()
        place, modifiers = np.array([spot.x(), spot.y()]), event.modifiers()
        point, self._pointer.pixel = projection.onto_frame(place), 1 / projection.zoom
        held = [SHIFT] * bool(modifiers & _Modifier.ShiftModifier)
        held += [CTRL] * bool(modifiers & (_Modifier.ControlModifier | _Modifier.MetaModifier))
        if kind == _Type.Wheel:
            if SHIFT in held:
                self._pointer.scroll(point, (event.angleDelta().x() + event.angleDelta().y()) / 120)
            return SHIFT in held
        if kind == _Type.MouseMove:
            if not self._is_taken and self._pressed is not None:
                if np.hypot(*(place - self._pressed)) > 4:  # a pan, and so no click
                    self._pointer.cancel()
            else:
                self._pointer.move(point, held)
            return self._is_taken
        if event.button() != Qt.MouseButton.LeftButton:
            return self._is_taken
        if kind == _Type.MouseButtonRelease:
            was_taken, self._is_taken, self._pressed = self._is_taken, False, None
            QCoreApplication.setAttribute(_MERGING, self._was_merging)
            self._pointer.release(point, held)
            return was_taken
        if not modifiers & _Modifier.AltModifier:  # which is napari's zoom box
            self._is_taken, self._pressed = self._pointer.press(point, held), place
            QCoreApplication.setAttribute(_MERGING, self._was_merging and not self._is_taken)
        return self._is_taken
