"""The Label tab: frames, filaments, their evidence and checks, and a button for each common key."""

from napari_edgeattnet.coco import State
from napari_edgeattnet.editing import Editor
from napari_edgeattnet.filaments import Chirality, Filament
from napari_edgeattnet.review import Session
from napari_edgeattnet.ui.canvas import drawing
from napari_edgeattnet.ui.canvas.stages import STAGES
from napari_edgeattnet.ui.canvas.tools import Tool
from napari_edgeattnet.ui.docks import captions
from napari_edgeattnet.ui.docks.panel import Panel
from napari_edgeattnet.ui.docks.widgets import WARNING_STYLE, Table, choices, label, row
from napari_edgeattnet.ui.workspace import Workspace


class EditingPanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.frames = Table({"Frame": 0, "": 96}, titled=False)
        self.filaments = Table({"#": 26, "Class": 0, "Pixels": 52, "Sure": 42, " ": 88})
        self.checks = Table({"Check": 0, "": 52}, titled=False)
        self.evidence, self.warning = label(), label(style=WARNING_STYLE)
        self.hint, self.progress = label(style="font-style: italic;"), label()
        self.stages = choices([f"{stage.name} (G)" for stage in STAGES], self._choose_stage)
        self.stages.setMinimumContentsLength(11)
        self._notes: list[captions.Note] = []
        self._listed_frame = ""
        self._lay_out()
        self.frames.chosen.connect(self._choose_frame)
        self.filaments.chosen.connect(
            lambda place: self._visit(workspace.open_editor.labels.filaments[place])
        )
        self.checks.chosen.connect(self._choose_note)
        self.refresh()

    def _lay_out(self) -> None:
        column, key = self.column, self.key
        top = row(self.progress, key("Previous frame", ""), key("Next frame", ""))
        top.setStretch(0, 1)
        column.addLayout(top)
        column.addWidget(self.frames, 2)
        column.addWidget(self.filaments, 4)
        for widget in (self.checks, self.evidence, self.warning):
            column.addWidget(widget)
        column.addLayout(row(*(key(chirality.word, checkable=True) for chirality in Chirality)))
        column.addLayout(row(key("Accept"), key("Out of scope"), key("Delete")))
        column.addLayout(row(key("Next suggestion"), key("Take suggestion", "Take it")))
        tools = [key(tool.name.capitalize(), checkable=True) for tool in Tool]
        column.addLayout(row(*tools[:3]))
        column.addLayout(row(*tools[3:]))
        column.addWidget(self.hint)
        column.addLayout(
            row(self.stages, key("Lock contrast", "Lock", True), key("Blind", checkable=True))
        )
        column.addLayout(
            row(key("Undo"), key("Skip", checkable=True), key("Frame done", "Done", True))
        )
        self.checks.hide()
        self.warning.hide()
        for widget, lines in (self.evidence, 3), (self.hint, 2):
            # So that buttons hold still as the text changes.
            widget.setMinimumHeight(lines * self.fontMetrics().lineSpacing())

    def _choose_frame(self, place: int) -> None:
        self.workspace.canvas.take_keys()
        self.workspace.open_session.go_to(self.workspace.open_session.names[place])

    def _visit(self, filament: Filament | None) -> None:
        self.workspace.canvas.take_keys()
        self.workspace.visit(Editor.select, filament)

    def _choose_note(self, place: int) -> None:
        note = self._notes[place]
        self._visit(note.filament)
        self.workspace.say(note.text)

    def _choose_stage(self, place: int) -> None:
        self.workspace.canvas.show_stage(STAGES[place])

    def show_session(self, session: Session) -> None:
        view, editor, names = self.workspace.canvas, session.editor, session.names
        for name, widget in self.buttons.items():
            widget.setEnabled(editor is not None or name in ("Next frame", "Previous frame"))
        self.frames.fill(
            len(names),
            lambda place: (names[place], captions.frame_mark(session, names[place])),
            session.index,
        )
        hidden = len(session.queue.frames) - len(names)
        self.progress.setText(
            f"Frame {session.index + 1} of {len(names)}"
            + f" ({hidden} filtered out)" * bool(hidden)
        )
        if session.name != self._listed_frame:
            self._listed_frame = session.name
            self.filaments.scrollToTop()
        self._show_filaments(editor, view.is_blind)
        self.hint.setText(self.workspace.mouse.tool.value)
        self.stages.setCurrentIndex(STAGES.index(view.stage))
        selected = editor.selected if editor else None
        self.check(
            [
                self.workspace.mouse.tool.name.capitalize(),
                selected
                and not drawing.is_veiled(selected, view.is_blind)
                and selected.chirality.word,
                view.is_blind and "Blind",
                view.is_contrast_locked and "Lock contrast",
                editor and editor.state.is_finished and "Frame done",
                editor and editor.state is State.SKIPPED and "Skip",
            ]
        )

    def _show_filaments(self, editor: Editor | None, blind: bool) -> None:
        filaments = editor.labels.filaments if editor else ()
        selected = editor.selected if editor else None
        is_finished = bool(editor and editor.state.is_finished)
        self.filaments.fill(
            len(filaments),
            lambda place: captions.filament_row(place + 1, filaments[place], blind, is_finished),
            filaments.index(selected) if selected else None,
        )
        notes = self._notes = captions.notes(editor, blind) if editor else []
        current = next(
            (i for i, note in enumerate(notes) if selected and note.filament is selected), None
        )
        self.checks.fill(
            len(notes),
            lambda place: (notes[place].text, "F fixes" * notes[place].is_fixable),
            current,
        )
        self.checks.fit_rows(min(len(notes), 3))
        if selected:
            text, warning = captions.evidence(selected, blind), captions.warnings(selected, blind)
        elif editor:
            text, warning = captions.next_step(editor), captions.frame_warning(editor)
        else:
            text, warning = "This frame cannot be used. Press → for the next.", ""
        self.evidence.setText(text)
        self.warning.setText(warning)
        self.warning.setVisible(bool(warning))
