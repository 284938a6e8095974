"""edgeattnet segment"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from napari_edgeattnet.cli.terminal import Device, NorthUp, complain, progress_bar, tell
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.wording import counted
lazy from napari_edgeattnet.frames.finding import PassedOver, find_frames, without_repeats
lazy from napari_edgeattnet.model.batch import Batch
lazy from napari_edgeattnet.model.device import choose_device


class Format(StrEnum):
    MAGFILO = "magfilo"
    COCO = "coco"


def segment(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Files, folders or globs.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.json")],
    form: Annotated[
        Format, typer.Option("--format", help="coco has integer ids, and a score for each.")
    ] = Format.MAGFILO,
    model: Annotated[str, typer.Option(help="A model file, or a known model's name.")] = "default",
    north_up: NorthUp = False,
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

    found, passed = [], PassedOver()
    for path in paths:
        try:
            found += find_frames([path], passed)
        except InputError as error:
            skip(error)
    if not found:
        raise typer.Exit(1)
    run = Batch(without_repeats(found, passed), output, model, north_up, form is Format.COCO)
    if passed:
        tell(passed)
    with progress_bar() as bar:
        task = bar.add_task("Segmenting", total=None)
        written = run.write(
            device,
            scheduler,
            tell,
            skip,
            lambda done, of: bar.update(task, completed=done, total=of),
        )
    if written:
        where = scheduler or f"the {choose_device(device)}"
        tell(f"Wrote {counted(written, 'frame')} to {output}, with {run.model_name} on {where}.")
    raise typer.Exit(bool(errors))
