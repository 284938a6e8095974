"""Going through the filaments that vanished, before and after side by side."""

import cv2

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Box, Mask
from napari_edgeattnet.tasks import Task
from napari_edgeattnet.ui import drawing, palette
from napari_edgeattnet.ui.stages import Pane
from napari_edgeattnet.ui.state import WindowState
from napari_edgeattnet.wording import counted
lazy from napari_edgeattnet.review.disappearances import Disappearance, find_disappearances

_SEARCH, _PICTURES = "disappearances", "panes"  # the keys of the tasks
_LIMITS = 0.62, 1.3  # of the quiet Sun's brightness
_MARGIN = 35  # GONG pixels between a spine and the dots around it


class Disappearances:
    """The list is open for as long as its panes are on show."""

    def __init__(self, state: WindowState) -> None:
        self._state = state
        self.found: list[Disappearance] = []
        self.place = 0
        self._panes: list[Pane] = []

    @property
    def is_open(self) -> bool:
        return bool(self._panes) and self._state.panes is self._panes

    def show(self, place: int, found: list[Disappearance] | None = None) -> None:
        state, cases = self._state, found or self.found
        session = state.session

        def present(made: tuple[list[Pane], Box]) -> None:
            if state.session is session and (found or self.is_open):
                self.found, self.place, self._panes = cases, place, made[0]
                state.show_panes(self._panes)
                state.looked_at.emit(made[1])
                state.summoned.emit("Sun")

        # Input waits, so that a quick second answer is about the next one.
        state.tasks.start(lambda _: _panes(cases[place]), present, key=_PICTURES, holds_input=True)


def _panes(case: Disappearance) -> tuple[list[Pane], Box]:
    *pictures, spines, scale = case.pictures()
    around = Mask.union(Mask.of_stroke(spine, 2 * _MARGIN * scale) for spine in spines)
    dots = tuple(
        drawing.Line(ring, palette.PENDING, 1, drawing.Dash.DOTTED) for ring in drawing.rim(around)
    )
    titles = (
        f"Before: {case.fate.time:%Y-%m-%d %H:%M}",
        f"After: {case.gone_in.time:%Y-%m-%d %H:%M}, turned back with the Sun",
    )
    low, high = _LIMITS
    greys = (cv2.convertScaleAbs((one - low).clip(0), alpha=255 / (high - low)) for one in pictures)
    panes = [Pane(title, grey, None, dots) for title, grey in zip(titles, greys, strict=True)]
    return panes, around.box


def is_open(state: WindowState) -> bool:
    return state.part(Disappearances).is_open


def toggle(state: WindowState) -> None:
    session = state.open_session
    if is_open(state):
        state.show_panes(())
        state.look_at_selection()
        return

    def search(task: Task[list[Disappearance]]) -> list[Disappearance]:
        return find_disappearances(session, task.report)

    def begin(found: list[Disappearance]) -> str | None:
        if state.session is not session:
            return None
        if not found:
            return "No filament vanishes in these frames."
        waiting = [place for place, one in enumerate(found) if not one.said]
        state.part(Disappearances).show(next(iter(waiting), 0), found)
        return f"{counted(len(found), 'disappearance')}; {len(waiting)} to confirm."

    title = "Looking for disappearances"
    state.tasks.start(search, begin, title=title, key=_SEARCH, can_stop=True)


def answer(state: WindowState, has_vanished: bool) -> str:
    """About the one on show; then on to the next that waits."""
    listed = state.part(Disappearances)
    if not listed.is_open:
        raise InputError("List the disappearances first, with <key:disappearances>.")
    found, place = listed.found, listed.place
    found[place] = found[place].judged(has_vanished, state.open_session.annotator)
    waiting = [one for one in (*range(place, len(found)), *range(place)) if not found[one].said]
    if waiting:
        listed.show(waiting[0])
    state.redraw()
    rest = f"{len(waiting)} to go." if waiting else "That was the last; <key:whole_sun> goes back."
    return f"{'Confirmed' if has_vanished else 'Noted as still there'}. {rest}"
