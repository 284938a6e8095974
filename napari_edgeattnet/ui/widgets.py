"""Small widgets that never take the keyboard away from the canvas, nor read text as markup."""

import html
from collections.abc import Callable, Sequence
from typing import Any, cast

from psygnal import SignalInstance
from qtpy.QtCore import QAbstractTableModel, QModelIndex, QRectF, QSize, Qt, Signal
from qtpy.QtGui import QColor, QPainter, QPalette
from qtpy.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QStyle,
    QStyleOptionButton,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from napari_edgeattnet.ui import palette
from napari_edgeattnet.ui.commands.table import COMMANDS, perform
from napari_edgeattnet.ui.keymap import Keymap
from napari_edgeattnet.ui.state import WindowState

WARNING_STYLE = f"color: #000; background: {palette.WARNING}; padding: 4px; border-radius: 4px;"
ACCENT_STYLE = f"background: {palette.ACCENT}; color: white;"


def follow(signal: SignalInstance, method: Callable[..., object]) -> None:
    """Connect one of the state's signals to a widget's method, for as long as the widget lives."""
    signal.connect(method)
    cast(Any, method).__self__.destroyed.connect(lambda: signal.disconnect(method))


def label(text: str = "", style: str = "", role: str = "") -> QLabel:
    """The theme styles the roles "title" and "quiet"."""
    made = QLabel()
    made.setProperty("role", role)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setWordWrap(True)
    made.setAlignment(Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignLeft)
    made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    made.setStyleSheet(style)
    made.setText(text)
    return made


def button(text: str, on_click: Callable[[], object], checkable: bool = False) -> QPushButton:
    made = QPushButton(text)
    made.setCheckable(checkable)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.setStyleSheet(f"QPushButton:checked {{ {ACCENT_STYLE} }}")
    made.clicked.connect(lambda: on_click())
    return made


def tooltip(keymap: Keymap, id_: str) -> str:
    command, key = COMMANDS[id_], keymap.shown(id_)
    heading = f"<b>{command.title}</b>" + f" ({html.escape(key)})" * bool(key)
    return heading + f"<br>{command.hint}" * bool(command.hint)


