"""The Review dock: its pages, and below them what is going on."""

import html

import napari
from qtpy.QtCore import QSize, Qt
from qtpy.QtWidgets import (
    QMenu,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QStackedWidget,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from napari_edgeattnet.ui import captions
from napari_edgeattnet.ui.commands.teamwork import is_comparing
from napari_edgeattnet.ui.docks.compare import ComparePanel
from napari_edgeattnet.ui.docks.conflict import ConflictBanner
from napari_edgeattnet.ui.docks.keys import KeysWindow
from napari_edgeattnet.ui.docks.labelling import LabelPanel
from napari_edgeattnet.ui.docks.queue import QueuePanel
from napari_edgeattnet.ui.docks.sun import SunPanel
from napari_edgeattnet.ui.docks.welcome import Welcome
from napari_edgeattnet.ui.host import DOCK_WIDTH, Host
from napari_edgeattnet.ui.keymap import Keymap
from napari_edgeattnet.ui.widgets import WARNING_STYLE, button, follow, label, row, stack

# Each is a Panel. A command brings one to the front by summoning its name.
PAGES = {"Label": LabelPanel, "Frames": QueuePanel, "Compare": ComparePanel, "Sun": SunPanel}


class ReviewDock(QWidget):
    def __init__(self, napari_viewer: napari.Viewer) -> None:
        super().__init__()
        host = self.host = Host.of(napari_viewer)
        state = self.state = host.state
        host.add("Review", self)
        self.pages = {name: kind(state) for name, kind in PAGES.items()}
        self.welcome = Welcome(
            state, lambda: next((one.name for one in host.foreign_images()), None)
        )
        self.conflict, self.tabs = ConflictBanner(state), QTabWidget()
        self.message, self.footer = label(), label(role="quiet")
        self.task, self.bar = label(role="quiet"), QProgressBar(textVisible=False)
        self.stop = button("Stop", self._stop_task)
        self.menus = {
            title: self._menu_button(title, name)
            for title, name in (("Open", "Open"), ("Export", "Export"), ("More", ""))
        }
        self._lay_out()
        self._was_comparing = False
        follow(state.changed, self._refresh)
        follow(state.said, self._show_message)
        follow(state.summoned, self._summon)
        follow(state.tasks.changed, self._show_task)
        for event in (
            host.viewer.layers.events.removed,
            host.viewer.layers.selection.events.active,
        ):
            event.connect(self._refresh)
        self._refresh()
        self._show_task()
        self._show_message()

    def sizeHint(self) -> QSize:  # noqa: N802
        return QSize(DOCK_WIDTH, 600)

    def _menu_button(self, title: str, name: str) -> QPushButton:
        made = QPushButton(title)
        made.setProperty("role", "flat")
        made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        made.setMenu(QMenu(made))
        self.host.menus.fill_when_shown(made.menu(), name)
        return made

    def _lay_out(self) -> None:
        for name, page in self.pages.items():
            self.tabs.addTab(page, name)
        self.tabs.setDocumentMode(True)
        self.tabs.tabBar().setExpanding(True)
        for widget in (self.tabs, self.tabs.tabBar()):
            widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.message.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 10)
        self.message.setAlignment(Qt.AlignmentFlag.AlignBottom)
        self.stop.setStyleSheet("padding: 0 6px;")
        for line in (self.footer, self.task):
            line.setWordWrap(False)
        column, last = QVBoxLayout(self), row(self.footer, self.task, self.bar, self.stop)
        column.setContentsMargins(4, 0, 6, 4)
        column.setSpacing(4)
        for place in range(3):
            last.setStretch(place, 1)
        stack(column, row(*self.menus.values()), self.conflict)
        self._body = QStackedWidget()
        self._body.addWidget(self.welcome)
        self._body.addWidget(self.tabs)
        # Or the tallest page could push the window off a small screen.
        self._body.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        column.addWidget(self._body, 1)
        stack(column, self.message, last)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)

    def _summon(self, name: str) -> None:
        if name in self.pages:
            self.host.show_dock("Review")
            self.tabs.setCurrentWidget(self.pages[name])
        elif name == "Keys":
            keys = self.findChild(KeysWindow) or KeysWindow(self.state, self)
            keys.show()
            keys.activateWindow()

    def _show_message(self) -> None:
        text, is_complaint = self.state.message
        self.message.setText(self.state.part(Keymap).worded(text))
        style = WARNING_STYLE if is_complaint else ""
        if style != self.message.styleSheet():
            self.message.setStyleSheet(style)
            where = Qt.AlignmentFlag.AlignVCenter if is_complaint else Qt.AlignmentFlag.AlignBottom
            self.message.setAlignment(where)

    def _show_task(self) -> None:
        """The latest task that has a title takes the footer's place."""
        task = next((one for one in reversed(self.state.tasks.running) if one.title), None)
        self.footer.setVisible(task is None)
        self.stop.setVisible(bool(task and task.can_stop))
        for widget in (self.task, self.bar):
            widget.setVisible(task is not None)
        if task:
            self.task.setText(f"{task.title}…")
            self.bar.setVisible(task.progress is not None)
            self.bar.setValue(round(100 * (task.progress or 0)))

    def _stop_task(self) -> None:
        for task in [one for one in self.state.tasks.running if one.title][-1:]:
            task.stop()

    def _refresh(self) -> None:
        if not self.host.is_open or self.host.docks.get("Review") is not self:
            return
        session = self.state.session
        is_ready = session is not None and self.state.annotator is not None
        self._body.setCurrentWidget(self.tabs if is_ready else self.welcome)
        self.menus["Export"].setEnabled(is_ready)
        if not (session and is_ready):
            self.welcome.refresh()
            return
        self.footer.setText(captions.footer(session))
        self.footer.setToolTip(f"<p>{html.escape(captions.whereabouts(session))}</p>")
        if is_comparing(self.state) != self._was_comparing:
            self._was_comparing ^= True
            self.tabs.setCurrentWidget(self.pages["Compare" if self._was_comparing else "Label"])
