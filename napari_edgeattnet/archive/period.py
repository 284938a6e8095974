"""Which of the archive's frames a person asks for."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.frames.names import SITES, gong_site, gong_time

_DAY = timedelta(days=1)
_FIRST_DAY = datetime(2010, 1, 1)  # GONG's H-alpha cameras came that year
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


@dataclass(frozen=True)
class Period:
    """The first frame of each interval of length `every`, counted from `start`."""

    start: datetime
    end: datetime
    every: timedelta = _DAY
    sites: tuple[str, ...] = ()  # none means all

    @classmethod
    def of(cls, start: str, end: str, every: str = "1d", sites: Iterable[str] = ()) -> Period:
        """From what a person types. An end without a time of day includes that whole day."""
        first, last = typed_time(start), typed_time(end)
        last += (_DAY - timedelta(seconds=1)) * (len(end.strip()) <= len("YYYY-MM-DD"))
        if last < first:
            raise InputError(f"{end}: is before the start, {start}")
        if last < _FIRST_DAY:
            raise InputError(f"{end}: GONG has no H-alpha frames before {_FIRST_DAY.year}")
        return cls(first, last, _interval(every), tuple(map(_site, sites)))

    def chosen(self, listing: Callable[[date], Iterable[str]]) -> Iterator[list[str]]:
        """The frames of each of `days`. A day is listed only if an interval still lacks a frame."""
        latest = -1
        for day in self.days:
            names, last = [], min(datetime.combine(day, time.max), self.end)
            for name in sorted(listing(day)) if self._interval_at(last) > latest else ():
                taken, is_of_site = gong_time(name), not self.sites or gong_site(name) in self.sites
                if taken and is_of_site and taken <= self.end and self._interval_at(taken) > latest:
                    latest = self._interval_at(taken)
                    names.append(name)
            yield names

    @property
    def days(self) -> list[date]:
        first = max(self.start, _FIRST_DAY).date()
        last = min(self.end.date(), datetime.now(UTC).date())
        return [first + number * _DAY for number in range((last - first).days + 1)]

    def _interval_at(self, moment: datetime) -> int:
        return (moment - self.start) // self.every


def typed_time(text: str) -> datetime:
    try:
        typed = datetime.fromisoformat(text.strip().replace("/", "-"))
    except ValueError:
        raise InputError(f"{text}: is not a time like 2014-10-22 or 2014-10-22T22:30") from None
    return typed.astimezone(UTC).replace(tzinfo=None) if typed.tzinfo else typed


def _interval(text: str) -> timedelta:
    match = re.fullmatch(
        r"(\d{1,6}(?:\.\d+)?) ?(s|sec|m|min|minutes?|h|hours?|d|days?|w|weeks?)", text.strip()
    )
    interval = timedelta(**{_UNITS[match[2][0]]: float(match[1])}) if match else None
    if not interval:
        raise InputError(f"{text}: is not a cadence like 1d, 6h or 10min")
    return interval


def _site(text: str) -> str:
    for letter, name in SITES.items():
        if text.strip().lower() in (letter.lower(), name.lower()):
            return name
    known = ", ".join(f"{letter} ({name})" for letter, name in SITES.items())
    raise InputError(f"{text}: is not a GONG site; they are {known}")
