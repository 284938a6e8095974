"""Painting lines and tags with Qt, which keeps them smooth and of one width at any zoom."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np
from qtpy.QtCore import QPointF, QRectF, Qt
from qtpy.QtGui import QColor, QPainter, QPen, QPolygonF

from napari_edgeattnet.ui import palette
from napari_edgeattnet.ui.drawing import AFAR, Line, Mark, Tag


class Projection(NamedTuple):
    """From the frame's x, y to a widget's."""

    matrix: np.ndarray
    offset: np.ndarray

    def onto_screen(self, points: np.ndarray) -> np.ndarray:
        return np.asarray(points) @ self.matrix + self.offset

    def onto_frame(self, points: np.ndarray) -> np.ndarray:
        return (np.asarray(points) - self.offset) @ np.linalg.inv(self.matrix)

    @property
    def zoom(self) -> float:
        return float(np.sqrt(abs(np.linalg.det(self.matrix))))

    @property
    def is_mirrored(self) -> bool:
        return bool(np.linalg.det(self.matrix) < 0)


def paint(painter: QPainter, marks: Iterable[Mark], projection: Projection, area: QRectF) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    taken: list[QRectF] = []
    for mark in marks:
        if projection.zoom < mark.least_zoom:
            continue
        if isinstance(mark, Line):
            _line(painter, mark, projection, area)
        else:
            taken.append(_tag(painter, mark, projection, taken))


def _line(painter: QPainter, line: Line, projection: Projection, area: QRectF) -> None:
    points = projection.onto_screen(line.points).astype(np.float32)
    if len(points) < 2 or not np.isfinite(points).all():
        return
    corners = QPointF(*points.min(axis=0).tolist()), QPointF(*points.max(axis=0).tolist())
    if not area.intersects(QRectF(*corners).adjusted(-2, -2, 2, 2)):
        return
    if len(points) > 8:  # the last point apart, or a closed line would be left open
        points = np.vstack([cv2.approxPolyDP(points[:-1], 0.3, False)[:, 0], points[-1:]])
    polygon = QPolygonF([QPointF(x, y) for x, y in points.tolist()])
    if line.is_edged and projection.zoom > AFAR:  # from afar the edge would bury the filament
        edging = QColor(palette.EDGING)
        edging.setAlpha(110 if line.dash.value else 200)
        painter.setPen(QPen(edging, line.width + 1.2))
        painter.drawPolyline(polygon)
    pen = QPen(QColor(line.colour), line.width)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    if line.dash.value:
        pen.setDashPattern([length / line.width for length in line.dash.value])
    painter.setPen(pen)
    painter.drawPolyline(polygon)


def _tag(painter: QPainter, tag: Tag, projection: Projection, taken: list[QRectF]) -> QRectF:
    """It moves farther out, rather than cover another."""
    point, away = projection.onto_screen(tag.point), np.array(tag.away) @ projection.matrix
    away, size = away / (np.linalg.norm(away) or 1), label_size(painter, tag.text, margin=3)
    for gap in (4, 12, 20, 28):
        corner = point + away * (size / 2 + gap) - size / 2
        box = QRectF(*corner.tolist(), *size.tolist())
        if not any(map(box.intersects, taken)):
            break
    ink, ground = (palette.EDGING, tag.colour) if tag.is_filled else (tag.colour, palette.EDGING)
    label(painter, box, tag.text, ink, ground)
    return box


def label_size(painter: QPainter, text: str, margin: int) -> np.ndarray:
    size = painter.fontMetrics().size(0, text)
    return np.array([size.width() + 2 * margin + 1, size.height() + margin - 3], float)


def label(painter: QPainter, box: QRectF, text: str, ink: str, ground: str) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(ground))
    painter.drawRoundedRect(box, 4, 4)
    painter.setPen(QColor(ink))
    painter.drawText(box, int(Qt.AlignmentFlag.AlignCenter), text)
