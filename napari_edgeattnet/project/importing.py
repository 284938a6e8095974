"""A label file's records into a project. Nobody's work is replaced."""

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from napari_edgeattnet.coco import Record, State
from napari_edgeattnet.coco.pictures import Images, WrongPictureError
from napari_edgeattnet.coco.rescaling import rescaled
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.frames import frame_name
from napari_edgeattnet.frames.names import namesake
from napari_edgeattnet.project.folder import Project
from napari_edgeattnet.project.identity import add_files
from napari_edgeattnet.wording import counted

_MOST_LOOKS = 8
_UNFINISHED = "model-made or unfinished, and waiting for review"
_UNLABELLED = "with no annotations, and not taken to be empty"
_RESCALED = "rescaled to the frames"
_OUTRANKED = "done and not approved, since the frame has an approved record"
_UNCHANGED = "already in the project"
_KEPT = "not imported, since the project holds other work under that annotator"
_WITHOUT_IMAGE = "without an image, and hidden until you open the frames"
_NOTES = _UNFINISHED, _UNLABELLED, _RESCALED, _OUTRANKED, _UNCHANGED, _KEPT, _WITHOUT_IMAGE


@dataclass
class Imported:
    records: int = 0
    notes: Counter[str] = field(default_factory=Counter)
    frames: set[str] = field(default_factory=set)

    def __str__(self) -> str:
        parts = [f"{self.notes[what]} {what}" for what in _NOTES if self.notes[what]]
        return "; ".join([f"Imported {counted(self.records, 'record')}", *parts]) + "."


def import_records(
    project: Project, records: Sequence[Record], files: Sequence[Path], rescale: bool = False
) -> Imported:
    """Add records, and those of `files` that they name. If one does not fit, none is added."""
    known = {name: [one for one in own if one.exists()] for name, own in project.frames().items()}
    given, listed, result = Images.of(files), Images(known), Imported()
    fitted = []
    looks = itertools.count()
    for record in records:
        images = given if record in given else listed
        fit, own = _fitted(project, record, images, rescale)
        # Reading every picture would make MAGFiLO's import take minutes; a wrong folder soon shows.
        if own and fit.is_dated and next(looks) < _MOST_LOOKS:
            _check_picture(fit, images)
        result.notes[_RESCALED] += fit.shape != record.shape
        result.notes[_WITHOUT_IMAGE] += not own
        fitted.append((fit, own))
    add_files(project, (file for _, own in fitted for file in own))
    north_up = []
    for record, own in fitted:
        name = _frame_for(project, record, own)
        if own and name not in project.listing.stored.frames:
            with project.listing.changing() as listing:
                listing.frames[name] = project.listing.entry_with(name, own)
        _add(project, replace(record, name=name), result)
        north_up += [name] * record.north_up
    project.listing.state_north_up(north_up)
    return result


def _fitted(
    project: Project, record: Record, images: Images, rescale: bool
) -> tuple[Record, list[Path]]:
    """The record at its picture's size, and the files that hold that picture."""
    files, sizes = images.candidates(record.frame), images.sizes(record.frame)
    if not sizes:
        return record, files
    # All records of a frame must be of one size, or they could not be compared.
    names = project.listing.namesakes(frame_name(files[0]))[:1] if record.is_dated else []
    others = project.load_all(one for name in names for one in project.headers(name)[:1])
    sizes = [one.record.shape for one in others] or sizes
    if record.shape not in sizes and not rescale:
        try:
            record.check_size(sizes[0])
        except InputError as error:
            raise InputError(f"{error}; `edgeattnet import --rescale` fits the labels") from None
    record = record if record.shape in sizes else rescaled(record, sizes[0])
    if record.is_dated:  # its picture is checked when it is opened
        return record, files
    frame, file = images.find(record)
    return record.placed_on(frame), [file]


def _check_picture(record: Record, images: Images) -> None:
    try:
        images.find(record)
    except WrongPictureError:
        raise
    except InputError:  # a damaged file is reported when its frame is opened
        pass


def _frame_for(project: Project, record: Record, files: list[Path]) -> str:
    """The name of the project's frame that shows the record's picture, or a new name."""
    name = frame_name(files[0]) if files else record.frame
    names = project.listing.namesakes(name) or [name]
    free = []
    for one in sorted(names, key=lambda one: (one != record.frame, one != name)):
        other = next(project.load_all(project.headers(one)), None)
        if other is None:
            free.append(one)
        elif record.is_of_same_picture(other.record):
            return one
    return free[0] if free else namesake(name, record.fingerprint)


def _add(project: Project, record: Record, result: Imported) -> None:
    result.frames.add(record.frame)
    records = project.records(record.frame)
    old = records.load(record.author)
    was_work = old and old.record.state not in (State.PROPOSED, State.UNLABELLED)
    if old and old.reviewed.has_same_labels(record) and (was_work or not record.state.is_finished):
        result.notes[_UNCHANGED] += 1
    elif was_work:
        result.notes[_KEPT] += 1
    else:
        state = records.take_in(record, old.revision if old else 0, imported=True)
        result.records += 1
        result.notes[_OUTRANKED] += state is not record.state
        result.notes[_UNLABELLED] += state is State.UNLABELLED
        result.notes[_UNFINISHED] += not state.is_exported
