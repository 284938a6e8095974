"""The commands that need the Sun's coordinates: the grid, the loop and joining tracks."""

from datetime import timedelta
from functools import partial
from itertools import cycle

import numpy as np

from napari_edgeattnet.editing import commands
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.frames.names import time_in_name
from napari_edgeattnet.solar.tracks import track_key
from napari_edgeattnet.tasks import Task
from napari_edgeattnet.ui import palette
from napari_edgeattnet.ui.commands.viewing import show_stage
from napari_edgeattnet.ui.drawing import Line
from napari_edgeattnet.ui.stages import FRAME
from napari_edgeattnet.ui.state import WindowState
lazy from napari_edgeattnet.archive.fetch import Fetch
lazy from napari_edgeattnet.archive.period import Period
lazy from napari_edgeattnet.review import timeline
lazy from napari_edgeattnet.solar import Viewpoint

_GRID, _LOOP = "grid", "loop"  # the names of the marks, and the keys of the tasks
_STILL = 0.35  # seconds


class AcrossTime:
    """What these commands remember."""

    def __init__(self, state: WindowState) -> None:
        self._state = state
        self.has_grid = False
        self.held: tuple[str, str] | None = None  # the frame and key of a filament to join to
        state.frame_changed.connect(self._on_frame)

    def _on_frame(self) -> None:
        self._state.tasks.cancel(_LOOP)
        self.draw_grid()

    def draw_grid(self) -> None:
        state, editor = self._state, self._state.editor

        def draw(lines: list[np.ndarray]) -> None:
            state.draw(_GRID, [Line(one, palette.MUTED, 1, is_edged=False) for one in lines])

        state.tasks.cancel(_GRID)
        if editor and self.has_grid:
            state.tasks.start(lambda _: Viewpoint.required(editor.frame).grid(), draw, key=_GRID)
        elif _GRID in state.marks:
            draw([])


def has_grid(state: WindowState) -> bool:
    return state.part(AcrossTime).has_grid


def toggle_grid(state: WindowState) -> None:
    state.part(AcrossTime).has_grid ^= True
    state.part(AcrossTime).draw_grid()
    state.redraw()


def is_looping(state: WindowState) -> bool:
    return _LOOP in state.tasks


def toggle_loop(state: WindowState) -> str:
    editor, session = state.open_editor, state.open_session
    if is_looping(state):
        state.tasks.cancel(_LOOP)
        state.stand_in = None
        state.redraw()
        return ""

    def show(still: timeline.Still) -> str:
        state.stand_in = still.image
        state.redraw()
        hours = f"{still.offset / timedelta(hours=1):+.2f} h" if still.offset else "this frame"
        return f"{still.name}: {hours}. <key:loop> stops."

    def play(task: Task[None]) -> None:
        for still in cycle(timeline.loop(session, editor)):
            task.post(partial(show, still))
            if task.stopped.wait(_STILL):
                return

    state.part(AcrossTime)  # which ends the loop at the next frame
    state.tasks.start(play, lambda _: None, key=_LOOP)
    show_stage(state, FRAME)
    return "Turning the nearest frames to match…"


def fetch_context(state: WindowState) -> None:
    time, half = Viewpoint.required(state.open_editor.frame).time, timedelta(minutes=15)
    period, folder = Period(time - half, time + half, half / 3), state.open_session.project.context

    def fetch() -> str:
        fetched = Fetch(folder).period(period)
        if fetched.failed:
            raise InputError(f"{fetched} {fetched.failed[0]}")
        return f"{fetched} <key:loop> loops through them; they stay out of the queue."

    state.tasks.start(lambda _: fetch(), str, title="Fetching")


def join_track(state: WindowState) -> str:
    """Pressed on a filament, and then on the same one in a later frame."""
    editor, memory = state.open_editor, state.part(AcrossTime)
    filament, name = commands.selected(editor), editor.frame.name
    held, memory.held = memory.held, None
    if held and held[0] != name and str(time_in_name(held[0])) <= str(time_in_name(name)):
        return commands.set_track(editor, held[1])
    if not (editor.revision or editor.record.corrects):
        raise InputError("Accept this filament first, so that there is something to join to.")
    memory.held = name, track_key(name, filament.id)
    return "Now select it in a later frame, and press <key:join_track> again."
