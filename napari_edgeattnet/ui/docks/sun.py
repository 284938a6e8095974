"""The Sun tab: a filament's place, size, field and track; or else the disappearances."""

import html
from collections.abc import Callable, Sequence

import numpy as np
from qtpy.QtWidgets import QComboBox

from napari_edgeattnet.editing import Editor
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Filament, curves
from napari_edgeattnet.review import Session, timeline
from napari_edgeattnet.solar import Measures, TrackPoint, Viewpoint, flips, measure
from napari_edgeattnet.ui.commands import disappearances, field, remarks
from napari_edgeattnet.ui.docks.disappearances import DisappearancesPanel
from napari_edgeattnet.ui.docks.panel import Panel
from napari_edgeattnet.ui.state import WindowState
from napari_edgeattnet.ui.widgets import (
    WARNING_STYLE,
    Table,
    card,
    choices,
    follow,
    label,
    row,
    stack,
)
from napari_edgeattnet.wording import counted, position

_TASK = "measures"
Findings = tuple[Viewpoint | None, dict[str, Measures], dict[str, list[TrackPoint]]]


class SunPanel(Panel):
    def __init__(self, state: WindowState) -> None:
        super().__init__(state)
        self.measuring, self.disappearances = MeasuresPanel(state), DisappearancesPanel(state)
        stack(self.column, self.measuring, self.disappearances)

    def show_session(self, session: Session) -> None:
        is_open = disappearances.is_open(self.state)
        self.measuring.setVisible(not is_open)
        self.disappearances.setVisible(is_open)


