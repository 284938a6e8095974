"""A fine-tuning run's loss, and its scores on the held-back frames."""

from collections.abc import Sequence
from math import ceil

from qtpy.QtCore import QPointF, QRectF, Qt
from qtpy.QtGui import QColor, QPainter, QPalette, QPen, QPolygonF
from qtpy.QtWidgets import QWidget

from napari_edgeattnet.training.events import Event

_SERIES = {"loss": ("Loss", "#E69F00"), "dice": ("● Dice", "#3C9BD6"), "pq": ("■ PQ", "#009E73")}
_Align = Qt.AlignmentFlag


class Curves(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.points: dict[str, list[tuple[float, float]]] = {name: [] for name in _SERIES}
        self.setMinimumHeight(90)
        self.setToolTip(
            "<p>Dice is the overlap with your labels on held-back frames. PQ, the panoptic "
            "quality, also counts missed and false filaments. For both, 1 is best.</p>"
        )

    def plot(self, events: Sequence[Event]) -> None:
        for name in _SERIES:
            told = (vars(one) for one in events if hasattr(one, name))
            self.points[name] = [(one["progress"], one[name]) for one in told]
        self.update()

    def paintEvent(self, _event: object) -> None:  # noqa: N802
        top = ceil(max([1, *(loss for _, loss in self.points["loss"])]))
        area = QRectF(self.rect()).adjusted(28, 24, -8, -8)
        ink = self.palette().color(QPalette.ColorRole.WindowText)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(ink)
            for share in (0, 0.5, 1):
                y = area.bottom() - share * area.height()
                painter.setOpacity(0.15)
                painter.drawLine(QPointF(area.left(), y), QPointF(area.right(), y))
                painter.setOpacity(0.6)
                beside = int(_Align.AlignRight | _Align.AlignVCenter)
                painter.drawText(QRectF(0, y - 8, 24, 16), beside, f"{share * top:g}")
            painter.setOpacity(1)
            for place, (name, (title, colour)) in enumerate(_SERIES.items()):
                spots = [
                    QPointF(area.left() + x * area.width(), area.bottom() - y / top * area.height())
                    for x, y in self.points[name]
                ]
                painter.setPen(QPen(QColor(colour), 1.5))
                painter.drawText(QPointF(area.left() + 64 * place, 14), title)
                painter.drawPolyline(QPolygonF(spots))
                cap = Qt.PenCapStyle.RoundCap if name == "dice" else Qt.PenCapStyle.SquareCap
                painter.setPen(QPen(QColor(colour), 6, cap=cap))
                painter.drawPoints(QPolygonF(spots if name != "loss" else []))
