"""Proposals for many files: on this machine or on a Dask cluster, with the same code."""

import hashlib
import warnings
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
from napari_edgeattnet.frames.finding import PassedOver, families, find_frames, without_repeats
from napari_edgeattnet.frames.names import namesake
from napari_edgeattnet.model.card import SMALLEST
from napari_edgeattnet.model.library import DEFAULT, model_path, read_card
from napari_edgeattnet.model.workers import on_cluster, on_this_machine
from napari_edgeattnet.prefetch import prefetch
from napari_edgeattnet.wording import counted
lazy from napari_edgeattnet.model.inference import load_model

_SOURCE = "segment"


class Segmented[Result](NamedTuple):
    """What came of the files that share a name."""

    results: list[Result]  # one for each picture
    remarks: list[str]
    error: InputError | None = None


def segment(
    paths: Path | str | Iterable[Path | str],
    model: Path | str | None = None,
    device: str | None = None,
    north_up: bool = False,
) -> Iterator[Record]:
    """The model's labels for many frames, as `edgeattnet segment` writes them.

    Parameters
    ----------
    paths : path, or several
        Files, folders with their subfolders, or globs.
    model : path or str, optional
        A model file, or a known model's name. By default the shipped one.
    device : str, optional
        "cpu", "cuda", "cuda:1" or "mps". By default the best there is.
    north_up : bool, optional
        States that north is up and east is left, where the files do not say.

    Returns
    -------
    iterator of Record
        One for each frame, in order of name and as they come. Each has `frame`, `time`, `flaw`
        and `labels.in_scope`; `labels.filaments` also has those that are out of scope.

    Raises
    ------
    InputError
        If a path names no frame, or no frame can be read. A bad frame among good ones is
        skipped, with a warning.

    Examples
    --------
    >>> counts = {one.frame: len(one.labels.in_scope) for one in segment("frames")}
    """
    found = find_frames([paths] if isinstance(paths, Path | str) else paths)
    named = families(without_repeats(found, PassedOver()))
    work = partial(_records, model=model, device=device, north_up=north_up)

    def records() -> Iterator[Record]:
        failures = 0
        for done in prefetch(work, named.items(), 2):
            results, _, error = done.result()
            if error and (failures := failures + 1) == len(named):
                raise error
            if error:
                warnings.warn(f"Skipped {error}", stacklevel=2)
            yield from results

    return records()


def _records(
    named: tuple[str, list[Path]], model: Path | str | None, device: str | None, north_up: bool
) -> Segmented[Record]:
    """A bad frame is a result. A bad model raises, since no frame would fare better."""
    loaded, (name, files) = load_model(model, device), named
    family = Family.read(files, north_up or None)
    result = Segmented[Record]([], [], None if family.pictures else family.failure)
    for picture in sorted(family.pictures, key=lambda one: min(map(files.index, one.sizes))):
        own = namesake(name, picture.fingerprint) if result.results else name
        stages = Stages(frame := replace(picture.frame, name=own))
        output, flaw = loaded.predict(stages), stages.quality.flaw
        labels = Labels((*output.proposals, *output.out_of_scope)).described(frame)
        result.results.append(
            replace(
                Record.of_frame(frame, picture.best.name, MODEL_ANNOTATOR, labels),
                model=loaded.card.name,
                cuts={"smallest": SMALLEST, **loaded.card.thresholds.model_dump()},
                flaw=flaw,
                north_up=north_up,
                found_in=(picture.best,),
            )
        )
        if flaw:
            result.remarks.append(f"{own}: {flaw}; filaments may be missing")
        if own != name:
            result.remarks.append(f"{picture.best}: is another picture of that name, so is {own}")
        result.remarks.extend(
            filter(None, [family.passed_over(picture, picture.best), frame.caution])
        )
    return result


def segment_family(
    named: tuple[str, list[Path]], model: str, device: str | None, north_up: bool
) -> Segmented[Entry]:
    """Plain values, which a worker can send. Each `file_name` is still its file's whole path."""
    records, remarks, error = _records(named, model, device, north_up)
    entries = list(map(Entry.of, records))
    for entry, record in zip(entries, records, strict=True):
        entry.image["file_name"] = str(record.found_in[0])
    return Segmented(entries, remarks, error)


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
                    journal.add(stamps[name], result.results)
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
