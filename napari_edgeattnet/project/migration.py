"""From format 1 to format 2.

Each step writes its new files before it removes an old one, and writes the same files every time.
So it can be killed at any point, and run again by anybody.
"""

import hashlib
import itertools
import json
from dataclasses import replace
from pathlib import Path

from pydantic import Field

from napari_edgeattnet.coco import State
from napari_edgeattnet.coco.schema import FORMAT, KEY
from napari_edgeattnet.errors import InputError, blaming
from napari_edgeattnet.files import locked, safe_name
from napari_edgeattnet.project.people import People, file_name_of
from napari_edgeattnet.project.schema import (
    FrameEntry,
    Header,
    LabelsFile,
    Location,
    ProjectFile,
    Stored,
)
from napari_edgeattnet.project.workflow import taken_apart


class _OldProjectFile(Stored):
    frames: dict[str, Location] = Field(default_factory=dict)


class _Version(Stored):
    extent = 64

    format: int = 0  # which every file of ours starts with


def is_old(path: Path) -> bool:
    """Whether a project's list has format 1. Raises InputError for another program's file."""
    version = _Version.read(path)
    if version and not version.format:
        raise InputError(f"{path}: is another program's file; keep the project in another folder")
    return version is not None and version.format < FORMAT


def converted_listing(path: Path) -> ProjectFile:
    """Format 1 knew one file for each frame."""
    old = _OldProjectFile.read(path) or _OldProjectFile()
    return ProjectFile(
        id=_digest(path.parent.name, old.model_dump_json()),
        frames={name: FrameEntry(files=[location]) for name, location in old.frames.items()},
    )


def is_old_record(path: Path, header: Header) -> bool:
    """Whether it is a record under its name in format 1, and not a copy of one."""
    return header.format < FORMAT and path.name == f"{safe_name(header.annotator)}.json"


def upgrade_records(folder: Path, paths: list[Path], people: People) -> None:
    """Move the verdicts out of some of a frame's records, and give the files their new names."""
    with locked(folder, patience=60):
        found = [(path, LabelsFile.read(path)) for path in paths]
        old = [(path, one) for path, one in found if one and is_old_record(path, one)]
        # Resolutions make room first. Then whoever keeps their file's name has first claim to it.
        old.sort(key=lambda pair: (not _resolves(pair[1]), not _keeps_its_name(*pair), pair[0]))
        for path, stored in old:
            with blaming(path):
                _upgrade_record(path, stored, people)


def _resolves(stored: LabelsFile) -> bool:
    notes = stored.image.get(KEY)
    return isinstance(notes, dict) and bool(notes.get("resolves"))


def _keeps_its_name(path: Path, stored: LabelsFile) -> bool:
    return path.name == file_name_of(stored.annotator)


def _upgrade_record(path: Path, old: LabelsFile, people: People) -> None:
    record = old.record()
    if old.imported and old.state is State.DONE and not (old.annotations or KEY in old.image):
        record = replace(record, state=State.UNLABELLED)
    # Format 1 could hold two approved records of a frame. The one that was saved last stays so.
    progress, verdicts = taken_apart(record, max(1, path.stat().st_mtime_ns // 1000))
    changes = {
        "format": FORMAT,
        "state": progress.state,
        "answered": progress.answered,
        "comments": progress.reasons,
        "is_resolution": bool(record.resolves),
    }
    new = _under_a_free_name(path, old.model_copy(update=changes), people)
    for place, verdict in enumerate(verdicts):
        name = _digest(path.name, old.revision, place)
        given = verdict.model_copy(update={"id": name}).given_on(new)
        given.write(path.parent / "verdicts" / f"{name}.json")
    target = path.with_name(file_name_of(new.author))
    new.write(target)
    if target != path:
        path.unlink()


def _under_a_free_name(path: Path, stored: LabelsFile, people: People) -> LabelsFile:
    """Format 1 kept kso and KSO apart. Where both labelled one frame, both records stay."""
    for number in itertools.count(1):
        name = people.register(stored.annotator + f" ({number})" * (number > 1))
        renamed = stored.model_copy(update={"annotator": name})
        target = path.with_name(file_name_of(renamed.author))
        there = None if target == path else LabelsFile.read(target)
        if there is None or _content(there) == _content(stored):  # written just before a kill
            break
    return renamed


def _content(stored: LabelsFile) -> object:
    return stored.revision, stored.image, stored.annotations


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]