class MeasuresPanel(Panel):
    def __init__(self, state: WindowState) -> None:
        super().__init__(state)
        self.frame, self.cursor_place = label(role="quiet"), label(role="quiet")
        self.measures, self.field, self.note = label(), label(), label(role="quiet")
        self.measures.setToolTip("The height above the surface is taken as zero.")
        self.note.setWordWrap(False)
        self.type = self._choices("No type", remarks.TYPES, remarks.set_type, "Its type")
        self.basis = self._choices(
            "No basis", remarks.BASES, remarks.set_basis, "Its class's basis"
        )
        self.track = Table({"Its track": 0, "Class": 92, "Decided": 66})
        self.warning = label("This track's chirality flips.", WARNING_STYLE)
        key = self.command
        self.column.setContentsMargins(0, 0, 0, 0)
        said = row(self.type, self.basis), row(key("note", "Note"), self.note)
        said[1].setStretch(1, 1)
        stack(self.column, self.frame, self.cursor_place, card(self.measures, self.field, *said))
        self.column.addWidget(self.track, 1)
        stack(
            self.column,
            self.warning,
            row(key("join_track", "Join"), key("new_track", "New track")),
            row(key("grid", "Grid"), key("loop", "Loop"), key("field", "Field")),
            key("disappearances"),
        )
        self._findings: Findings = None, {}, {}
        self._asked: tuple[object, ...] = ()
        self._seen: list[TrackPoint] = []
        self.track.chosen.connect(self._visit)
        follow(state.pointed, self._show_cursor)

    def _choices[Word](
        self,
        nothing: str,
        words: Sequence[Word],
        choose: Callable[[WindowState, Word], str],
        hint: str,
    ) -> QComboBox:
        state, texts = self.state, [str(word or nothing).capitalize() for word in words]
        made = choices(texts, lambda place: state.attempt(lambda: choose(state, words[place])))
        made.setToolTip(hint)
        return made

    def _show_remarks(self, selected: Filament | None) -> None:
        self.field.setText(field.about(self.state, selected))
        self.field.setVisible(bool(self.field.text()))
        self.type.setCurrentIndex(remarks.TYPES.index(selected.type if selected else None))
        self.basis.setCurrentIndex(remarks.BASES.index(selected.basis if selected else None))
        self.type.setEnabled(selected is not None)
        self.basis.setEnabled(selected is not None)
        note = selected.note if selected else ""
        self.note.setText(" ".join(note.split()))
        self.note.setToolTip(note and f"<p>{html.escape(note)}</p>")

    def show_session(self, session: Session) -> None:
        editor = session.editor
        if editor and self._asked != (editor, editor.labels) and _TASK not in self.state.tasks:
            self._ask(session, editor)
        _, measures, tracks = self._findings if self._asked[:1] == (editor,) else (None, {}, {})
        selected = editor.selected if editor else None
        self.frame.setText(_about_frame(editor) if editor else "")
        self.measures.setText(
            _about_filament(selected, measures.get(selected.id))
            if selected
            else "Select a filament to measure it."
        )
        self._show_remarks(selected)
        seen = self._seen = tracks.get(selected.id, []) if selected else []
        blind = self.state.is_blind
        current = next(
            (
                i
                for i, one in enumerate(seen)
                if selected and (one.frame, one.id) == (session.name, selected.id)
            ),
            None,
        )
        self.track.fill(
            len(seen),
            lambda i: _about_point(seen[i], blind),
            current,
        )
        self.warning.setVisible(flips(seen) and not blind)

    def _ask(self, session: Session, editor: Editor) -> None:
        """In the background, since sunpy is slow to start and tracks need other frames."""
        if self._asked[:1] != (editor,):
            self._findings = None, {}, {}
        self._asked, record = (editor, editor.labels), editor.record

        def find() -> Findings:
            viewpoint, filaments = Viewpoint.of(editor.frame), record.labels.filaments
            if viewpoint is None:
                return None, {}, {}
            measures = {
                one.id: found
                for one, found in zip(filaments, measure(filaments, viewpoint), strict=True)
                if found
            }
            return viewpoint, measures, timeline.tracks_around(session, editor.frame, record)

        def show(findings: Findings) -> None:
            self._findings = findings
            self.refresh()

        def fail(error: InputError) -> None:
            self.state.complain(str(error))
            self.refresh()  # the frame may be another by now

        self.state.tasks.start(lambda _: find(), show, failed=fail, key=_TASK)

    def _show_cursor(self, point: np.ndarray) -> None:
        if self.isVisible():
            viewpoint, text = self._findings[0], "Cursor: x {:.0f}, y {:.0f}".format(*point)
            if viewpoint and viewpoint.disk.radial(point) < 1:
                text += f"; {position(*viewpoint.places(point[None])[0])}"
            self.cursor_place.setText(text)

    def _visit(self, place: int) -> None:
        one = self._seen[place]
        state = self.state
        state.attempt(lambda: state.open_session.go_to(one.frame))
        state.attempt(lambda: state.visit(Editor.select, state.open_editor.labels.find(one.id)))


def _about_point(point: TrackPoint, blind: bool) -> tuple[str, str, str]:
    when = f"{point.time:%Y-%m-%d %H:%M}" if point.time else point.frame
    return when, "?" if blind else point.chirality.word, point.class_by


def _about_frame(editor: Editor) -> str:
    try:
        time = Viewpoint.required(editor.frame).time
    except InputError as error:
        return f"{error}."
    return f"{time:%Y-%m-%d %H:%M:%S} UTC"


def _about_filament(filament: Filament, found: Measures | None) -> str:
    length, barbs = curves.length(filament.spine), counted(len(filament.barbs), "barb")
    pixels = f"{length:.0f} px long, area {filament.mask.area} px, {barbs}"
    if found is None:
        return pixels
    lines = [
        f"Stonyhurst: {position(found.longitude, found.latitude)}",
        f"Carrington longitude: {found.carrington_longitude:.1f}°",
        f"Length {found.length:.0f} Mm, area {found.area:.0f} Mm²",
        f"Tilt {found.tilt:+.0f}°, μ {found.mu:.2f}",
    ]
    return "\n".join([*lines, pixels])
