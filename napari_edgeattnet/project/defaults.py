"""The project of frames that are opened without one: wherever their work already is."""

import os
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from napari_edgeattnet.coco import Record
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.files import locked, safe_name, write_atomically
from napari_edgeattnet.frames import Frame, frame_name, read_frame
from napari_edgeattnet.frames.names import family_of, namesake, time_in_name
from napari_edgeattnet.project.folder import Project, default_projects
from napari_edgeattnet.project.identity import labelled_among
from napari_edgeattnet.project.records import Saved

_MOST_TRIED = 3  # namesakes that are read for each project


def default_project(files: list[Path]) -> Project:
    """Where several projects hold work on these frames, as subfolders' do, they become one."""
    home = default_projects()
    folder = Path(os.path.commonpath([file.parent for file in files])).resolve()
    usual = Project(home / safe_name(folder.name, str(folder)))
    by_family = defaultdict(list)
    for file in files:
        by_family[family_of(frame_name(file))].append(file)
    with locked(home, patience=600):
        holding, knowing = [], []
        for other in _other_projects(usual):
            with suppress(InputError):
                if _holds_work_on(other, by_family):
                    holding.append(other)
                elif _lists_any(other, by_family):
                    knowing.append(other)
        is_in_use = usual.listing.path.exists() and (usual.labelled() or not holding)
        project, *rest = [usual] * bool(is_in_use) + holding or knowing[:1] or [usual]
        for other in rest:
            _merge(other, project)
    return project


def _other_projects(usual: Project) -> list[Project]:
    found = {}
    for file in sorted(default_projects().glob("*/project.json")):
        with suppress(InputError):
            project = Project(file.parent)
            found[project.folder] = project
    return [project for folder, project in found.items() if folder != usual.folder]


def _lists_any(project: Project, files: dict[str, list[Path]]) -> bool:
    listing = project.listing
    known = ((one, file) for key in files for one in listing.namesakes(key) for file in files[key])
    return any(
        listed.resolve() == file.resolve() for one, file in known for listed in listing.files(one)
    )


def _holds_work_on(project: Project, files: dict[str, list[Path]]) -> bool:
    named = ((name, files.get(family_of(name), ())) for name in project.labelled())
    suspects = [(name, file) for name, own in named for file in own]
    if any(time_in_name(name) or file in project.listing.files(name) for name, file in suspects):
        return True
    for name, file in suspects[:_MOST_TRIED]:
        with suppress(InputError):
            frame = read_frame(file)
            if any(_is_of(one.record, frame) for one in project.load_all(project.headers(name))):
                return True
    return any(labelled_among(project, (file for own in files.values() for file in own)))


def _is_of(record: Record, frame: Frame) -> bool:
    return record.shows(frame) and (record.fingerprint is not None or record.shape == frame.shape)


def _merge(source: Project, target: Project) -> None:
    """Copy all work, and only then point the way to it. Run again, it copies nothing twice."""
    names = {}
    for header in source.headers():
        if saved := source.load(header.frame, header.author):
            if header.frame not in names:
                names[header.frame] = _name_in(target, saved.record, source)
            _copy(saved, names[header.frame], source, target)
    with target.listing.changing() as listed:
        for name, files in source.frames().items():
            new = names.get(name, name)
            both = list(dict.fromkeys([*target.listing.files(new), *files]))
            listed.frames[new] = target.listing.entry_with(new, both)
            listed.frames[new].north_up |= source.listing.is_north_up(name)
    target.assignments.take_in(source.assignments, names)
    with source.listing.changing() as listed:
        listed.merged_into = target.folder.name


def _name_in(target: Project, record: Record, source: Project) -> str:
    """The frame's own name, unless the target's frame of that name may be another picture."""
    name = record.frame
    there = [one.record for one in target.load_all(target.headers(name))]
    is_sure = (
        record.is_dated
        or all(record.fingerprint and one.fingerprint for one in there)
        or set(source.listing.files(name)) & set(target.listing.files(name))
        or any(one.labels.find(own.id) for one in there for own in record.labels.filaments)
    )
    is_same = is_sure and all(record.is_of_same_picture(one) for one in there)
    return name if is_same else namesake(name, source.listing.stored.id)


def _copy(saved: Saved, name: str, source: Project, target: Project) -> None:
    record, records = replace(saved.reviewed, name=name), target.records(name)
    there = records.load(record.author)
    if there is None:
        records.take_in(record, 0, imported=saved.header.imported, seconds=saved.header.seconds)
    elif not there.reviewed.has_same_labels(record):  # the person chooses, as after a sync
        path = source.records(saved.header.frame).path_of(record.author)
        copy = records.path_of(record.author).with_suffix(f".from-{source.folder.name}.json")
        write_atomically(copy, path.read_bytes())
