"""Proposals for many files, as model-made records."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from napari_edgeattnet.ahead import ahead
from napari_edgeattnet.coco import MODEL_ANNOTATOR, Record
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Labels
from napari_edgeattnet.frames import Stages, read_frame
from napari_edgeattnet.model.inference import Model


def segment(
    files: Iterable[Path], model: Model, on_error: Callable[[InputError], None]
) -> Iterator[Record]:
    """A record for each good file, in order. Decoding overlaps with inference."""

    def record_of(file: Path) -> Record:
        frame = read_frame(file)
        labels = Labels(tuple(model.propose(Stages(frame))))
        record = Record.of_frame(frame, file.name, MODEL_ANNOTATOR, labels)
        return replace(record, model=model.card.name)

    for record in ahead(record_of, files, workers=2):
        try:
            yield record.result()
        except InputError as error:
            on_error(error)
