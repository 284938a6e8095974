"""The frames that a long run has finished, so that a killed run can go on."""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from napari_edgeattnet.coco.schema import FORMAT
from napari_edgeattnet.coco.writing import Entry
from napari_edgeattnet.errors import InputError, blaming

_START = b'{"format": '


class Journal:
    """A line of JSON for each frame's files, beside the output. `identity` stands for the model.

    Lines go by the files' `stamp`, so a file that was replaced meanwhile is done again.
    """

    def __init__(self, output: Path, identity: str) -> None:
        self.path = output.with_name(f"{output.name}.journal")
        self._header = json.dumps({"format": FORMAT, "model": identity}).encode() + b"\n"
        self._places: dict[str, int] = {}
        self._open = ExitStack()

    def __enter__(self) -> Self:
        with blaming(self.path), ExitStack() as opened:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            lock = self.path.with_name(f".{self.path.name}.lock")
            try:
                held = FileLock(lock).acquire(timeout=0)
            except Timeout:
                raise InputError("another run is writing it") from None
            opened.callback(lock.unlink, missing_ok=True)
            opened.push(held)
            self._stream = opened.enter_context(self.path.open("a+b"))
            self._recover()
            self._open = opened.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()
        if not self._places:
            self.path.unlink()

    def _recover(self) -> None:
        """Keep the whole lines; a kill can leave half of one."""
        stream = self._stream
        stream.seek(0)
        header = stream.readline()
        if not (header.startswith(_START) or _START.startswith(header)):
            raise InputError("exists and is not a journal of ours; choose another output")
        is_other_model = header.startswith(b"%s%d," % (_START, FORMAT)) and header != self._header
        if is_other_model and stream.read(1):
            raise InputError(
                "is from an unfinished run with another model or options; delete it to start anew"
            )
        whole = len(header) if header == self._header else 0
        for line in stream if whole else ():
            try:
                stamp, _ = json.loads(line[: line.rindex(b"\n")])
            except ValueError, TypeError:
                break
            self._places[stamp], whole = whole, whole + len(line)
        stream.truncate(whole)
        stream.write(b"" if whole else self._header)

    def __contains__(self, stamp: str) -> bool:
        return stamp in self._places

    def add(self, stamp: str, entries: list[Entry]) -> None:
        with blaming(self.path):
            self._places[stamp] = self._stream.seek(0, 2)
            self._stream.write(json.dumps([stamp, entries]).encode() + b"\n")
            self._stream.flush()

    def entries(self, stamps: list[str]) -> Iterator[Entry]:
        for stamp in stamps:
            self._stream.seek(self._places[stamp])
            _, entries = json.loads(self._stream.readline())
            yield from (Entry(*entry) for entry in entries)
