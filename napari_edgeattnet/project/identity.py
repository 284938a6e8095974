"""Which file is which frame of a project.

Adding files goes by their names, and so is quick. Their content is looked at when a frame is
opened: labels then get the picture that they were drawn on, and any other picture of the same name
becomes a frame of its own.
"""

import itertools
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from napari_edgeattnet.coco import Record
from napari_edgeattnet.coco.pictures import fitting_pictures
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.frames import Frame, read_frame
from napari_edgeattnet.frames.copies import Copies, Family
from napari_edgeattnet.frames.finding import MOST_READ, families
from napari_edgeattnet.frames.names import namesake, time_in_name
from napari_edgeattnet.project.folder import Project


class FrameFile(NamedTuple):
    frame: Frame
    file: Path
    remark: str  # on the files that were passed over


def add_files(project: Project, files: Iterable[Path]) -> set[str]:
    """Refer to more files, or find again those that moved. Gives their frames' names."""
    listing, asked = project.listing, set[str]()
    groups = families(Path(os.path.normpath(file.absolute())) for file in files)
    unknown = [group[0] for name, group in groups.items() if not listing.namesakes(name)]
    renamed = dict(labelled_among(project, unknown))
    with listing.changing() as listed:
        for name, group in groups.items():
            names = listing.namesakes(renamed.get(group[0], name)) or [name]
            known = {file for one in names for file in listing.files(one)}
            if new := [file for file in group if file not in known]:
                home = renamed.get(group[0], names[0])
                entry = listed.frames.get(home)
                present = [file for file in listing.located(entry) if file.exists()]
                listed.frames[home] = listing.entry_with(home, [*present, *new])
            asked.update(names)
    return asked


def labelled_among(project: Project, files: Iterable[Path]) -> Iterator[tuple[Path, str]]:
    """The files that a labelled frame's picture is in, under any name; each with that frame."""
    by_size = defaultdict(list)
    labelled = project.labelled()
    for name in labelled:
        for location in project.listing.stored.frames[name].files:
            by_size[location.size].append(name)
    if not labelled:
        return
    anchors = {}
    suspects = (file for file in files if file.exists() and file.stat().st_size in by_size)
    for file in itertools.islice(suspects, MOST_READ):
        with suppress(InputError):
            frame = read_frame(file)
            for name in by_size[file.stat().st_size][:MOST_READ]:
                if name not in anchors:
                    anchors[name] = _anchor(project, name)
                anchor = anchors[name]
                if anchor and anchor.fingerprint and _may_be(anchor, frame) and anchor.shows(frame):
                    yield file, name
                    break


def _may_be(record: Record, frame: Frame) -> bool:
    """Frames that are a minute apart look alike, so their times must not differ."""
    return not (record.time and frame.time) or abs(record.time - frame.time).total_seconds() < 2


def open_frame(project: Project, name: str) -> FrameFile:
    """Read a frame from the best of its files. Raises InputError if none shows its picture."""
    listing = project.listing
    north_up = listing.is_north_up(name) or None
    files = {one: listing.files(one) for one in listing.namesakes(name)}
    if name not in files:
        raise InputError(f"{name}: is not among the project's frames; open its folder")
    present = [file for file in dict.fromkeys(itertools.chain(*files.values())) if file.exists()]
    family = Family.read(present or files[name][:1], north_up)
    if not family.pictures:
        raise family.failure
    anchors = {one: _anchor(project, one) for one in files}
    pictures = _share_out(family, files, anchors)
    with suppress(InputError):  # looking through a read-only project is fine
        _relist(project, family, pictures, files, north_up)
    picture, anchor = pictures[name], anchors[name]
    if picture is None:
        other = family.pictures[0].best
        raise InputError(
            f"{name}: its picture is gone, and {other} is another one. Any labels are kept: "
            "open the folder that holds it now"
        )
    frame, file = picture.at_size(anchor.shape if anchor else picture.frame.shape, north_up)
    return FrameFile(replace(frame, name=name), file, family.passed_over(picture, file))


def _anchor(project: Project, name: str) -> Record | None:
    """The record that says best which picture a frame's labels are of."""
    records = []
    with suppress(InputError):  # a damaged file is reported to whoever needs it
        for saved in project.load_all(project.headers(name)):
            if saved.record.fingerprint:
                return saved.record
            records.append(saved.record)
    return max(records, key=lambda one: len(one.labels.filaments), default=None)


def _share_out(
    family: Family, files: dict[str, list[Path]], anchors: dict[str, Record | None]
) -> dict[str, Copies | None]:
    """Each frame's picture. Labelled frames choose first; each prefers the file that it had."""
    pictures: dict[str, Copies | None] = {}
    for name in sorted(files, key=lambda name: anchors[name] is None):
        had = [one for file in files[name] for one in family.pictures if file in one.sizes]
        if anchor := anchors[name]:
            choices = fitting_pictures(anchor, family.pictures)
        else:
            choices = [one for one in family.pictures if one not in pictures.values()] or had
        pictures[name] = next(itertools.chain((c for c in had if c in choices), choices), None)
    return pictures


def _relist(
    project: Project,
    family: Family,
    pictures: dict[str, Copies | None],
    files: dict[str, list[Path]],
    north_up: bool | None,
) -> None:
    """Give each frame the files of its picture, and each picture that is left over a frame."""
    listing, plainest = project.listing, next(iter(files))
    left_over = [one for one in family.pictures if one not in pictures.values()]
    every = pictures | {namesake(one.frame.name, one.fingerprint): one for one in left_over}
    wanted = {name: list(picture.sizes) if picture else [] for name, picture in every.items()}
    wanted[plainest] += family.unusable
    had = {name: {file for file in files.get(name, ()) if file.exists()} for name in wanted}
    if any(set(wanted[name]) != had[name] for name in wanted):
        with listing.changing() as listed:
            for name, own in wanted.items():
                entry = listing.entry_with(name, own)
                entry.north_up |= bool(north_up) and name not in files
                listed.frames[name] = entry


def look_into_namesakes(project: Project, names: Iterable[str]) -> list[str]:
    """Sort out the first few frames that have several files, and remark on them."""
    several = [name for name in sorted(names) if project.listing.files(name)[1:]]
    # Two files under one time are nearly always one picture; two of any other name may not be.
    several.sort(key=lambda name: time_in_name(name) is not None)
    remarks, budget = [], MOST_READ // 4
    for name in several:
        budget -= len(project.listing.files(name))
        if budget < 0:
            break
        with suppress(InputError):  # it is reported when the frame is opened
            remarks.append(open_frame(project, name).remark)
    return remarks
