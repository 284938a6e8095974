"""Small widgets that never take the keyboard away from the canvas, nor read text as markup."""

from collections.abc import Callable, Sequence

from qtpy.QtCore import QAbstractTableModel, QModelIndex, QSize, Qt, Signal
from qtpy.QtGui import QColor
from qtpy.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QPushButton,
    QSizePolicy,
    QTableView,
    QWidget,
)

WARNING_STYLE = "color: #000; background: #F0E442; padding: 2px; border-radius: 2px;"


def label(text: str = "", style: str = "") -> QLabel:
    made = QLabel()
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
    made.setStyleSheet("QPushButton:checked { background: #0072B2; color: white; }")
    made.clicked.connect(lambda: on_click())
    return made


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
    layout.setSpacing(3)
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
            "QTableView::item:selected { background: #0072B2; color: white; }"
            "QHeaderView::section { padding: 1px 3px; }"
        )
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setMinimumHeight(40)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 3)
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
        else:
            self.selectRow(current)
        self.viewport().update()
