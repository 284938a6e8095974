"""edgeattnet segment"""

import itertools
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from napari_edgeattnet.cli.terminal import Device, complain, progress_bar, tell
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.wording import counted


def segment(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Files, folders or globs.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.json")],
    model: Annotated[str, typer.Option(help="A model file, or a known model's name.")] = "default",
    device: Device = None,
) -> None:
    """Propose filaments for frames, and write them marked as model-made."""
    from napari_edgeattnet.coco import write_records
    from napari_edgeattnet.frames import find_frames, frames_by_name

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
    files = list(frames_by_name(found).values())
    if not files:
        raise typer.Exit(1)
    _check_replaceable(output)
    from napari_edgeattnet.model.inference import load_model
    from napari_edgeattnet.model.segment import segment

    loaded, missing = load_model(model, device), len(errors)
    with progress_bar() as bar:
        records = segment(bar.track(files, description="Segmenting"), loaded, skip)
        first = next(records, None)
        if first is None:
            raise typer.Exit(1)
        write_records(itertools.chain([first], records), output)
    written = counted(len(files) + missing - len(errors), "frame")
    tell(f"Wrote {written} to {output}, with {loaded.card.name} on the {loaded.device}.")
    raise typer.Exit(bool(errors))


def _check_replaceable(output: Path) -> None:
    """A slip of the hand must not put proposals in the place of a person's labels."""
    from napari_edgeattnet.coco import read_records
    from napari_edgeattnet.filaments import State

    if output.is_file() and output.stat().st_size:
        with suppress(InputError):
            if all(record.labels.state is State.PROPOSED for record in read_records(output)):
                return
        raise InputError(f"{output}: exists and is not a model's output; choose another name")
