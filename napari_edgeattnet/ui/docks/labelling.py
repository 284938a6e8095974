"""The Label page: the frame, the selected filament, and the next thing to do."""

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QVBoxLayout, QWidget

from napari_edgeattnet.editing import Editor
from napari_edgeattnet.filaments import Filament
from napari_edgeattnet.review import Session
from napari_edgeattnet.ui import captions, drawing, palette
from napari_edgeattnet.ui.commands.lesson import STEPS, Lesson
from napari_edgeattnet.ui.commands.table import COMMANDS
from napari_edgeattnet.ui.docks.panel import Panel
from napari_edgeattnet.ui.docks.strip import Cell, Strip
from napari_edgeattnet.ui.keymap import Keymap
from napari_edgeattnet.ui.state import WindowState
from napari_edgeattnet.ui.widgets import (
    WARNING_STYLE,
    CommandButton,
    Table,
    button,
    card,
    label,
    row,
    stack,
)


class LabelPanel(Panel):
    """Whatever comes and goes lies below the filaments' numbers, so nothing above it moves."""

    def __init__(self, state: WindowState) -> None:
        super().__init__(state)
        self.when, self.place = label(role="title"), label(role="quiet")
        self.title, self.evidence = label(role="title"), label()
        self.next = CommandButton(state, "accept", role="primary")
        self.filaments, self.hint = Strip(), label(role="quiet")
        self.checks = Table({"Check": 0}, titled=False)
        self.warning = label(style=WARNING_STYLE)
        self.lesson = LessonCard(state)
        self._notes: list[captions.Note] = []
        self._lay_out()
        self.filaments.chosen.connect(self._choose_filament)
        self.checks.chosen.connect(self._choose_note)

    def _lay_out(self) -> None:
        command, heading = self.command, QVBoxLayout()
        heading.setSpacing(0)
        for line in (self.when, self.place):
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
            line.setWordWrap(False)
            heading.addWidget(line)
        top = row(command("previous_frame", "", "flat"), command("next_frame", "", "flat"))
        top.insertLayout(1, heading, 1)
        self.title.setWordWrap(False)
        sides = row(command("left", "Left"), command("right", "Right"))
        rest = row(command("scope", "Out of scope"), command("delete", "Delete"))
        subject = card(self.title, self.evidence, sides, command("unidentifiable"), rest)
        stack(self.column, top, subject, self.next)
        self.column.addWidget(self.filaments, 1)
        stack(self.column, self.checks, self.warning, self.lesson, self.hint)

    def _visit(self, filament: Filament | None) -> None:
        self.state.summoned.emit("Canvas")
        self.state.attempt(lambda: self.state.visit(Editor.select, filament))

    def _choose_filament(self, place: int) -> None:
        if editor := self.state.editor:
            self._visit(editor.labels.filaments[place])

    def _choose_note(self, place: int) -> None:
        note = self._notes[place]
        self._visit(note.filament)
        self.state.say(note.text + " <key:fix> fixes it." * note.is_fixable)

    def show_session(self, session: Session) -> None:
        state, editor, worded = self.state, session.editor, self.state.part(Keymap).worded
        selected, step = state.selected, captions.next_step(session)
        self.when.setText(captions.frame_title(session))
        self.when.setToolTip(session.name.replace("<", "‹"))
        self.place.setText(captions.frame_place(session))
        self.evidence.setFixedHeight(3 * self.evidence.fontMetrics().lineSpacing() + 8)
        self.next.assign(step.command or "accept", step.caption)
        self.next.setEnabled(step.command is not None)
        title, text, warning = step.title, worded(step.reason), ""
        if editor and selected:
            title = captions.filament_title(editor, selected)
            text = captions.evidence(selected, state.is_blind)
            warning = captions.warnings(selected, state.is_blind)
        elif editor:
            warning = captions.frame_warning(editor)
        self.title.setText(title)
        self.evidence.setText(text)
        self.warning.setText(worded(warning))
        self.warning.setVisible(bool(warning))
        self.filaments.fill(
            [self._cell(editor, one) for one in editor.labels.filaments] if editor else []
        )
        self._show_notes(editor)
        self.lesson.refresh()
        tool = state.view.tool
        brush = (
            f" <key:smaller_brush> and <key:larger_brush> size the brush: {state.view.brush} px."
        )
        self.hint.setText(worded(COMMANDS[tool.value].hint + brush * tool.is_brush))
        self.hint.setVisible(self.lesson.isHidden())

    def _cell(self, editor: Editor, filament: Filament) -> Cell:
        colour, _, sign = drawing.state_style(filament, editor.is_pending(filament))
        if sign == "✓" and not drawing.is_veiled(filament, self.state.is_blind):
            sign = filament.chirality.word[0]
            colour = palette.BEARINGS[filament.chirality] if sign != "U" else palette.MUTED
        return Cell(sign, colour, filament is editor.selected)

    def _show_notes(self, editor: Editor | None) -> None:
        notes = self._notes = captions.notes(editor, self.state.is_blind) if editor else []
        selected = self.state.selected
        places = (place for place, note in enumerate(notes) if note.filament is selected)
        current = next(places, None) if selected else None
        self.checks.fill(len(notes), lambda place: (notes[place].text,), current)
        self.checks.fit_rows(min(len(notes), 3))


class LessonCard(QWidget):
    def __init__(self, state: WindowState) -> None:
        super().__init__()
        self._state, self._lesson = state, state.part(Lesson)
        self.title, self.text = label(role="title"), label()
        self.skip = button("Skip this step", self._lesson.advance)
        self.end = button("End the lesson", self._lesson.end)
        frame = card(self.title, self.text, row(self.skip, self.end))
        frame.setStyleSheet(f'[role="card"] {{ border: 2px solid {palette.DISPUTED}; }}')
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(frame)
        self.hide()

    def refresh(self) -> None:
        step, place = self._lesson.step, self._lesson.place or 0
        self.setVisible(step is not None)
        if step:
            self.title.setText(f"Lesson: step {place + 1} of {len(STEPS)}")
            self.text.setText(self._state.part(Keymap).worded(step.text))
            self.skip.setVisible(step is not STEPS[-1])
