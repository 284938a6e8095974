"""The second copies of a list or a folder that a sync tool leaves, where two machines made one.

Their content is taken in, and they are left as they are. `records` offers copies of single records.
"""

import hashlib
import re
from contextlib import suppress
from pathlib import Path

from napari_edgeattnet.errors import InputError, blaming
from napari_edgeattnet.files import locked, write_atomically
from napari_edgeattnet.project.schema import ProjectFile

_FRAME_FOLDER = re.compile(r"[A-Za-z0-9_-]*-[0-9a-f]{8}(?![0-9A-Za-z])")
_LABELS_FOLDER = re.compile(r"labels(| \(\d+\)|.*conflict.*)", re.IGNORECASE)
_LISTING_START = re.compile(rb'{"format":\d+,"id":')


def with_conflicted_copies(listed: ProjectFile, path: Path) -> ProjectFile:
    """A project's list, with the frames that only a copy of it has."""
    for copy in sorted(set(path.parent.glob(f"{path.stem}*{path.suffix}*")) - {path}):
        with suppress(InputError, OSError), copy.open("rb") as stream:
            if _LISTING_START.match(stream.read(32)) and (other := ProjectFile.read(copy)):
                listed.frames = other.frames | listed.frames
    return listed


def frame_folders(project: Path) -> list[Path]:
    """The folder of each frame that has records, once any copies of it have been taken in."""
    folders = set()
    for labels in project.glob("labels*/"):
        for folder in labels.glob("*/") if _LABELS_FOLDER.fullmatch(labels.name) else ():
            if name := _FRAME_FOLDER.match(folder.name):
                folders.add(own := project / "labels" / name[0])
                if folder != own:
                    with suppress(InputError):  # looking through a read-only project is fine
                        _take_in(folder, own)
    return sorted(folders)


def _take_in(copy: Path, own: Path) -> None:
    """Each file only once, so that what a person has settled does not come back."""
    with blaming(copy), locked(own):
        for file in (*copy.glob("[!.]*.json"), *copy.glob("verdicts*/[!.]*.json")):
            content, target = file.read_bytes(), own / file.relative_to(copy)
            digest = hashlib.sha256(content).hexdigest()[:16]
            receipt = own / "set-aside" / f"{digest}.taken"
            if not receipt.exists():
                if target.exists() and target.read_bytes() != content:
                    target = target.with_suffix(f".copy-{digest}.json")
                write_atomically(target, content)
                write_atomically(receipt, b"")
