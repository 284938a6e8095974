"""Fetching frames and magnetograms from GONG's archive, with sunpy's scraper and parfive."""

import asyncio
import bisect
import os
import socket
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import lru_cache
from http.client import HTTPException
from itertools import takewhile
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

import aiohttp
from sunpy.net import Scraper
from sunpy.time import TimeRange
from sunpy.util.parfive_helpers import Downloader, SessionConfig, sunpy_headers

from napari_edgeattnet.archive.magnetograms import folder_url, magnetogram_url, nearest_magnetogram
from napari_edgeattnet.archive.period import Period
from napari_edgeattnet.errors import InputError, blaming, cause_of
from napari_edgeattnet.frames.finding import MAGNETOGRAM_FOLDER
from napari_edgeattnet.frames.fits import read_fits
from napari_edgeattnet.frames.names import (
    ARCHIVE,
    archive_url,
    frame_name,
    gong_time,
    magnetogram_time,
)
from napari_edgeattnet.frames.pictures import read_picture
from napari_edgeattnet.wording import counted
lazy from napari_edgeattnet.solar.magnetogram import read_magnetogram

_CONNECTIONS, _BATCH = 2, 8
_PAUSES = (0.5, 2, 8, 30)  # seconds before each further attempt
_FIRST_ANSWER, _STALL = 5, 60  # seconds
_PATTERN = "{folder}/{{}}{ending}"
_NEAR_ENOUGH = timedelta(minutes=5)  # GONG publishes a magnetogram every ten
_PASSING = {408, 429, 500, 502, 503, 504}


@dataclass
class Fetched:
    new: list[Path] = field(default_factory=list)
    present: list[Path] = field(default_factory=list)
    failed: list[InputError] = field(default_factory=list)
    empty_days: list[date] = field(default_factory=list)
    noun: str = "frame"
    magnetograms: Fetched | None = None  # of these frames; their failures are also in `failed`

    @property
    def files(self) -> list[Path]:
        return self.new + self.present

    def __str__(self) -> str:
        notes = [f"Fetched {counted(len(self.new), self.noun)}"]
        notes += [f"{len(self.present)} already there"] if self.present else []
        failures = len(self.failed) - len(self.magnetograms.failed if self.magnetograms else ())
        notes += [f"{failures} failed"] if failures else []
        days = ", ".join(map(str, self.empty_days[:5])) + " and more" * (len(self.empty_days) > 5)
        text = "; ".join(notes + ([f"none in the archive for {days}"] if days else [])) + "."
        return f"{text} {self.magnetograms}" if self.magnetograms else text


class _Listing(Scraper):
    def _check_timerange(self, *_: object) -> bool:
        """A day lists thousands of files, and sunpy would make astropy times of each."""
        return True


