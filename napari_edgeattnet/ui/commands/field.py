"""The magnetic field over the frame: its layers, its arrows, and where the magnetograms are."""

import importlib
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from napari_edgeattnet.editing import Editor
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Filament, curves
from napari_edgeattnet.frames import Frame
from napari_edgeattnet.frames.names import FITS_SUFFIXES
from napari_edgeattnet.project import Project
from napari_edgeattnet.project.magnetograms import (
    fetched_magnetograms,
    link_magnetograms,
    magnetogram_places,
)
from napari_edgeattnet.tasks import Task
from napari_edgeattnet.ui import drawing, palette
from napari_edgeattnet.ui.stages import Picture, Stage
from napari_edgeattnet.ui.state import WindowState
lazy from napari_edgeattnet.archive.fetch import Fetch
lazy from napari_edgeattnet.solar import Viewpoint
lazy from napari_edgeattnet.solar.field import FAR, Field, Polarity
lazy from napari_edgeattnet.solar.magnetogram_index import MagnetogramIndex

POLARITY, LINES = "Polarity", "Inversion lines"  # the names of the layers
_TASK, _SPINES = "field", "polarities"
_FULL_TINT = 20  # gauss
_CELL = 8  # GONG pixels; finer would not show, and takes longer
_NONE = "Fetch one, or open yours, from the Sun menu."


class Overlay(NamedTuple):
    """A magnetogram on one frame."""

    frame: Frame
    field: Field
    view: Viewpoint
    polarity: Picture
    lines: Picture

    @property
    def caption(self) -> str:
        magnetogram = self.field.magnetogram
        return f"Field from {magnetogram.age(self.view.time)} this frame"


