"""Writing files so that a crash or a full disk leaves the old content whole."""

import hashlib
import os
import re
import shutil
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from platformdirs import user_documents_path
lazy from filelock import FileLock

from napari_edgeattnet.errors import InputError, blaming

SIGNATURE = "napari-edgeattnet"  # in the metadata of the figures that we write


def user_folder() -> Path:
    """Where this user's models, sample and default projects are kept."""
    return Path(os.environ.get("EDGEATTNET_HOME") or user_documents_path() / "EdgeAttNet")


def safe_name(text: str, identity: str | None = None) -> str:
    """A name that is safe on every file system, also those that ignore case, and yet readable."""
    digest = hashlib.sha256((identity or text).encode(errors="replace")).hexdigest()[:8]
    return f"{re.sub('[^A-Za-z0-9-]+', '_', text)[:40]}-{digest}"


def stamp_of(files: Iterable[Path]) -> str:
    """Changes when any of the files does, without reading them."""
    marks = []
    for file in files:
        with suppress(OSError):
            status = file.stat()
            marks.append((file.name, status.st_size, status.st_mtime_ns))
    return hashlib.sha256(repr(marks).encode()).hexdigest()[:16]


def check_replaceable(path: Path, kind: str, is_of_kind: Callable[[Path], bool]) -> None:
    """Refuse to write over anything but an empty file, or an earlier output of the same kind."""
    with blaming(path):
        if path.is_dir():
            raise InputError("is a folder; name the file to write")
        if path.exists() and not (path.is_file() and (not path.stat().st_size or is_of_kind(path))):
            raise InputError(f"exists and is not {kind}; choose another name")


def is_signed(path: Path) -> bool:
    """Whether a PNG or PDF file names this program as its maker."""
    return path.stat().st_size < 2**27 and SIGNATURE.encode() in path.read_bytes()


@contextmanager
def locked(folder: Path, patience: float = 10) -> Iterator[None]:
    """Keep other threads and processes that ask for the same folder waiting."""
    lock = FileLock(folder / ".lock", timeout=patience, poll_interval=0.005)
    with blaming(folder):
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """A hidden folder to fill, which becomes `path` only if the block finishes."""
    real = path.resolve()
    draft = real.parent / f".{uuid.uuid4().hex}.part"
    with blaming(path):
        if real == Path.cwd() or (real.exists() and (real.is_file() or any(real.iterdir()))):
            raise InputError(
                "needs a new or empty folder that you are not in, so that no other files mix in"
            )
        draft.mkdir(parents=True)
    try:
        yield draft
        with blaming(path):
            if real.exists():
                real.rmdir()
            _rename(draft, real)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream whose content takes the place of `path` only if the block finishes."""
    draft = path.parent / f".{uuid.uuid4().hex}.part"
    with blaming(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            _rename(draft, path)
        finally:
            draft.unlink(missing_ok=True)


def _rename(draft: Path, path: Path) -> None:
    """Windows refuses for as long as anybody, a virus scanner too, is reading the old file."""
    for pause in (0.01, 0.05, 0.2, 0.5):
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause)
    draft.replace(path)


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as stream:
        stream.write(content)
