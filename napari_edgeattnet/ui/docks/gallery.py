"""The gallery window: a grid of filaments, approved or reclassified from the keyboard."""

from collections.abc import Callable
from functools import partial

from qtpy.QtCore import QAbstractListModel, QModelIndex, QSize, Qt
from qtpy.QtGui import QColor, QIcon, QKeySequence, QPixmap
from qtpy.QtWidgets import QDialog, QListView, QShortcut, QVBoxLayout, QWidget

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Chirality
from napari_edgeattnet.review.gallery import FILTERS, ORDERS, Gallery, Item
from napari_edgeattnet.ui.docks.crops import SIDE, Crops
from napari_edgeattnet.ui.palette import BEARINGS
from napari_edgeattnet.ui.state import WindowState
from napari_edgeattnet.ui.widgets import WARNING_STYLE, button, choices, follow, label, row


class _Items(QAbstractListModel):
    def __init__(self, crops: Crops) -> None:
        super().__init__(crops)
        self.items: list[Item] = []
        self._crops = crops

    def rowCount(self, _parent: QModelIndex | None = None) -> int:  # noqa: N802
        return len(self.items)

    def data(self, index: QModelIndex, role: int) -> object:
        item = self.items[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            verdict = "✓ " * item.is_approved + item.chirality.word
            return f"{verdict}\n{item.frame[:18]} {item.annotator[:7]}"
        if role == Qt.ItemDataRole.ForegroundRole:
            return QColor(BEARINGS[item.chirality])
        if role != Qt.ItemDataRole.DecorationRole:
            return None
        icon = QIcon(picture := QPixmap.fromImage(self._crops.picture(item)))
        icon.addPixmap(picture, QIcon.Mode.Selected)  # a tint would hide the barbs' colours
        return icon


class GalleryWindow(QDialog):
    def __init__(self, state: WindowState, parent: QWidget) -> None:
        session = state.open_session
        session.check_may_see_others()
        super().__init__(parent)
        self.setWindowTitle("Gallery")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._state, self._session = state, session
        self._edited: str | None = None
        self.gallery = Gallery(session.project, session.annotator)
        self._crops = Crops(session.project, self)
        self.model, self.status = _Items(self._crops), label("Reading the labels…")
        self.kind, self.order = (
            choices(list(FILTERS), self._arrange),
            choices(list(ORDERS), self._arrange),
        )
        self.annotator = choices(["Any annotator", *session.queue.annotators], self._arrange)
        self.grid = self._grid()
        column = QVBoxLayout(self)
        column.addLayout(row(self.kind, self.annotator, self.order))
        column.addWidget(self.grid, 1)
        column.addLayout(row(*self._keys()))
        column.addWidget(self.status)
        self.resize(1270, 680)
        self._crops.drawn.connect(self.grid.viewport().update)
        self.destroyed.connect(lambda _=None, close=self._crops.close: close())
        self.finished.connect(self._crops.close)
        self.finished.connect(lambda: state.tasks.cancel("gallery"))
        self.finished.connect(self._tell_session)
        follow(state.closed, self._close)
        names = session.names[:]
        self._load(names[:20], lambda _: self._load_rest(names[20:]))

    def _load(self, names: list[str], then: Callable[[object], None]) -> None:
        self._state.tasks.start(lambda _: self.gallery.load(names), then, key="gallery")

    def _close(self) -> None:
        self.reject()

    def come_back(self) -> bool:
        """Show it again as it was left, unless the project or the annotator has changed."""
        if self._state.session is not self._session or self._session.bookmark.blind:
            self.reject()
            return False
        self.gallery.load(filter(None, [self._edited]))
        self._arrange(keep_place=True)
        self.show()
        self.activateWindow()
        return True

    def _grid(self) -> QListView:
        grid = QListView()
        grid.setModel(self.model)
        grid.setViewMode(QListView.ViewMode.IconMode)
        grid.setMovement(QListView.Movement.Static)
        grid.setResizeMode(QListView.ResizeMode.Adjust)
        grid.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        grid.setIconSize(QSize(SIDE, SIDE))
        grid.setUniformItemSizes(True)
        grid.setGridSize(QSize(SIDE + 12, SIDE + 46))
        grid.setStyleSheet(
            "QListView { background: #1B1D21; }"
            "QListView::item:selected { background: #0072B2; color: white; }"
        )
        grid.doubleClicked.connect(lambda: self._attempt(self._edit))
        return grid

    def _keys(self) -> list[QWidget]:
        keys: list[tuple[str, str, Callable[[], None]]] = [
            ("Approve", "A", partial(self._approve, None)),
            *((one.word, str(int(one)), partial(self._approve, one)) for one in Chirality),
            ("Undo", "Ctrl+Z", self.gallery.undo),
            ("Open in the editor", "Return", self._edit),
        ]
        buttons = []
        for text, key, run in keys:
            QShortcut(QKeySequence(key), self).activated.connect(partial(self._attempt, run))
            buttons.append(button(f"{text} ({key})", partial(self._attempt, run)))
            buttons[-1].setAutoDefault(False)
        return buttons

    def _load_rest(self, names: list[str]) -> None:
        self._arrange()
        self._load(names, lambda _: self._arrange(keep_place=True))

    def _arrange(self, *_: object, keep_place: bool = False) -> None:
        shown = self._selected()[:1] if keep_place else []
        current = {(one.frame, one.annotator, one.id) for one in shown}
        annotator = self.annotator.currentText() if self.annotator.currentIndex() else None
        self.model.beginResetModel()
        items = self.model.items = self.gallery.shown(
            self.kind.currentText(), annotator, self.order.currentText()
        )
        self.model.endResetModel()
        places = (i for i, one in enumerate(items) if (one.frame, one.annotator, one.id) in current)
        self.grid.setCurrentIndex(self.model.index(next(places, 0)))
        self._attempt(lambda: None)

    def _selected(self) -> list[Item]:
        return [
            self.model.items[row]
            for row in sorted(one.row() for one in self.grid.selectedIndexes())
        ]

    def _attempt(self, run: Callable[[], None]) -> None:
        try:
            run()
        except InputError as error:
            text, style = str(error), WARNING_STYLE
            for item in self._selected():
                self._crops.forget(item)
        else:
            items, style = self.model.items, ""
            text = (
                f"{sum(one.is_approved for one in items)} of {len(items)} approved."
                if items
                else "No finished frame has such a filament."
            )
        self.status.setText(text)
        self.status.setStyleSheet(style)
        self.grid.viewport().update()

    def _approve(self, chirality: Chirality | None) -> None:
        if items := self._selected():
            self.gallery.approve(items, chirality)
            after = min(self.model.items.index(items[-1]) + 1, len(self.model.items) - 1)
            self.grid.setCurrentIndex(self.model.index(after))

    def _tell_session(self) -> None:
        for frame in self.gallery.changed_frames:
            self._session.queue.reread(frame)
        if (
            self._state.session is self._session
            and self._session.name in self.gallery.changed_frames
        ):
            self._session.reopen()
        self._state.redraw()

    def _edit(self) -> None:
        """One's own labels open for editing, and other people's for comparing."""
        session, items = self._session, self._selected()
        if not items or self._state.session is not session:
            return
        saved = session.project.load(items[0].frame, items[0].annotator)
        self._tell_session()
        filament = saved and saved.record.labels.find(items[0].id)
        state = self._state

        def select() -> str:
            editor = state.open_editor
            editor.select(editor.labels.nearest_to(filament) if filament else None)
            state.looked_at.emit(filament.mask.box if filament else None)
            return "Gallery, on the Frames page, takes you back to where you were."

        state.attempt(lambda: session.go_to(items[0].frame))
        state.attempt(lambda: session.set_comparing(items[0].annotator != session.annotator))
        state.attempt(select)
        self._edited = items[0].frame
        self.hide()
        state.summoned.emit("Canvas")
