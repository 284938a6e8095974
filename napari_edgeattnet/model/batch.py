"""Proposals for many files: on this machine or on a Dask cluster, with the same code."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from napari_edgeattnet.coco import MODEL_ANNOTATOR, Record, State, read_records
from napari_edgeattnet.coco.journal import Journal
from napari_edgeattnet.coco.pictures import common_folder, way_from
from napari_edgeattnet.coco.schema import KEY
from napari_edgeattnet.coco.writing import Entry, source_of, write_entries
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Labels
from napari_edgeattnet.files import check_replaceable, stamp_of
from napari_edgeattnet.frames import Stages
from napari_edgeattnet.frames.copies import Family
from napari_edgeattnet.frames.finding import families
from napari_edgeattnet.frames.names import namesake
from napari_edgeattnet.model.library import DEFAULT, model_path, read_card
from napari_edgeattnet.model.workers import on_cluster, on_this_machine
from napari_edgeattnet.wording import counted
lazy from napari_edgeattnet.model.inference import load_model

_SOURCE = "segment"


class Segmented(NamedTuple):
    """What came of the files that share a name."""

    entries: list[Entry]  # one for each picture; `file_name` is still its file's whole path
    remarks: list[str]
    error: InputError | None = None


def segment_family(
    named: tuple[str, list[Path]], model: str, device: str | None, north_up: bool
) -> Segmented:
    """A bad frame is a result. A bad model raises, since no frame would fare better."""
    loaded, (name, files) = load_model(model, device), named
    family = Family.read(files, north_up or None)
    result = Segmented([], [], None if family.pictures else family.failure)
    for picture in sorted(family.pictures, key=lambda one: min(map(files.index, one.sizes))):
        own = namesake(name, picture.fingerprint) if result.entries else name
        stages = Stages(frame := replace(picture.frame, name=own))
        labels = Labels(tuple(loaded.propose(stages)))
        record = Record.of_frame(frame, picture.best.name, MODEL_ANNOTATOR, labels)
        entry = Entry.of(replace(record, model=loaded.card.name, north_up=north_up))
        entry.image["file_name"] = str(picture.best)
        result.entries.append(entry)
        if flaw := stages.quality.flaw:
            entry.image[KEY]["flaw"] = flaw
            result.remarks.append(f"{own}: {flaw}; filaments may be missing")
        if own != name:
            result.remarks.append(f"{picture.best}: is another picture of that name, so is {own}")
        result.remarks.extend(
            filter(None, [family.passed_over(picture, picture.best), frame.caution])
        )
    return result


class Batch:
    """Many files into one label file, through a journal that lets a killed run go on."""

    def __init__(
        self, files: Sequence[Path], output: Path, model: str, north_up: bool, plain: bool
    ) -> None:
        check_replaceable(output, "a model's output", _is_models_output)
        self._families, self._root = families(files), common_folder(files)
        self._output, self._north_up, self._plain = output, north_up, plain
        path = model_path(model)
        self.model_name = read_card(path).name
        # The shipped model is wherever a worker has the package; others need a shared drive.
        self._model = DEFAULT if model == DEFAULT else str(path)
        self._identity = hashlib.sha256(path.read_bytes()).hexdigest() + " north up" * north_up

    def write(
        self,
        device: str | None,
        scheduler: str | None,
        tell: Callable[[str], None],
        skip: Callable[[InputError], None],
        advance: Callable[[int, int], None],
    ) -> int:
        """Gives the number of frames written. Decoding overlaps with inference."""
        stamps = {name: stamp_of(files) for name, files in self._families.items()}
        work = partial(segment_family, model=self._model, device=device, north_up=self._north_up)
        with Journal(self._output, self._identity) as journal:
            left = [one for one in self._families.items() if stamps[one[0]] not in journal]
            if done := len(stamps) - len(left):
                tell(f"Going on after {counted(done, 'frame')} of an earlier run.")
            results = (
                on_cluster(work, left, scheduler)
                if scheduler
                else on_this_machine(work, left, device)
            )
            told: set[str] = set()
            for count, (result, (name, _)) in enumerate(zip(results, left, strict=True), 1):
                if result.error:
                    skip(result.error)
                else:
                    journal.add(stamps[name], result.entries)
                for remark in (one for one in result.remarks if one not in told):
                    tell(remark)
                    told.add(remark)
                advance(count, len(left))
            finished = [stamp for stamp in stamps.values() if stamp in journal]
            if not finished:
                return 0
            entries = self._named(journal.entries(finished))
            written = write_entries(entries, self._output, plain=self._plain, source=_SOURCE)
        journal.path.unlink()
        return written

    def _named(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        for entry in entries:
            file = Path(entry.image["file_name"])
            entry.image["file_name"] = way_from(self._root, file) if self._plain else file.name
            for annotation in entry.annotations if self._plain else ():
                annotation["score"] = annotation[KEY]["confidence"]
            yield entry


def _is_models_output(path: Path) -> bool:
    """Format 1 named no source."""
    if (source := source_of(path)) != "":
        return source == _SOURCE
    with suppress(InputError):
        return {record.state for record in read_records(path)} == {State.PROPOSED}
    return False
