"""edgeattnet segment"""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from napari_edgeattnet.cli.terminal import Device, complain, progress_bar, tell
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.wording import counted
lazy from napari_edgeattnet.coco import read_records
lazy from napari_edgeattnet.coco.journal import Journal
lazy from napari_edgeattnet.coco.schema import KEY
lazy from napari_edgeattnet.coco.writing import write_entries
lazy from napari_edgeattnet.filaments import State
lazy from napari_edgeattnet.frames import find_frames, frames_by_name
lazy from napari_edgeattnet.model import batch
lazy from napari_edgeattnet.model.device import choose_device
lazy from napari_edgeattnet.model.library import DEFAULT, model_path, read_card


def segment(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Files, folders or globs.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.json")],
    model: Annotated[str, typer.Option(help="A model file, or a known model's name.")] = "default",
    device: Device = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
) -> None:
    """Propose filaments for frames, marked as model-made. A killed run goes on when run again."""

    errors: list[InputError] = []

    def skip(error: InputError) -> None:
        errors.append(error)
        complain(error)

    found = []
    for path in paths:
        try:
            found += find_frames([path])
        except InputError as error:
            skip(error)
    files = frames_by_name(found)
    if not files:
        raise typer.Exit(1)
    _check_replaceable(output)
    path = model_path(model)
    card, digest = read_card(path), hashlib.sha256(path.read_bytes()).hexdigest()
    with Journal(output, digest) as journal, progress_bar() as bar:
        left = [file for name, file in files.items() if name not in journal]
        if len(left) < len(files):
            tell(f"Going on after {counted(len(files) - len(left), 'frame')} of an earlier run.")
        # The shipped model is wherever a worker has the package; others need a shared drive.
        results = batch.segment(left, DEFAULT if model == DEFAULT else str(path), device, scheduler)
        for result in bar.track(results, len(left), description="Segmenting"):
            if isinstance(result, InputError):
                skip(result)
                continue
            journal.add(result)
            if flaw := result.image[KEY].get("flaw"):
                tell(f"{result.frame}: {flaw}; filaments may be missing")
        written = [name for name in files if name in journal]
        if written:
            write_entries(journal.entries(written), output)
    if written:
        journal.path.unlink()
        where = scheduler or _device(device)
        tell(f"Wrote {counted(len(written), 'frame')} to {output}, with {card.name} on {where}.")
    raise typer.Exit(bool(errors))


def _device(name: str | None) -> str:

    return f"the {choose_device(name)}"


def _check_replaceable(output: Path) -> None:
    """A slip of the hand must not put proposals in the place of a person's labels."""

    if output.is_file() and output.stat().st_size:
        with suppress(InputError):
            if all(record.labels.state is State.PROPOSED for record in read_records(output)):
                return
        raise InputError(f"{output}: exists and is not a model's output; choose another name")