class Fetch:
    """Frames appear in `folder` only once they are whole, so running it again goes on."""

    def __init__(
        self,
        folder: Path,
        jpeg: bool = False,
        on_progress: Callable[[float], None] = lambda _: None,
        stop: threading.Event | None = None,
    ) -> None:
        self.stop = stop or threading.Event()
        self.result = Fetched()
        self._folder, self._jpeg, self._on_progress = folder, jpeg, on_progress
        self._archive = os.environ.get("EDGEATTNET_ARCHIVE", ARCHIVE).rstrip("/")

    def period(self, period: Period) -> Fetched:
        self._check_online()
        days = len(period.days)
        for index, names in enumerate(period.chosen(self._frames_of)):
            self._download(names, index / days, 1 / days)
            if self.stop.is_set():
                break
        return self.result

    def named(self, names: Iterable[str]) -> Fetched:
        wanted = sorted(set(names))
        for name in [name for name in wanted if not archive_url(name)]:
            wanted.remove(name)
            self.result.failed.append(InputError(f"{name}: is not the name of a GONG frame"))
        if not all(self._file(name).exists() for name in wanted):
            self._check_online()
        self._download(wanted, 0, 1)
        return self.result

    def with_magnetograms(self) -> Fetched:
        """Add the nearest magnetogram of each frame that has been fetched, in a subfolder."""
        result, folder = self.result, self._folder / MAGNETOGRAM_FOLDER
        times = filter(None, (gong_time(file.name) for file in result.files))
        result.magnetograms = Fetch(folder, False, self._on_progress, self.stop).magnetograms(times)
        result.failed += result.magnetograms.failed
        return result

    def magnetograms(self, times: Iterable[datetime]) -> Fetched:
        """The nearest to each time. Those that are there already are not looked for again."""
        self.result.noun = "magnetogram"
        held = sorted(
            (taken, file)
            for file in self._folder.glob("*.fits.gz")
            if (taken := magnetogram_time(file.name))
        )
        wanted = []
        for time in sorted(set(times)):
            place = bisect.bisect(held, (time - _NEAR_ENOUGH,))
            if place < len(held) and held[place][0] <= time + _NEAR_ENOUGH:
                self.result.present += {held[place][1]} - set(self.result.present[-1:])
            else:
                wanted.append(time)
        if wanted:
            self._check_online()

        @lru_cache(64)
        def listing(site: str, kind: str, day: date) -> list[str]:
            names = self._listing(folder_url(self._archive, site, kind, day), ".fits.gz")
            return list(filter(magnetogram_time, names))

        names = set()
        for count, time in enumerate(takewhile(lambda _: not self.stop.is_set(), wanted), 1):
            if name := nearest_magnetogram(time, listing):
                names.add(name)
            elif time.date() not in self.result.empty_days[-1:]:
                self.result.empty_days.append(time.date())
            self._on_progress(count / len(wanted) / 2)
        self._download(sorted(names), 0.5, 0.5)
        return self.result

    def _url(self, name: str) -> str:
        return str(
            magnetogram_url(self._archive, name) or archive_url(name, self._jpeg, self._archive)
        )

    def _file(self, name: str) -> Path:
        return self._folder / self._url(name).rpartition("/")[2]

    def _check_online(self) -> None:
        try:
            urlopen(f"{self._archive}/", timeout=_FIRST_ANSWER).close()
        except HTTPError:
            return  # it answered
        except (OSError, ValueError, HTTPException) as error:
            cause = cause_of(getattr(error, "reason", error))
            raise InputError(
                f"{self._archive}: cannot be reached ({cause}). Are you offline?"
            ) from error

    def _frames_of(self, day: date) -> list[str]:
        folder, _, file = self._url(f"{day:%Y%m%d}000000Bh").rpartition("/")
        failures = len(self.result.failed)
        names = list(filter(archive_url, self._listing(folder, file[15:])))
        self.result.empty_days += [] if names or self.result.failed[failures:] else [day]
        return names

    def _listing(self, folder: str, ending: str) -> list[str]:
        """The names of a folder's files. One that is not there is empty."""
        scraper = _Listing(format=_PATTERN, folder=folder, ending=ending)
        for pause in (*_PAUSES[:2], None):
            try:
                with _sockets_timing_out():
                    urls = scraper.filelist(TimeRange("2010-01-01", "2010-01-01"))
                    if not urls:  # the scraper takes a server's error for an empty folder
                        urlopen(f"{folder}/").close()
                return list(map(frame_name, urls))
            except (OSError, HTTPException) as error:
                if getattr(error, "code", None) == 404:
                    break
                if pause is None or self.stop.wait(pause):
                    self.result.failed.append(InputError(f"{folder}/: {cause_of(error)}"))
                    break
        return []

    def _download(self, names: Sequence[str], before: float, share: float) -> None:
        """These are a `share` of all the work, of which `before` is done."""
        self.result.present += [file for file in map(self._file, names) if file.exists()]
        names = [name for name in names if not self._file(name).exists()]
        for start in range(0, len(names), _BATCH):
            waiting = names[start : start + _BATCH]
            for pause in (*_PAUSES, None):
                if self.stop.is_set():
                    return
                failures = self._attempt(waiting)
                waiting = [name for name, error in failures.items() if pause and _may_pass(error)]
                for name in failures.keys() - waiting:
                    self.result.failed.append(
                        InputError(f"{self._url(name)}: {_reason(failures[name])}")
                    )
                if not waiting or pause is None:
                    break
                self.stop.wait(max(pause, *(_retry_after(failures[name]) for name in waiting)))
            self._on_progress(before + share * min(1, (start + _BATCH) / len(names)))
        self._on_progress(before + share)

    def _attempt(self, names: Sequence[str]) -> dict[str, object]:
        """What went wrong with each frame that did not arrive."""
        limits = aiohttp.ClientTimeout(sock_connect=2 * _FIRST_ANSWER, sock_read=_STALL)
        config = SessionConfig(headers=sunpy_headers, timeouts=limits, chunksize=2**16)
        downloader = Downloader(max_conn=_CONNECTIONS, max_splits=1, progress=False, config=config)
        with blaming(self._folder):
            self._folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=".fetching-", dir=self._folder) as drafts:
                for name in names:
                    # Hidden, so that what a killed run leaves is never taken for a frame.
                    downloader.enqueue_file(self._url(name), drafts, f".{self._file(name).name}")
                results = asyncio.run(downloader.run_download())
                failures: dict[str, object] = {
                    frame_name(one.url): _innermost(one.exception) for one in results.errors
                }
                for draft in map(Path, results):
                    name = frame_name(draft.name[1:])
                    try:
                        read = read_picture if self._jpeg else read_fits
                        (read_magnetogram if magnetogram_time(name) else read)(draft)
                    except InputError, OSError:
                        failures[name] = InputError("what the archive sent is not a whole image")
                    else:
                        self.result.new.append(draft.replace(self._file(name)))
        return failures


@contextmanager
def _sockets_timing_out() -> Iterator[None]:
    """The scraper has no time limit of its own."""
    before = socket.getdefaulttimeout()
    socket.setdefaulttimeout(_STALL)
    try:
        yield
    finally:
        socket.setdefaulttimeout(before)


def _innermost(error: object) -> object:
    """parfive wraps a refusal, which is a response, in one or two exceptions."""
    inner = getattr(error, "exception", None) or getattr(error, "response", None)
    return _innermost(inner) if inner else error


def _may_pass(error: object) -> bool:
    if isinstance(error, aiohttp.ClientResponse):
        return error.status in _PASSING
    return isinstance(error, aiohttp.ClientError | TimeoutError)


def _retry_after(error: object) -> float:
    asked = (
        error.headers.get("Retry-After", "") if isinstance(error, aiohttp.ClientResponse) else ""
    )
    return min(int(asked), 300) if asked.isdigit() else 0


def _reason(error: object) -> str:
    if isinstance(error, aiohttp.ClientResponse):
        return f"the archive answered {error.status} {error.reason}"
    return cause_of(error) if isinstance(error, BaseException) else str(error)
