"""The Sun tab: positions and sizes, the grid, and the frames around this one in time."""

from datetime import timedelta

import numpy as np

from napari_edgeattnet.archive.period import Period
from napari_edgeattnet.editing import Editor
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Filament, curves
from napari_edgeattnet.review import Session, timeline
from napari_edgeattnet.solar import Measures, TrackPoint, Viewpoint, flips, measure
from napari_edgeattnet.ui.docks.panel import Panel
from napari_edgeattnet.ui.state import WindowState
from napari_edgeattnet.ui.widgets import WARNING_STYLE, Table, button, follow, label, row
lazy from napari_edgeattnet.archive.fetch import Fetch

_TASK = "measures"
Findings = tuple[Viewpoint | None, dict[str, Measures], dict[str, list[TrackPoint]]]


class SunPanel(Panel):
    def __init__(self, state: WindowState) -> None:
        super().__init__(state)
        self.frame, self.cursor_place, self.measures = label(), label(), label()
        self.track = Table({"Its track": 0, "Class": 60, "Decided": 66})
        self.warning = label("This track's chirality flips.", WARNING_STYLE)
        self.measures.setMinimumHeight(6 * self.fontMetrics().lineSpacing())
        for widget in (self.frame, self.cursor_place, self.measures):
            self.column.addWidget(widget)
        self.column.addWidget(self.track, 1)
        self.column.addWidget(self.warning)
        key = self.command
        self.column.addLayout(row(key("join_track", "Join"), key("new_track", "New track")))
        self.column.addLayout(row(key("grid", "Grid"), key("loop", "Loop"), key("carry", "Carry")))
        self.buttons["Context"] = button(
            "Fetch the half hour around this frame", lambda: state.attempt(self._fetch_context)
        )
        self.column.addWidget(self.buttons["Context"])
        self._findings: Findings = None, {}, {}
        self._asked: tuple[object, ...] = ()
        self._seen: list[TrackPoint] = []
        self.track.chosen.connect(self._visit)
        follow(state.pointed, self._show_cursor)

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
            lambda i: (seen[i].frame, "?" if blind else seen[i].chirality.word, seen[i].class_by),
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
                longitude, latitude = viewpoint.places(point[None])[0]
                text += f"; {_position(latitude, longitude)}"
            self.cursor_place.setText(text)

    def _visit(self, place: int) -> None:
        one = self._seen[place]
        state = self.state
        state.attempt(lambda: state.open_session.go_to(one.frame))
        state.attempt(lambda: state.visit(Editor.select, state.open_editor.labels.find(one.id)))

    def _fetch_context(self) -> None:
        time = Viewpoint.required(self.state.open_editor.frame).time
        period = Period(
            time - timedelta(minutes=15), time + timedelta(minutes=15), timedelta(minutes=5)
        )
        folder = self.state.open_session.project.context

        def fetch() -> str:
            fetched = Fetch(folder).period(period)
            if fetched.failed:
                raise InputError(f"{fetched} {fetched.failed[0]}")
            return f"{fetched} <key:loop> loops through them; they stay out of the queue."

        self.state.tasks.start(lambda _: fetch(), str, title="Fetching")


def _position(latitude: float, longitude: float) -> str:
    pole, side = "S" if latitude < 0 else "N", "E" if longitude < 0 else "W"
    return f"{abs(latitude):.1f}° {pole}, {abs(longitude):.1f}° {side}"


def _about_frame(editor: Editor) -> str:
    try:
        time = Viewpoint.required(editor.frame).time
    except InputError as error:
        return f"{error}."
    return f"{time:%Y-%m-%d %H:%M:%S} UTC. Heights are taken as zero."


def _about_filament(filament: Filament, found: Measures | None) -> str:
    length = curves.length(filament.spine)
    pixels = (
        f"In pixels: length {length:.0f}, area {filament.mask.area}; barbs: {len(filament.barbs)}"
    )
    if found is None:
        return pixels
    lines = [
        f"Stonyhurst: {_position(found.latitude, found.longitude)}",
        f"Carrington longitude: {found.carrington_longitude:.1f}°",
        f"Length {found.length:.0f} Mm, area {found.area:.0f} Mm²",
        f"Tilt {found.tilt:+.0f}°, μ {found.mu:.2f}",
    ]
    return "\n".join([*lines, pixels])
