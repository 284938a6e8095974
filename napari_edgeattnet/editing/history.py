"""Undo, as a list of values."""

from typing import NamedTuple

from napari_edgeattnet.filaments import Labels
from napari_edgeattnet.project.workflow import Progress


class Moment(NamedTuple):
    labels: Labels
    progress: Progress
    action: str = ""  # that led here
    subject: str | None = None  # the id of the filament that it was about


class History:
    def __init__(self, start: Moment) -> None:
        self._moments = [start]
        self._index = 0

    @property
    def now(self) -> Moment:
        return self._moments[self._index]

    def neighbour(self, step: int) -> Moment | None:
        index = self._index + step
        return self._moments[index] if 0 <= index < len(self._moments) else None

    def move(self, step: int) -> None:
        self._index += step

    def push(self, moment: Moment) -> None:
        self._index += 1
        self._moments[self._index :] = [moment]

    def __len__(self) -> int:
        return len(self._moments)
