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


class Journal:
    """A line of JSON for each frame, beside the output. `identity` stands for the model."""

    def __init__(self, output: Path, identity: str) -> None:
        self.path = output.with_name(f"{output.name}.journal")
        self._header = json.dumps({"format": FORMAT, "model": identity}).encode() + b"\n"
        self._places: dict[str, int] = {}
        self._open = ExitStack()

    def __enter__(self) -> Self:
        with blaming(self.path), ExitStack() as opened:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            lock = self.path.with_suffix(".lock")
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
        if header.endswith(b"\n") and header != self._header and stream.read(1):
            raise InputError(
                "is from an unfinished run with another model; delete it to start anew"
            )
        whole = len(header) if header == self._header else 0
        for line in stream if whole else ():
            try:
                frame = Entry(*json.loads(line[: line.rindex(b"\n")])).frame
            except ValueError, TypeError:
                break
            self._places[frame], whole = whole, whole + len(line)
        stream.truncate(whole)
        stream.write(b"" if whole else self._header)

    def __contains__(self, frame: str) -> bool:
        return frame in self._places

    def add(self, entry: Entry) -> None:
        with blaming(self.path):
            self._places[entry.frame] = self._stream.seek(0, 2)
            self._stream.write(json.dumps(entry).encode() + b"\n")
            self._stream.flush()

    def entries(self, frames: list[str]) -> Iterator[Entry]:
        for frame in frames:
            self._stream.seek(self._places[frame])
            yield Entry(*json.loads(self._stream.readline()))
