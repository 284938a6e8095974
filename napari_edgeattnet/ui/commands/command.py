"""A row of the command table."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from napari_edgeattnet.ui.state import WindowState


class Needs(StrEnum):
    """What must be there for a command to be offered."""

    NOTHING = "nothing"
    PROJECT = "project"
    FRAME = "frame"
    FILAMENT = "filament"

    def is_met(self, state: WindowState) -> bool:
        there = {"project": state.session, "frame": state.editor, "filament": state.selected}
        return there.get(self, state) is not None


@dataclass(frozen=True)
class Command:
    id: str
    keys: str  # the usual ones, with spaces between
    title: str
    run: Callable[[WindowState], object]  # a string that it gives is shown to the person
    hint: str = ""
    needs: Needs = Needs.FRAME
    is_on: Callable[[WindowState], bool] | None = None  # for one that is ticked in its menu
    release: Callable[[WindowState], object] | None = None  # for one whose key is held
    repeats: bool = False  # while its key is held