class CommandButton(QPushButton):
    """Does what a command's key does, and shows that key. The theme styles the role "primary"."""

    def __init__(
        self, state: WindowState, id_: str, text: str | None = None, role: str = ""
    ) -> None:
        """With empty `text`, the key is its caption."""
        super().__init__()
        self._state, self._keymap = state, state.part(Keymap)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setProperty("role", role)
        self.clicked.connect(self._press)
        self.assign(id_, text)

    def assign(self, id_: str, text: str | None = None) -> None:
        self.id, self._text = id_, COMMANDS[id_].title if text is None else text
        self.refresh()

    def refresh(self) -> None:
        command, key = COMMANDS[self.id], self._keymap.shown(self.id)
        self._key = key if self._text else ""
        self.setText(self._text or key or command.title)
        self.setToolTip(tooltip(self._keymap, self.id))
        self.setEnabled(command.needs.is_met(self._state))
        self.setCheckable(command.is_on is not None)
        self.setChecked(bool(command.is_on and command.is_on(self._state)))
        self.update()

    def _press(self) -> None:
        self._state.summoned.emit("Canvas")
        perform(self._state, self.id)
        self.refresh()

    def sizeHint(self) -> QSize:  # noqa: N802
        room = self.fontMetrics().horizontalAdvance(self._key) + 14 * bool(self._key)
        return super().sizeHint() + QSize(room, 0)

    def paintEvent(self, _event: object) -> None:  # noqa: N802
        """The caption on the left, and the key in a frame on the right."""
        option = QStyleOptionButton()
        self.initStyleOption(option)
        option.text = "" if self._key else option.text
        with QPainter(self) as painter:
            self.style().drawControl(QStyle.ControlElement.CE_PushButton, option, painter, self)
            if not self._key:
                return
            is_lit = self.isChecked() or self.property("role") == "primary"
            ink = QColor("white") if is_lit else self.palette().color(QPalette.ColorRole.ButtonText)
            width = max(self.fontMetrics().horizontalAdvance(self._key) + 7, 15)
            cap = QRectF(self.width() - width - 5.5, self.height() // 2 - 7.5, width, 15)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(ink)
            painter.setOpacity(1 if self.isEnabled() else 0.5)
            beside = self.rect().adjusted(7, 0, 0, 0)
            painter.drawText(beside, int(Qt.AlignmentFlag.AlignVCenter), self._text)
            painter.setOpacity(painter.opacity() * 0.8)
            painter.drawText(cap, int(Qt.AlignmentFlag.AlignCenter), self._key)
            painter.setOpacity(0.35)
            painter.drawRoundedRect(cap, 3, 3)


def card(*parts: QWidget | QLayout) -> QFrame:
    """Things that belong together, on a ground of their own."""
    made = QFrame()
    made.setProperty("role", "card")
    column = QVBoxLayout(made)
    column.setContentsMargins(8, 8, 8, 8)
    column.setSpacing(5)
    stack(column, *parts)
    return made


def stack(layout: QBoxLayout, *parts: QWidget | QLayout) -> None:
    for part in parts:
        (layout.addWidget if isinstance(part, QWidget) else layout.addLayout)(part)


def choices(texts: Sequence[str], on_choice: Callable[[int], object]) -> QComboBox:
    made = QComboBox()
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    made.setMinimumContentsLength(8)
    offer(made, texts)
    made.activated.connect(on_choice)
    return made


def offer(box: QComboBox, texts: Sequence[str]) -> None:
    """Change the choices, keeping the one that was made."""
    if list(texts) != [box.itemText(place) for place in range(box.count())]:
        chosen = box.currentText()
        box.clear()
        box.addItems(list(map(str, texts)))
        box.setCurrentText(chosen)


def row(*widgets: QWidget) -> QHBoxLayout:
    layout = QHBoxLayout()
    layout.setSpacing(4)
    for widget in widgets:
        layout.addWidget(widget)
    return layout


class _Rows(QAbstractTableModel):
    def __init__(self, titles: Sequence[str], parent: QWidget) -> None:
        super().__init__(parent)
        self.titles, self.count = titles, 0
        self.cells: Callable[[int], Sequence[str]] = lambda _: ()

    def rowCount(self, _parent: QModelIndex | None = None) -> int:  # noqa: N802
        return self.count

    def columnCount(self, _parent: QModelIndex | None = None) -> int:  # noqa: N802
        return len(self.titles)

    def data(self, index: QModelIndex, role: int) -> object:
        if role == Qt.ItemDataRole.DisplayRole:
            return str(self.cells(index.row())[index.column()])
        swatches = self.parent().swatches
        if role == Qt.ItemDataRole.DecorationRole and index.column() == 1:
            return QColor(swatches[index.row()]) if index.row() < len(swatches) else None
        return None

    def headerData(self, section: int, _orientation: object, role: int) -> str | None:  # noqa: N802
        is_title = role == Qt.ItemDataRole.DisplayRole and section < len(self.titles)
        return self.titles[section] if is_title else None


class Table(QTableView):
    """Cells are asked for as they come into sight, so any number of rows costs the same."""

    chosen = Signal(int)

    def __init__(self, columns: dict[str, int], titled: bool = True) -> None:
        """`columns` gives titles and widths; a width of 0 takes the room that is left."""
        super().__init__()
        self.swatches: Sequence[str] = ()  # a colour for each row, in its second column
        self._rows = _Rows(list(columns), self)
        self.setModel(self._rows)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setStyleSheet(
            f"QTableView::item:selected {{ {ACCENT_STYLE} }}"
            "QHeaderView::section { padding: 1px 3px; }"
        )
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setMinimumHeight(40)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        header = self.horizontalHeader()
        header.setVisible(titled)
        header.setMinimumSectionSize(1)
        header.setHighlightSections(False)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        for column, width in enumerate(columns.values()):
            header.resizeSection(column, width)
            if not width:
                header.setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)
        self.clicked.connect(lambda index: self.chosen.emit(index.row()))

    def sizeHint(self) -> QSize:  # noqa: N802
        return QSize(200, 60)

    def resizeEvent(self, event: object) -> None:  # noqa: N802
        super().resizeEvent(event)
        for index in self.selectedIndexes()[:1]:
            self.scrollTo(index)

    def fit_rows(self, count: int) -> None:
        self.setVisible(count > 0)
        self.setFixedHeight(count * self.verticalHeader().defaultSectionSize() + 4)

    def fill(self, count: int, cells: Callable[[int], Sequence[str]], current: int | None) -> None:
        self._rows.cells = cells
        if count != self._rows.count:
            self._rows.beginResetModel()
            self._rows.count = count
            self._rows.endResetModel()
        if current is None:
            self.clearSelection()
        elif [current] != [index.row() for index in self.selectedIndexes()[:1]]:
            self.selectRow(current)  # only then, or it would scroll back under the person
        self.viewport().update()
