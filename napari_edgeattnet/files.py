"""Writing files so that a crash or a full disk leaves the old content whole."""

import hashlib
import os
import re
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from platformdirs import user_documents_path

from napari_edgeattnet.errors import blaming


def user_folder() -> Path:
    """Where this user's models, sample and default projects are kept."""
    return Path(os.environ.get("EDGEATTNET_HOME") or user_documents_path() / "EdgeAttNet")


def safe_name(text: str, identity: str | None = None) -> str:
    """A name that is safe on every file system, also those that ignore case, and yet readable."""
    digest = hashlib.sha256((identity or text).encode(errors="replace")).hexdigest()[:8]
    return f"{re.sub('[^A-Za-z0-9-]+', '_', text)[:40]}-{digest}"


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream whose content takes the place of `path` only if the block finishes."""
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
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