class MagneticField:
    """While it is on, it follows the frame and the spines."""

    def __init__(self, state: WindowState) -> None:
        self._state = state
        self.is_on = False
        self.problem = ""  # why this frame has no overlay
        self._overlay: Overlay | None = None
        self._polarities: dict[bytes, Polarity] = {}  # by spine
        self._asked: object = None
        self._index: tuple[Project, MagnetogramIndex | None] | None = None
        self._indexing = threading.Lock()
        self._stages = [
            Stage(
                POLARITY,
                self._picture("polarity"),
                (-_FULL_TINT, _FULL_TINT),
                palette.POLARITIES,
                0.3,
                self._source,
            ),
            Stage(LINES, self._picture("lines"), (0, 255), palette.INVERSION, 0.5, self._source),
        ]
        state.frame_changed.connect(self.renew)
        state.changed.connect(self._follow_spines)
        self.renew()

    @property
    def overlay(self) -> Overlay | None:
        """Of the frame on show, while the field is on."""
        editor, found = self._state.editor, self._overlay
        return found if self.is_on and found and editor and found.frame is editor.frame else None

    def polarity_of(self, filament: Filament) -> Polarity | None:
        return self._polarities.get(filament.spine.tobytes()) if self.overlay else None

    def switch(self, is_on: bool) -> None:
        self.is_on = is_on
        if is_on:
            self.renew()
        else:
            self._state.tasks.cancel(_TASK)
            self._state.visible -= {POLARITY, LINES}
        self._state.redraw()

    def forget_maps(self) -> None:
        self._index, self._overlay = None, None

    def renew(self) -> None:
        """While it is off, only the slow imports and the index are got ready."""
        state, editor = self._state, self._state.editor
        if not (state.session and editor):
            return
        project, self.problem = state.session.project, ""
        if self.overlay:
            self._receive(self.overlay)
        elif self.is_on:
            frame = editor.frame
            state.tasks.start(
                lambda _: self._overlaid(project, frame),
                self._receive,
                failed=self._fail,
                key=_TASK,
            )
        elif not (self._index and self._index[0] is project):
            state.tasks.start(lambda _: self._index_of(project), lane="hidden layers")

    def _index_of(self, project: Project) -> MagnetogramIndex | None:
        def complain(error: InputError) -> None:
            self._state.tasks.post(lambda: self._state.complain(str(error)))

        with self._indexing:
            known = self._index
            if not (known and known[0] is project and known[1]):
                places = magnetogram_places(project)
                known = self._index = (
                    project,
                    MagnetogramIndex(places, complain) if places else None,
                )
                if places:
                    _get_ready()
            return known[1]

    def _overlaid(self, project: Project, frame: Frame) -> Overlay:
        view, index = Viewpoint.required(frame), self._index_of(project)
        if index is None:
            raise InputError(f"This project has no magnetogram yet. {_NONE}")
        with self._indexing:
            field = index.field_at(view.time)
        if field is None:
            raise InputError(f"No magnetogram is near enough in time to this frame. {_NONE}")
        scale = frame.disk.scale
        gauss = field.magnetogram.onto(frame, max(1, round(_CELL * scale)))
        lines = np.zeros(frame.shape, np.uint8)
        sixteenths = [np.rint(16 * one - 8).astype(np.int32) for one in field.inversion_lines(view)]
        cv2.polylines(lines, sixteenths, False, 255, max(1, round(2 * scale)), cv2.LINE_AA, 4)
        return Overlay(
            frame, field, view, Picture(np.nan_to_num(gauss, copy=False)), Picture(lines)
        )

    def _receive(self, overlay: Overlay) -> None:
        self._overlay, self._asked, self._polarities = overlay, None, {}
        if not self._state.visible & {POLARITY, LINES}:  # a person may have hidden just one
            self._state.layers |= {stage.name: stage for stage in self._stages}
            self._state.visible |= {POLARITY, LINES}
        self._state.redraw()

    def _fail(self, error: InputError) -> None:
        self.problem = str(error)
        self._state.complain(self.problem)
        self._state.redraw()

    def _picture(self, name: str) -> Callable[[Editor], Picture | None]:
        return lambda _editor: getattr(self.overlay, name, None)

    def _source(self, _editor: Editor) -> object:
        return id(self.overlay)

    def _follow_spines(self) -> None:
        overlay, editor = self.overlay, self._state.editor
        if not (overlay and editor) or self._asked is editor.labels:
            return
        self._asked, filaments = editor.labels, editor.labels.filaments

        def keep(found: list[Polarity]) -> None:
            if overlay is self._overlay:
                spines = (one.spine.tobytes() for one in filaments)
                self._polarities = dict(zip(spines, found, strict=True))
                self._state.redraw()

        self._state.tasks.start(
            lambda _: overlay.field.polarities(filaments, overlay.view), keep, key=_SPINES
        )


def _get_ready() -> None:
    """These take longer to import than the overlay takes to make."""
    for name in ("sunpy.coordinates", "sunpy.sun.models", "reproject", "skimage.measure"):
        importlib.import_module(name)


def marks(state: WindowState, editor: Editor) -> list[drawing.Mark]:
    """An arrow beside each filament whose axial field is known, and a word on those astray."""
    field = state.part(MagneticField)
    found: list[drawing.Mark] = []
    for one in editor.labels.in_scope if field.overlay else ():
        polarity = field.polarity_of(one)
        if polarity and polarity.is_far:
            lowest = one.mask.rim[one.mask.rim[:, 1].argmax()]
            found.append(drawing.Tag(lowest, "no inversion line", palette.WARNING, (0, 1)))
        elif polarity and not drawing.is_veiled(one, state.is_blind):
            found += _arrow(one, polarity)
    return found


