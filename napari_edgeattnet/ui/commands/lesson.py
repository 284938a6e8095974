"""The two-minute lesson on the sample. Each step ends when the person has done it."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Box, Filament, curves
from napari_edgeattnet.files import user_folder
from napari_edgeattnet.ui import drawing, palette
from napari_edgeattnet.ui.commands.files import open_sample
from napari_edgeattnet.ui.state import Tool, WindowState

_MARKS = "lesson"


class Step(NamedTuple):
    text: str
    is_done: Callable[[WindowState], object] | None = None
    edit: str = ""  # or the edit that ends it
    stroke: Callable[[Filament], np.ndarray] | None = None  # to show on the selected filament


def _bare_side(filament: Filament) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """A point of the spine far from any barb, the ways along and out, and the half width there."""
    spine = curves.resampled(filament.spine)
    line = spine[len(spine) // 5 : len(spine) - len(spine) // 5]
    others = np.concatenate([spine[[0, -1]], *(barb.line for barb in filament.barbs)])
    place = int(curves.nearest(others, line)[0].argmax())
    along = curves.unit(line[min(place + 8, len(line) - 1)] - line[max(place - 8, 0)])
    half = float(curves.nearest(filament.mask.rim, line[place])[0])
    return line[place], along, along[::-1] * (-1, 1), half


def _outwards(filament: Filament) -> np.ndarray:
    point, along, out, half = _bare_side(filament)
    return np.array([point, point + (half + 20) * out + 12 * along])


def _along_edge(filament: Filament) -> np.ndarray:
    point, along, out, half = _bare_side(filament)
    steps = np.linspace(-1, 1, 9)[:, None]
    return point + 22 * steps * along + (half + 1 + 6 * (1 - steps**2)) * out


def _across(filament: Filament) -> np.ndarray:
    point, _, out, half = _bare_side(filament)
    return np.array([point - (half + 22) * out, point + (half + 22) * out])


STEPS = (
    Step(
        "The dashed yellow outlines are the model's proposals. "
        "Press <key:accept> to go to the first.",
        lambda state: state.selected,
    ),
    Step(
        "Barbs marked R bear right, and those marked L bear left. "
        "Hold <key:hide> to see the bare Sun.",
        lambda state: state.view.hides_overlays,
    ),
    Step("Press <key:shape> for the Shape tool.", lambda state: state.view.tool is Tool.SHAPE),
    Step("Drag along the green arrow, to add a barb.", edit="add barb", stroke=_outwards),
    Step("Hold Ctrl and click a barb, to remove it.", edit="remove barb"),
    Step("Drag along the arrow, and the edge follows.", edit="redraw edge", stroke=_along_edge),
    Step("Drag right across the filament, to split it.", edit="split", stroke=_across),
    Step(
        "Press <key:undo> to undo that. Every edit is saved at once, and can be undone.",
        lambda state: state.editor and state.editor.history.neighbour(1),
    ),
    Step(
        "Press <key:accept> to accept the filament and its class. "
        "<key:left>, <key:right> and <key:unidentifiable> "
        "choose another class.",
        edit="accept",
    ),
    Step(
        "Press <key:done> to mark the frame done, which accepts the other outlines.",
        lambda state: state.editor and state.editor.state.is_finished,
    ),
    Step(
        "That is all. Export, at the top, writes the frames that are done. "
        "<key:keys> lists every key."
    ),
)


class Lesson:
    def __init__(self, state: WindowState) -> None:
        self._state = state
        self.place: int | None = None
        self._is_wanted = not state.settings.has_had_lesson
        self._sample = (user_folder() / "sample").resolve()
        self._began_at: object = None  # the labels when the step began
        self._drawn: object = None
        state.changed.connect(self._follow)

    @property
    def step(self) -> Step | None:
        """None unless the sample is open, and the person is ready."""
        state = self._state
        is_ready = state.annotator and state.editor and not state.editor.awaits_proposals
        return STEPS[self.place] if self.place is not None and is_ready else None

    def begin(self) -> None:
        self._is_wanted, self.place = True, None

    def advance(self) -> None:
        if self.place is None or self.place + 1 == len(STEPS):
            self.end()
            return
        self.place += 1
        self._began_at = self._state.editor and self._state.editor.history.now
        self._state.redraw()

    def end(self) -> None:
        self._is_wanted, self.place = False, None
        self._state.redraw()
        with suppress(InputError):  # it is then offered once more
            self._state.settings.change(has_had_lesson=True)

    def _follow(self) -> None:
        state, editor = self._state, self._state.editor
        is_sample = editor is not None and editor.file.parent == self._sample
        self.place = (self.place or 0) if self._is_wanted and is_sample else None
        step = self.step
        if step and editor:
            now = editor.history.now
            has_edited = step.edit and now.action == step.edit and now is not self._began_at
            if has_edited or (step.is_done and step.is_done(state)):
                self.advance()
                return
        wanted = (step, state.selected) if step and step.stroke and state.selected else None
        if wanted != self._drawn:
            self._drawn = wanted
            stroke = self.stroke
            state.draw(_MARKS, [] if stroke is None else drawing.arrow(stroke, palette.EDGE_MAP))
            if stroke is not None:
                state.looked_at.emit(Box.around(stroke).grown(70))

    @property
    def stroke(self) -> np.ndarray | None:
        step, selected = self.step, self._state.selected
        return step.stroke(selected) if step and step.stroke and selected else None


def start(state: WindowState) -> None:
    state.part(Lesson).begin()
    open_sample(state)
