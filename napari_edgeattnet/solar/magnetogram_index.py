"""Many magnetograms, of which each frame gets the nearest in time."""

import bisect
import os
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from functools import lru_cache
from glob import glob
from pathlib import Path
from typing import Any

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.frames.names import is_fits_file
from napari_edgeattnet.solar.field import Field
from napari_edgeattnet.solar.magnetogram import (
    Heading,
    Magnetogram,
    read_heading,
    read_magnetogram,
)

type Source = Path | str | Magnetogram | Any  # or a sunpy Map


class MagnetogramIndex:
    """Files in a folder are known by their headers, and read whole only when a frame needs one."""

    def __init__(
        self, sources: Source | Iterable[Source], on_error: Callable[[InputError], None]
    ) -> None:
        """A source that is named must be good. A bad file in a folder goes to `on_error`."""
        self._on_error, self._field = on_error, lru_cache(3)(_field_of)
        many = sources if isinstance(sources, list | tuple | set | Iterator) else [sources]
        found = [one for source in many for one in self._in(source)]
        found.sort(key=_time)
        self._kinds = [
            [one for one in found if one[0].is_synoptic is kind] for kind in (True, False)
        ]

    def _in(self, source: Source) -> list[tuple[Heading, Path | Magnetogram]]:
        if not isinstance(source, str | os.PathLike):
            whole = source if isinstance(source, Magnetogram) else read_magnetogram(source)
            return [(whole, whole)]
        if (path := Path(source)).is_file():
            return [(read_heading(path) or read_magnetogram(path), path)]  # which says why not
        found: list[tuple[Heading, Path | Magnetogram]] = []
        files = path.rglob("*") if path.is_dir() else map(Path, glob(str(path), recursive=True))
        for file in sorted(filter(is_fits_file, files)):
            try:
                found += [(heading, file)] if (heading := read_heading(file)) else []
            except InputError as error:
                self._on_error(error)
        if not found:
            cause = "holds no magnetogram in FITS" if path.is_dir() else "no such magnetogram"
            raise InputError(f"{path}: {cause}")
        return found

    def field_at(self, time: datetime) -> Field | None:
        """Of the map whose age is the least share of what its kind allows; None if none serves."""
        while near := [one for one in self._around(time) if one[0].staleness(time) <= 1]:
            best = min(near, key=lambda one: one[0].staleness(time))
            try:
                return self._field(best[1])
            except InputError as error:
                self._on_error(error)
                self._kinds = [[one for one in kind if one is not best] for kind in self._kinds]
        return None

    def _around(self, time: datetime) -> Iterator[tuple[Heading, Path | Magnetogram]]:
        for kind in self._kinds:
            place = bisect.bisect(kind, time, key=_time)
            yield from kind[max(0, place - 1) : place + 1]


def _time(entry: tuple[Heading, object]) -> datetime:
    return entry[0].time


def _field_of(source: Path | Magnetogram) -> Field:
    return Field(read_magnetogram(source) if isinstance(source, Path) else source)