def _arrow(filament: Filament, polarity: Polarity) -> list[drawing.Mark]:
    """Along the spine's middle, on its positive side and clear of the barbs."""
    sense, scale = polarity.sense(filament.chirality), filament.outline.scale
    if not sense:
        return []
    spine = curves.resampled(filament.spine)
    along, middle = curves.unit(spine[-1] - spine[0]), spine[len(spine) // 2]
    aside = along[::-1] * (-1, 1) * polarity.positive_side * (-1 if filament.is_mirrored else 1)
    half = np.clip(len(spine) / 4, 25 * scale, 50 * scale)
    offsets = filament.mask.rim - middle
    clear = (offsets[abs(offsets @ along) <= half] @ aside).max(initial=0) + 22 * scale
    tail, tip = middle + clear * aside + np.outer((-half, half), sense * along)
    head = tip - scale * (16 * sense * along + np.outer((9, -9), aside))
    return [drawing.Line(np.array([tail, tip, head[0], tip, head[1]]), palette.AXIAL, 2.2)]


def caption(state: WindowState) -> str:
    """For the canvas, for as long as the field is on."""
    overlay = state.part(MagneticField).overlay
    is_shown = overlay and not state.panes
    return f"{overlay.caption}: green +, purple −" if overlay and is_shown else ""


def about(state: WindowState, filament: Filament | None) -> str:
    """The magnetogram, and the field at a filament or else at all of them."""
    field, editor = state.part(MagneticField), state.editor
    if not (editor and field.overlay):
        return field.problem if field.is_on else ""
    lines = [f"{field.overlay.caption}."]
    if filament is None:
        found = enumerate(editor.labels.filaments, 1)
        far = [str(n) for n, one in found if (p := field.polarity_of(one)) and p.is_far]
        lines += [f"Over {FAR:g}° from any inversion line: {', '.join(far)}."] if far else []
    elif polarity := field.polarity_of(filament):
        if polarity.pil_distance is not None:
            lines.append(f"{polarity.pil_distance:.1f}° from an inversion line")
        angle = polarity.axial_field(filament.chirality)
        if drawing.is_veiled(filament, state.is_blind):
            lines.append("Axial field: once you have chosen a class")
        elif angle is None:
            lines.append(f"Axial field undecided: {polarity.why_undecided(filament.chirality)}")
        else:
            point = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")[round(angle / 45) % 8]
            lines.append(f"Axial field towards {point}, {angle:.0f}°")
    return "\n".join(lines)


def is_on(state: WindowState) -> bool:
    return state.part(MagneticField).is_on


def toggle(state: WindowState) -> str:
    state.part(MagneticField).switch(not is_on(state))
    return ""


def open_files(state: WindowState) -> None:
    state.tasks.start(lambda _: _get_ready())  # while the person chooses
    patterns = " ".join(f"*{suffix}" for suffix in FITS_SUFFIXES)
    _take(state, state.dialogs.files("Open magnetograms", f"Magnetograms ({patterns})"))


def open_folder(state: WindowState) -> None:
    state.tasks.start(lambda _: _get_ready())
    _take(state, list(filter(None, [state.dialogs.folder("Open a folder of magnetograms")])))


def _take(state: WindowState, paths: Sequence[Path]) -> None:
    """The project remembers them, once they have been read."""
    project = state.open_session.project

    def link(_: object) -> str:
        MagnetogramIndex(list(paths), lambda _: None)
        link_magnetograms(project, paths)
        return "This project will find them again."

    if paths:
        state.tasks.start(link, lambda text: _show_anew(state, text), title="Reading magnetograms")


def fetch(state: WindowState) -> None:
    time = Viewpoint.required(state.open_editor.frame).time
    folder = fetched_magnetograms(state.open_session.project)

    def download(task: Task[str]) -> str:
        fetched = Fetch(folder, stop=task.stopped).magnetograms([time])
        if not fetched.files:
            raise InputError(" ".join(map(str, [fetched, *fetched.failed[:1]])))
        return str(fetched)

    state.tasks.start(
        download, lambda text: _show_anew(state, text), title="Fetching", can_stop=True
    )


def _show_anew(state: WindowState, text: str) -> str:
    state.part(MagneticField).forget_maps()
    state.part(MagneticField).switch(True)
    return text
