"""Proposals for many files: on threads here, or on a Dask cluster, with the same code."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from napari_edgeattnet.ahead import ahead
from napari_edgeattnet.coco import MODEL_ANNOTATOR, Record
from napari_edgeattnet.coco.schema import KEY
from napari_edgeattnet.coco.writing import Entry
from napari_edgeattnet.errors import InputError, blaming, cause_of
from napari_edgeattnet.filaments import Labels
from napari_edgeattnet.frames import Stages, read_frame
from napari_edgeattnet.frames.quality import Quality


def segment_file(file: Path, model: str, device: str | None) -> Entry | InputError:
    """A bad frame is a result. A bad model raises, since no frame would fare better."""
    from napari_edgeattnet.model.inference import load_model  # a cluster's client needs no torch

    loaded = load_model(model, device)
    try:
        frame = read_frame(file)
    except InputError as error:
        return error
    stages = Stages(frame)
    labels = Labels(tuple(loaded.propose(stages)))
    record = Record.of_frame(frame, file.name, MODEL_ANNOTATOR, labels)
    entry = Entry.of(replace(record, model=loaded.card.name))
    if flaw := Quality(stages).flaw:
        entry.image[KEY]["flaw"] = flaw
    return entry


def segment(
    files: Iterable[Path], model: str, device: str | None, scheduler: str | None = None
) -> Iterator[Entry | InputError]:
    """A result for each file, in order. Decoding overlaps with inference."""
    with _workers(scheduler) as (pool, count):
        for result in ahead(partial(segment_file, model=model, device=device), files, count, pool):
            yield result.result()


@contextmanager
def _workers(scheduler: str | None) -> Iterator[tuple[Executor | None, int]]:
    if scheduler is None:
        yield None, 2
        return
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError('--scheduler needs Dask: install with the "cluster" extra') from None
    with blaming(scheduler):
        client = Client(scheduler, timeout=10, set_as_default=False)
    with client:
        try:
            yield client.get_executor(pure=False), max(64, 3 * sum(client.nthreads().values()))
        except (KilledWorker, OSError) as error:
            raise InputError(
                f"{scheduler}: {cause_of(error)[:200]}; run it again to go on"
            ) from error
