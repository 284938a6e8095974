"""Proposals for many files: on this machine or on a Dask cluster, with the same code."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from napari_edgeattnet.coco import MODEL_ANNOTATOR, Record
from napari_edgeattnet.coco.schema import KEY
from napari_edgeattnet.coco.writing import Entry
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Labels
from napari_edgeattnet.frames import Stages, read_frame
from napari_edgeattnet.model.workers import on_cluster, on_this_machine
lazy from napari_edgeattnet.model.inference import load_model


def segment_file(file: Path, model: str, device: str | None) -> Entry | InputError:
    """A bad frame is a result. A bad model raises, since no frame would fare better."""

    loaded = load_model(model, device)
    try:
        frame = read_frame(file)
    except InputError as error:
        return error
    stages = Stages(frame)
    labels = Labels(tuple(loaded.propose(stages)))
    record = Record.of_frame(frame, file.name, MODEL_ANNOTATOR, labels)
    entry = Entry.of(replace(record, model=loaded.card.name))
    if flaw := stages.quality.flaw:
        entry.image[KEY]["flaw"] = flaw
    return entry


def segment(
    files: Sequence[Path], model: str, device: str | None, scheduler: str | None = None
) -> Iterator[Entry | InputError]:
    """A result for each file, in order. Decoding overlaps with inference."""
    work = partial(segment_file, model=model, device=device)
    return on_cluster(work, files, scheduler) if scheduler else on_this_machine(work, files, device)
