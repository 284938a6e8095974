"""The gallery window: filaments of many frames, judged with the keys of the canvas."""

from collections.abc import Callable
from functools import partial

from qtpy.QtCore import QEvent, QObject
from qtpy.QtGui import QKeyEvent
from qtpy.QtWidgets import QDialog, QVBoxLayout, QWidget

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Chirality
from napari_edgeattnet.review import Session
from napari_edgeattnet.review.gallery import FILTERS, ORDERS, Gallery, Item
from napari_edgeattnet.ui.commands import teamwork
from napari_edgeattnet.ui.crops import Crops
from napari_edgeattnet.ui.dialogs import QtDialogs
from napari_edgeattnet.ui.docks.gallery_grid import Grid
from napari_edgeattnet.ui.keyboard import keys_of
from napari_edgeattnet.ui.keymap import Keymap
from napari_edgeattnet.ui.state import WindowState
from napari_edgeattnet.ui.widgets import WARNING_STYLE, button, choices, follow, label, offer, row

_FIRST = 20  # frames that are shown before the rest are read


class GalleryWindow(QDialog):
    gallery: Gallery

    def __init__(self, state: WindowState, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Gallery")
        self._state, self._keymap = state, state.part(Keymap)
        self._session: Session | None = None
        self._left_for: str | None = None  # the frame that was opened from here
        self.grid, self.status = Grid(), label()
        self.kind, self.order = (choices(list(one), self._arrange) for one in (FILTERS, ORDERS))
        self.annotator = choices([], self._arrange)
        # By the id of the command whose key does it.
        self._actions: dict[str, tuple[str, Callable[[], None]]] = {
            "accept": ("Approve", partial(self._approve, None)),
            **{one.word.lower(): (one.word, partial(self._approve, one)) for one in Chirality},
            "send_back": ("Send back…", self._send_back),
            "undo": ("Undo", lambda: self._judge(self.gallery.undo)),
            "hide": ("Hide lines", lambda: self._hide_lines(not self.grid.hides_lines)),
        }
        self.buttons = {id_: button("", run) for id_, (_, run) in self._actions.items()}
        self.buttons["open"] = button("Open the frame (Enter)", self._open)
        for one in self.buttons.values():
            one.setAutoDefault(False)
        column, top = QVBoxLayout(self), row(self.kind, self.annotator, self.order, self.status)
        top.setStretch(3, 1)
        for box in (self.kind, self.annotator, self.order):
            box.setMinimumWidth(190)
        column.addLayout(top)
        column.addWidget(self.grid, 1)
        column.addLayout(row(*self.buttons.values()))
        self.resize(1270, 690)
        self.grid.installEventFilter(self)
        self.grid.doubleClicked.connect(self._open)
        self.finished.connect(self._on_finished)

    def present(self) -> None:
        """Afresh, unless the person is coming back from a frame that they opened here."""
        session = self._state.open_session
        session.check_may_see_others()
        for id_, (text, _) in self._actions.items():
            key = self._keymap.shown(id_)
            self.buttons[id_].setText(f"{text} ({key})" if key else text)
        if session is self._session and (self._left_for or self.isVisible()):
            self._load(list(filter(None, [self._left_for])))
        else:
            self._session, self.gallery = session, Gallery(session.project, session.annotator)
            self.grid.crops = Crops(session.project, self._state.tasks)
            follow(self.grid.crops.drawn, self.grid.redraw)
            self.grid.fill([], 0)
            offer(self.annotator, ["Any annotator", *session.queue.annotators])
            self._tell("Reading the labels…")
            self._load(session.names[:_FIRST], session.names[_FIRST:])
        self._left_for = None
        self.show()
        self.activateWindow()
        self.grid.setFocus()

    def _load(self, names: list[str], later: list[str] | None = None) -> None:
        def show(_: None) -> None:
            self._arrange(keep_place=True)
            if later:
                self._load(later)

        gallery = self.gallery
        self._state.tasks.start(
            lambda _: gallery.load(names), show, failed=self._complain, key=self
        )

    def _arrange(self, *_: object, keep_place: bool = False) -> None:
        def key(item: Item) -> tuple[str, ...]:
            return item.frame, item.annotator, item.id

        current = list(map(key, self.grid.chosen[:1])) if keep_place else []
        annotator = self.annotator.currentText() if self.annotator.currentIndex() else None
        items = self.gallery.shown(self.kind.currentText(), annotator, self.order.currentText())
        self.grid.fill(items, next((i for i, one in enumerate(items) if key(one) in current), 0))
        self._count()

    def _count(self, _: object = None) -> None:
        items = self.grid.items
        tally = f"{sum(one.is_approved for one in items)} of {len(items)} approved."
        self._tell(tally if items else "No finished frame has such a filament.")

    def _complain(self, error: InputError) -> None:
        self._tell(str(error), WARNING_STYLE)

    def _tell(self, text: str, style: str = "padding: 4px;") -> None:
        self.status.setText(text)
        self.status.setStyleSheet(style)
        self.grid.redraw()

    def eventFilter(self, _grid: QObject, event: QEvent) -> bool:  # noqa: N802
        if not isinstance(event, QKeyEvent):
            return False
        keys = keys_of(event)
        commands = filter(None, map(self._keymap.command_of, keys))
        id_ = "open" if "Enter" in keys else next(commands, "")
        if id_ not in self.buttons:
            return False
        event.accept()
        if id_ == "hide":
            self._hide_lines(event.isAutoRepeat() or event.type() != QEvent.Type.KeyRelease)
        elif event.type() == QEvent.Type.KeyPress and not event.isAutoRepeat():
            self.buttons[id_].click()
        return True

    def _hide_lines(self, hides: bool) -> None:
        self.grid.hides_lines = hides
        self.grid.redraw()

    def _approve(self, chirality: Chirality | None) -> None:
        if items := self.grid.chosen:
            self._judge(partial(self.gallery.approve, items, chirality), go_on=True)

    def _send_back(self) -> None:
        if items := self.grid.chosen:
            names = ", ".join(sorted({one.annotator for one in items}))
            dialogs = QtDialogs(self, self.grid.setFocus)
            text = dialogs.text(f"Send back to {names}", "Your comment, pinned to the filament:")
            if text is not None:
                self._judge(partial(self.gallery.send_back, items, text), go_on=True)

    def _judge(self, verdict: Callable[[], None], go_on: bool = False) -> None:
        """Verdicts are written in the background, in the order in which they were given."""
        self._state.tasks.start(
            lambda _: verdict(),
            self._count,
            failed=self._complain,
            lane="gallery",
            holds_input=True,
        )
        if go_on:
            self.grid.go_to(max(one.row() for one in self.grid.selectedIndexes()) + 1)

    def _on_finished(self) -> None:
        self._state.tasks.cancel(self)
        self._state.attempt(self._tell_session)

    def _tell_session(self) -> None:
        if self._session and self._session is self._state.session:
            for frame in self.gallery.changed_frames:
                self._session.queue.reread(frame)
            if self._session.name in self.gallery.changed_frames:
                self._session.reopen()
            self._state.redraw()

    def _open(self) -> None:
        if self._session is self._state.session and (items := self.grid.chosen):
            self._left_for = items[0].frame
            self.hide()
            self._state.attempt(self._tell_session)
            teamwork.open_item(self._state, items[0])
