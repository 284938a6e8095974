"""The gallery's grid of cards: each a filament's picture, with its class and whose it is."""

import numpy as np
from qtpy.QtCore import QAbstractListModel, QModelIndex, QRectF, QSize, Qt
from qtpy.QtGui import QColor, QImage, QPainter
from qtpy.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from napari_edgeattnet.review.gallery import Item
from napari_edgeattnet.ui import palette
from napari_edgeattnet.ui.canvas import painting
from napari_edgeattnet.ui.crops import Crop, Crops

_SIDE, _MARGIN = 196, 4  # of a picture, and around it


class _Items(QAbstractListModel):
    items: list[Item]

    def rowCount(self, _parent: QModelIndex | None = None) -> int:  # noqa: N802
        return len(self.items)

    def data(self, index: QModelIndex, role: int) -> object:
        item = self.items[index.row()]
        return f"{item.frame} {item.annotator}" if role == Qt.ItemDataRole.DisplayRole else None


class Grid(QListView):
    def __init__(self) -> None:
        super().__init__()
        self.crops: Crops | None = None
        self.hides_lines = False
        self._model = _Items(self)
        self._model.items = []
        self.setModel(self._model)
        self.setItemDelegate(_Cards(self))
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setMovement(QListView.Movement.Static)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setUniformItemSizes(True)
        self.setStyleSheet(f"QListView {{ background: {palette.EDGING}; }}")

    @property
    def items(self) -> list[Item]:
        return self._model.items

    @property
    def chosen(self) -> list[Item]:
        return [self.items[row] for row in sorted(one.row() for one in self.selectedIndexes())]

    def fill(self, items: list[Item], current: int) -> None:
        self._model.beginResetModel()
        self._model.items = items
        self._model.endResetModel()
        self.go_to(current)

    def go_to(self, place: int) -> None:
        self.setCurrentIndex(self._model.index(min(place, len(self.items) - 1)))

    def redraw(self) -> None:
        self.viewport().update()

    def keyboardSearch(self, _text: str) -> None:  # noqa: N802
        """A letter is a command here, and must not move the selection."""


class _Cards(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, _index: QModelIndex) -> QSize:  # noqa: N802
        return QSize(_SIDE + 2 * _MARGIN, _SIDE + 2 * _MARGIN + option.fontMetrics.height() + 4)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex) -> None:
        grid: Grid = self.parent()
        item, card = grid.items[index.row()], QRectF(option.rect)
        square = QRectF(card.left() + _MARGIN, card.top() + _MARGIN, _SIDE, _SIDE)
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(card, QColor(palette.ACCENT))
        painter.setPen(QColor("white"))
        line = card.adjusted(_MARGIN, _MARGIN + _SIDE, -_MARGIN, 0)
        caption = option.fontMetrics.elidedText(index.data(), Qt.TextElideMode.ElideMiddle, _SIDE)
        painter.drawText(line, int(Qt.AlignmentFlag.AlignCenter), caption)
        painter.setClipRect(square)
        painter.fillRect(square, QColor("black"))
        if grid.crops and (crop := grid.crops.get(item)):
            _paint_crop(painter, square, crop, None if grid.hides_lines else item)
        _paint_badges(painter, square, item)
        painter.restore()


def _paint_crop(painter: QPainter, square: QRectF, crop: Crop, lined: Item | None) -> None:
    side, zoom = len(crop.pixels), _SIDE / crop.box.shape[0]
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    form = QImage.Format.Format_Grayscale8
    painter.drawImage(square, QImage(crop.pixels.data, side, side, side, form))
    offset = np.array([square.left(), square.top()]) - zoom * crop.box.origin
    marks = crop.marks(lined) if lined else []
    painting.paint(painter, marks, painting.Projection(zoom * np.eye(2), offset), square)


def _paint_badges(painter: QPainter, square: QRectF, item: Item) -> None:
    """The class at the top, and any verdict at the bottom."""
    word = item.chirality.word
    box = QRectF(square.left() + 3, square.top() + 3, *painting.label_size(painter, word, 5))
    painting.label(painter, box, word, palette.BEARINGS[item.chirality], palette.EDGING)
    if item.is_sent_back or item.is_approved:
        word = "Sent back" if item.is_sent_back else "✓ Approved"
        box = QRectF(0, 0, *painting.label_size(painter, word, 5))
        box.moveBottomRight(square.adjusted(0, 0, -3, -3).bottomRight())
        ground = palette.WARNING if item.is_sent_back else palette.ACCEPTED
        painting.label(painter, box, word, palette.EDGING, ground)
