"""The keys that need the Sun's coordinates: the grid, the loop, carrying, and joining tracks."""

from datetime import timedelta
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np
from qtpy.QtCore import QTimer

from napari_edgeattnet.editing import Editor, commands
from napari_edgeattnet.editing.carrying import take_carried
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Labels
from napari_edgeattnet.frames.names import time_in_name
from napari_edgeattnet.review import timeline
from napari_edgeattnet.solar import Viewpoint
from napari_edgeattnet.solar.tracks import track_key
from napari_edgeattnet.ui.canvas import drawing
from napari_edgeattnet.ui.canvas.layers import GRID
from napari_edgeattnet.ui.canvas.stages import FRAME
from napari_edgeattnet.wording import counted

if TYPE_CHECKING:
    from napari_edgeattnet.ui.workspace import Workspace


class AcrossTime:
    def __init__(self, workspace: Workspace) -> None:
        self._work = workspace
        self._looped: Editor | None = None
        self._stills = cycle(list[timeline.Still]())
        self._held: tuple[str, str] | None = None  # the frame and key of a filament to join to
        self._timer = QTimer(workspace, interval=350)
        self._timer.timeout.connect(self._advance)
        workspace.closing.connect(self._timer.stop)

    @property
    def is_looping(self) -> bool:
        return self._looped is not None and self._looped is self._work.editor

    def draw_grid(self) -> None:
        editor, layers = self._work.editor, self._work.canvas.layers

        def draw(lines: list[np.ndarray]) -> None:
            if editor is self._work.editor:
                layers.show_lines(
                    GRID, [drawing.Lines(drawing.segments(one), drawing.CURSOR) for one in lines]
                )

        if editor and layers.is_visible(GRID) and not len(layers[GRID].data):
            self._work.later(lambda: Viewpoint.required(editor.frame).grid(), draw)

    def toggle_grid(self) -> None:
        self._work.canvas.layers[GRID].visible ^= True
        self._work.changed.emit()

    def toggle_loop(self) -> str:
        work, editor, session = self._work, self._work.open_editor, self._work.open_session
        was_looping, self._looped = self.is_looping, None
        self._timer.stop()
        if was_looping:
            work.canvas.layers.show_picture(FRAME.name, editor.frame.image)
            work.changed.emit()
            return ""

        def start(stills: list[timeline.Still]) -> None:
            if editor is work.editor:
                self._looped, self._stills = editor, cycle(stills)
                work.canvas.show_stage(FRAME)
                self._timer.start()

        work.later(lambda: timeline.loop(session, editor), start)
        return "Turning the nearest frames to match…"

    def _advance(self) -> None:
        if not self.is_looping:
            self._looped = None
            self._timer.stop()
            return
        still = next(self._stills)
        self._work.canvas.layers.show_picture(FRAME.name, still.image)
        hours = f"{still.offset / timedelta(hours=1):+.2f} h" if still.offset else "this frame"
        self._work.say(f"{still.name}: {hours}. T stops.")

    def carry(self) -> str:
        """From a finished frame into the next; on any other, from the last finished one."""
        work, session = self._work, self._work.open_session
        if work.open_editor.state.is_finished:
            session.go_to(timeline.next_in_time(session, work.open_editor))
        editor = work.open_editor

        def take(found: tuple[str, Labels]) -> str | None:
            if editor is not work.editor:
                return None
            session.wait()
            return f"Carried {counted(take_carried(editor, found[1]), 'filament')} from {found[0]}."

        work.later(lambda: timeline.carried_into(session, editor), take)
        return "Carrying the labels forward…"

    def join_track(self) -> str:
        """Pressed on a filament, and then on the same one in a later frame."""
        editor = self._work.open_editor
        filament, name = commands.selected(editor), editor.frame.name
        held, self._held = self._held, None
        if held and held[0] != name and str(time_in_name(held[0])) <= str(time_in_name(name)):
            return commands.set_track(editor, held[1])
        if not (editor.revision or editor.record.corrects):
            raise InputError("Accept this filament first, so that there is something to join to.")
        self._held = name, track_key(name, filament.id)
        return "Now select it in a later frame, and press M again."
