"""A project's finished work as a label file or as masks."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from napari_edgeattnet.coco import Record, State, read_records, write_records
from napari_edgeattnet.coco.masks import write_masks
from napari_edgeattnet.coco.pictures import Images, common_folder, way_from
from napari_edgeattnet.coco.record import person_key
from napari_edgeattnet.coco.writing import source_of
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.files import check_replaceable, new_folder, safe_name
from napari_edgeattnet.project.folder import Project
from napari_edgeattnet.project.schema import Header
from napari_edgeattnet.wording import counted


class FinishedWork:
    """A project's finished records. A correction replaces its import, unless that is approved."""

    def __init__(
        self, project: Project, only_approved: bool = False, one_per_frame: bool = False
    ) -> None:
        self._project, self._all = project, project.headers()
        self._only_approved, self._one_per_frame = only_approved, one_per_frame
        self._word = "approved" if only_approved else "done"
        self._frames: list[str] = []
        self._passed_over = 0
        if not any(map(self._is_wanted, self._all)):
            left_out = counted(len(project.frames()), "frame")
            raise InputError(
                f"{project.folder}: no frame is marked {self._word}; left out {left_out}"
            )

    def _is_wanted(self, one: Header | Record) -> bool:
        return one.state is State.APPROVED if self._only_approved else one.state.is_exported

    def records(self) -> Iterator[Record]:
        """Each frame's records are chosen as they are read, so people can go on working."""
        for frame, headers in groupby(self._all, lambda one: one.frame):
            loaded = (one.reviewed for one in self._project.load_all(headers))
            finished = list(filter(self._is_wanted, loaded))
            corrected = {person_key(one.corrects) for one in finished if one.corrects}
            chosen = [
                one
                for one in finished
                if one.state is State.APPROVED or person_key(one.author) not in corrected
            ]
            if self._one_per_frame and chosen:
                self._passed_over += len(chosen) - 1
                chosen = [max(chosen, key=_authority)]
            self._frames += [frame] * bool(chosen)
            north_up = self._project.listing.is_north_up(frame)
            yield from (replace(one, north_up=north_up) for one in chosen)

    def summary(self, path: Path) -> str:
        """What `records` gave, and what it did not."""
        frames = set(self._frames)
        others = {*self._project.frames(), *(header.frame for header in self._all)} - frames
        unfinished = sum(
            one.state in (State.IN_PROGRESS, State.SENT_BACK) and one.frame in frames
            for one in self._all
        )
        text = f"Exported {counted(len(frames), f'{self._word} frame')} to {path}"
        text += f"; left out {counted(len(others), 'frame')} not marked {self._word}"
        if unfinished:
            text += f", and {counted(unfinished, 'unfinished record')} of the others"
        if self._passed_over:
            text += f". This format has one record a frame, so {self._passed_over} more stayed out"
        if copies := self._project.conflicted_copies():
            header = copies[0].header
            text += (
                f". Conflicted copies that were not used: {len(copies)}; "
                f"open {header.frame} as {header.annotator} to choose"
            )
        return text + "."


def _authority(record: Record) -> tuple[bool, bool, bool, int]:
    votes = sum(one.class_by.has_vote for one in record.labels.in_scope)
    return record.state is State.APPROVED, bool(record.resolves), record.state.is_finished, votes


def export_project(
    project: Project, path: Path, form: str = "magfilo", only_approved: bool = False
) -> str:
    """Write the finished records as magfilo, coco or png, and say what was written."""
    work = FinishedWork(project, only_approved, one_per_frame=form == "coco")
    is_among_labels = path.resolve().is_relative_to((project.folder / "labels").resolve())
    if is_among_labels or path.name == "project.json":
        raise InputError(f"{path}: is a project's own file; choose another name")
    if form == "png":
        _export_masks(work.records(), path, only_approved)
    else:
        source = f"project {project.listing.stored.id}"
        check_replaceable(
            path, "an export of this project", lambda old: _is_export(old, project, source)
        )
        records = _under_real_names(work.records(), project) if form == "coco" else work.records()
        write_records(records, path, plain=form == "coco", source=source)
    return work.summary(path)


def _is_export(path: Path, project: Project, source: str) -> bool:
    """Format 1 named no source, so there the project must hold every record of the file."""
    if (stated := source_of(path)) != "":
        return stated == source
    held = {(one.frame, person_key(one.author)) for one in project.headers()}
    with suppress(InputError):
        records = read_records(path)
        keys = {(one.frame, person_key(one.author)) for one in records if one.state.is_exported}
        return 0 < len(keys) == len(records) and keys <= held
    return False


def _under_real_names(records: Iterable[Record], project: Project) -> Iterator[Record]:
    files = {name: [one for one in own if one.exists()] for name, own in project.frames().items()}
    root = common_folder(own[0] for own in files.values() if own)
    for record in records:
        if file := _file_of(record, files.get(record.frame, [])):
            image = record.image | {"file_name": way_from(root, file)}
            record = replace(record, image=image, name=record.frame)
        yield record


def _file_of(record: Record, files: list[Path]) -> Path | None:
    if not files[1:]:
        return next(iter(files), None)
    with suppress(InputError):
        return Images({record.frame: files}).find(record)[1]
    return None


def snapshot(project: Project, path: Path) -> list[Path]:
    """Export a copy for a training run, safe from further edits. Returns the frames' folders."""
    export_project(project, path)
    return sorted(
        {file.parent for own in project.frames().values() for file in own if file.exists()}
    )


def _export_masks(records: Iterable[Record], path: Path, only_approved: bool) -> None:
    with new_folder(path) as folder:
        for record in records:
            is_safe = re.fullmatch(r"\w[\w .~-]{4,99}", record.frame)
            name = record.frame if is_safe else safe_name(record.frame)
            write_masks(
                record, folder if only_approved else folder / safe_name(record.author), name
            )
