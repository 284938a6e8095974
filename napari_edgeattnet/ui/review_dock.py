"""The Review dock: frames, filaments, their evidence, and a button for each common key."""

import html

import napari
from qtpy.QtCore import QSize, Qt
from qtpy.QtWidgets import (
    QComboBox,
    QPushButton,
    QSizePolicy,
    QTabWidget,
    QTextBrowser,
    QVBoxLayout,
    QWidget,
)

from napari_edgeattnet.filaments import Chirality, State
from napari_edgeattnet.review import Editor, Session
from napari_edgeattnet.ui import captions, drawing, file_menu
from napari_edgeattnet.ui.actions import ACTIONS, GESTURES
from napari_edgeattnet.ui.stages import STAGES
from napari_edgeattnet.ui.tools import Tool
from napari_edgeattnet.ui.widgets import WARNING_STYLE, Table, button, label, row
from napari_edgeattnet.ui.window import show_dock
from napari_edgeattnet.ui.workspace import Workspace

_WELCOME = "Open a folder of H-alpha frames, or drop one here.\nEvery edit is saved as you make it."


class ReviewDock(QTabWidget):
    def __init__(self, napari_viewer: napari.Viewer) -> None:
        super().__init__()
        self.workspace = Workspace.of(napari_viewer)
        self.buttons: dict[str, QPushButton] = {}
        self.frames = Table({"Frame": 0, "": 80})
        self.filaments = Table({"#": 26, "Class": 0, "Pixels": 52, "Sure": 42, " ": 78})
        self.evidence, self.warning = label(), label(style=WARNING_STYLE)
        self.hint, self.message = label(style="font-style: italic;"), label()
        self.progress, self.footer = label(), label(style="font-size: 8pt;")
        self.stages = QComboBox()
        self.stages.addItems([f"{stage.name}  (G)" for stage in STAGES])
        for widget in (self, self.tabBar(), self.stages):
            widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self.addTab(self._page(), "Review")
        self.addTab(_help_page(), "Keys and gestures")
        self.frames.chosen.connect(self._choose_frame)
        self.filaments.chosen.connect(self._choose_filament)
        self.stages.activated.connect(self._choose_stage)
        self.workspace.changed.connect(self._refresh)
        self.workspace.said.connect(self._show_message)
        self._refresh()

    def sizeHint(self) -> QSize:  # noqa: N802
        return QSize(340, 640)

    def _page(self) -> QWidget:
        page, key = QWidget(), self._button
        layout = QVBoxLayout(page)
        layout.setContentsMargins(4, 4, 4, 2)
        layout.setSpacing(3)
        self.buttons["Open"] = file_menu.open_button(self.workspace, self)
        self.buttons["Export"] = button("Export…", lambda: file_menu.export(self.workspace, self))
        layout.addLayout(
            row(
                self.buttons["Open"],
                self.buttons["Export"],
                key("Previous frame", ""),
                key("Next frame", ""),
            )
        )
        layout.addWidget(self.progress)
        layout.addWidget(self.frames, 2)
        layout.addWidget(self.filaments, 3)
        layout.addWidget(self.evidence)
        layout.addWidget(self.warning)
        layout.addLayout(row(*(key(chirality.word, checkable=True) for chirality in Chirality)))
        layout.addLayout(row(key("Accept"), key("Out of scope"), key("Delete")))
        tools = [key(tool.name.capitalize(), checkable=True) for tool in Tool]
        layout.addLayout(row(*tools[:3]))
        layout.addLayout(row(*tools[3:]))
        layout.addWidget(self.hint)
        layout.addLayout(
            row(self.stages, key("Lock contrast", "Lock", True), key("Blind", checkable=True))
        )
        self.buttons["Fine-tune"] = button(
            "Fine-tune…", lambda: show_dock(self.workspace.viewer, "Fine-tune")
        )
        layout.addLayout(
            row(key("Undo"), key("Frame done", checkable=True), self.buttons["Fine-tune"])
        )
        layout.addWidget(self.message)
        layout.addWidget(self.footer)
        line = self.fontMetrics().lineSpacing()
        for widget, lines in (self.evidence, 3), (self.hint, 2), (self.message, 2):
            widget.setMinimumHeight(lines * line)  # so that buttons hold still as the text changes
        return page

    def _button(self, name: str, text: str | None = None, checkable: bool = False) -> QPushButton:
        action = ACTIONS[name]

        def press() -> None:
            self._take_keys()
            self.workspace.perform(action)
            self._refresh()

        caption = f"{name if text is None else text} ({action.key})" if text != "" else action.key
        made = self.buttons[name] = button(caption, press, checkable)
        made.setToolTip(action.help)
        return made

    def _take_keys(self) -> None:
        if self.workspace.view:
            self.workspace.view.take_keys()

    def _choose_frame(self, place: int) -> None:
        self._take_keys()
        self.workspace.open_session.go_to(self.workspace.open_session.names[place])

    def _choose_filament(self, place: int) -> None:
        self._take_keys()
        self.workspace.visit(Editor.select, self.workspace.open_editor.labels.filaments[place])

    def _choose_stage(self, place: int) -> None:
        self.workspace.canvas.show_stage(STAGES[place])

    def _show_message(self, text: str, is_complaint: bool) -> None:
        self.message.setText(text)
        style = WARNING_STYLE if is_complaint else ""
        if style != self.message.styleSheet():
            self.message.setStyleSheet(style)

    def _refresh(self) -> None:
        session, view, editor = self.workspace.session, self.workspace.view, self.workspace.editor
        for name, widget in self.buttons.items():
            needs_frame = name not in ("Export", "Fine-tune", "Next frame", "Previous frame")
            widget.setEnabled(name == "Open" or (editor if needs_frame else session) is not None)
        self.stages.setEnabled(editor is not None)
        if session is None or view is None:
            self.progress.setText(_WELCOME)
            self.warning.hide()
            return
        self._show_frames(session)
        self._show_filaments(editor, view.is_blind)
        self.hint.setText(self.workspace.mouse.tool.value)
        self.stages.setCurrentIndex(STAGES.index(view.stage))
        selected = editor.selected if editor else None
        is_shown = selected is not None and not drawing.is_veiled(selected, view.is_blind)
        checked = {
            self.workspace.mouse.tool.name.capitalize(),
            is_shown and selected and selected.chirality.word,
            view.is_blind and "Blind",
            view.is_contrast_locked and "Lock contrast",
            editor and editor.labels.state is State.DONE and "Frame done",
        }
        for name, widget in self.buttons.items():
            widget.setChecked(name in checked)

    def _show_frames(self, session: Session) -> None:
        names, states = session.names, session.states
        self.frames.fill(
            len(names),
            lambda place: (names[place], captions.STATE_MARKS.get(states.get(names[place]), "")),
            session.index,
        )
        done = sum(state is State.DONE for state in states.values())
        self.progress.setText(
            f"Frame {session.index + 1} of {len(names)} · {done} done · {session.annotator}"
        )
        self.footer.setText(
            f"{captions.model_line(session)}\nSaving to {session.project.folder.name}"
        )
        self.footer.setToolTip(f"<p>{html.escape(str(session.project.folder))}</p>")

    def _show_filaments(self, editor: Editor | None, blind: bool) -> None:
        filaments = editor.labels.filaments if editor else ()
        selected = editor.selected if editor else None
        self.filaments.fill(
            len(filaments),
            lambda place: captions.filament_row(place + 1, filaments[place], blind),
            filaments.index(selected) if selected else None,
        )
        if selected:
            text, warning = captions.evidence(selected, blind), captions.warnings(selected, blind)
        elif editor:
            text, warning = captions.next_step(editor), editor.frame.caution or ""
        else:
            text, warning = "This frame cannot be used. Press → for the next.", ""
        self.evidence.setText(text)
        self.warning.setText(warning)
        self.warning.setVisible(bool(warning))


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
