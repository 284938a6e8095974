"""The Review dock: its tabs, and the line that says what just happened."""

import html

import napari
from qtpy.QtCore import QSize, Qt
from qtpy.QtWidgets import QSizePolicy, QTabWidget, QTextBrowser, QVBoxLayout, QWidget

from napari_edgeattnet.ui.actions import ACTIONS, GESTURES
from napari_edgeattnet.ui.canvas import drawing
from napari_edgeattnet.ui.docks import captions, file_menu
from napari_edgeattnet.ui.docks.compare import ComparePanel
from napari_edgeattnet.ui.docks.conflict import ConflictBanner
from napari_edgeattnet.ui.docks.editing import EditingPanel
from napari_edgeattnet.ui.docks.queue import QueuePanel
from napari_edgeattnet.ui.docks.sun import SunPanel
from napari_edgeattnet.ui.docks.widgets import WARNING_STYLE, button, label, row
from napari_edgeattnet.ui.window import show_dock
from napari_edgeattnet.ui.workspace import Workspace

_WELCOME = "Open a folder of H-alpha frames, or drop one here. Every edit is saved as you make it."


class ReviewDock(QWidget):
    def __init__(self, napari_viewer: napari.Viewer) -> None:
        super().__init__()
        work = self.workspace = Workspace.of(napari_viewer)
        self.editing, self.queue = EditingPanel(work), QueuePanel(work)
        self.compare, self.sun = ComparePanel(work), SunPanel(work)
        self.message, self.footer = label(_WELCOME), label(style="font-size: 8pt;")
        self.message.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 4)
        self.buttons = {
            "Open": file_menu.open_button(work, self),
            "Export": file_menu.export_button(work, self),
            "Fine-tune": button("Fine-tune…", lambda: show_dock(work.viewer, "Fine-tune")),
        }
        self.conflict, self.tabs = ConflictBanner(work), QTabWidget()
        pages = self.editing, self.queue, self.compare, self.sun, _help_page()
        for page, title in zip(pages, ("Label", "Queue", "Compare", "Sun", "Keys"), strict=True):
            self.tabs.addTab(page, title)
        for widget in (self.tabs, self.tabs.tabBar()):
            widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        column = QVBoxLayout(self)
        column.setContentsMargins(2, 2, 2, 2)
        column.setSpacing(3)
        column.addLayout(row(*self.buttons.values()))
        column.addWidget(self.conflict)
        column.addWidget(self.tabs, 1)
        column.addWidget(self.message)
        column.addWidget(self.footer)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self._was_comparing = False
        work.changed.connect(self._refresh)
        work.said.connect(self._show_message)
        self._refresh()

    def sizeHint(self) -> QSize:  # noqa: N802
        return QSize(350, 640)

    def _show_message(self, text: str, is_complaint: bool) -> None:
        self.message.setText(text)
        style = WARNING_STYLE if is_complaint else ""
        if style != self.message.styleSheet():
            self.message.setStyleSheet(style)

    def _refresh(self) -> None:
        session = self.workspace.session
        self.buttons["Export"].setEnabled(session is not None)
        if session is None:
            return
        folder = session.project.folder
        self.footer.setText(
            f"{captions.model_line(session)}\n{session.annotator}, saving to {folder.name}"
        )
        self.footer.setToolTip(f"<p>{html.escape(str(folder))}</p>")
        if session.bookmark.comparing != self._was_comparing:
            self._was_comparing ^= True
            self.tabs.setCurrentWidget(self.compare if self._was_comparing else self.editing)


def _help_page() -> QTextBrowser:
    colours = {
        drawing.PENDING: "Outline: to check",
        drawing.ACCEPTED: "Outline: accepted",
        drawing.FAINT: "Dashed: a faint candidate",
        **{colour: f"Barb or spine: {one.word}" for one, colour in drawing.BEARINGS.items()},
    }
    rows = [
        *(f"<td><b>{key}</b></td><td>{text}</td>" for key, text in GESTURES.items()),
        *(f"<td><b>{one.key}</b></td><td>{one.help}</td>" for one in ACTIONS.values()),
        *(f'<td bgcolor="{colour}"></td><td>{text}</td>' for colour, text in colours.items()),
    ]
    page = QTextBrowser()
    page.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    page.setHtml(f'<table cellspacing="3"><tr>{"</tr><tr>".join(rows)}</tr></table>')
    return page
