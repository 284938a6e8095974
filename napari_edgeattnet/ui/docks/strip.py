"""The frame's filaments as a grid of numbers. Each shows its state."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

from qtpy.QtCore import QRectF, Qt, Signal
from qtpy.QtGui import QColor, QMouseEvent, QPainter, QPalette, QPen
from qtpy.QtWidgets import QSizePolicy, QWidget

from napari_edgeattnet.ui import palette

_COLUMNS, _HEIGHT = 6, 26


class Cell(NamedTuple):
    sign: str  # "?" while it waits, "×" out of scope, and else its class's letter
    colour: str  # of that letter's bar
    is_selected: bool


class Strip(QWidget):
    """It takes the room that is left, and packs its cells closer when there are many."""

    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.cells: Sequence[Cell] = ()
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(2 * _HEIGHT)

    def fill(self, cells: Sequence[Cell]) -> None:
        if cells != self.cells:
            self.cells = cells
            self.update()

    def box(self, place: int) -> QRectF:
        columns = _COLUMNS
        while columns < 12 and ceil(len(self.cells) / columns) * 20 > self.height():
            columns += 1
        width = (self.width() + 3) / columns
        height = min(_HEIGHT, self.height() / ceil(len(self.cells) / columns))
        return QRectF(place % columns * width, place // columns * height, width - 3, height - 3)

    def paintEvent(self, _event: object) -> None:  # noqa: N802
        ink = self.palette().color(QPalette.ColorRole.WindowText)
        faint = QColor(ink)
        faint.setAlpha(28)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for place, cell in enumerate(self.cells):
                box, waits = self.box(place).adjusted(0.5, 0.5, -0.5, -0.5), cell.sign == "?"
                edge = QColor(ink.red(), ink.green(), ink.blue(), 150 if waits else 0)
                painter.setPen(QPen(edge, 1, Qt.PenStyle.DashLine))
                ground = QColor(0, 0, 0, 0) if waits else faint
                painter.setBrush(QColor(palette.ACCENT) if cell.is_selected else ground)
                painter.drawRoundedRect(box, 4, 4)
                if not waits:
                    bar = QRectF(box.left() + 5, box.bottom() - 2, box.width() - 10, 2)
                    painter.fillRect(bar, QColor(cell.colour))
                painter.setPen(QColor("white") if cell.is_selected else ink)
                text = str(place + 1) if waits or box.width() < 32 else f"{place + 1} {cell.sign}"
                painter.drawText(box, int(Qt.AlignmentFlag.AlignCenter), text)

    def mousePressEvent(self, event: QMouseEvent) -> None:  # noqa: N802
        for place in range(len(self.cells)):
            if self.box(place).contains(event.pos().x(), event.pos().y()):
                self.chosen.emit(place)
                return
