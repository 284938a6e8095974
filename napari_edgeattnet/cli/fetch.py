"""edgeattnet fetch"""

from pathlib import Path
from typing import Annotated

import typer

from napari_edgeattnet.cli.terminal import complain, progress_bar, tell
from napari_edgeattnet.errors import InputError
lazy from napari_edgeattnet.archive.fetch import Fetch
lazy from napari_edgeattnet.archive.period import Period
lazy from napari_edgeattnet.coco import read_records


def fetch(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR")],
    start: Annotated[
        str | None, typer.Argument(help="UTC, as 2014-10-22 or 2014-10-22T22:30.")
    ] = None,
    end: Annotated[str | None, typer.Argument(help="A date alone includes that day.")] = None,
    every: Annotated[str, typer.Option(help="The cadence, as 1d, 6h or 10min.")] = "1d",
    site: Annotated[
        list[str] | None, typer.Option(help="B, C, L, M, T or U. May be repeated.")
    ] = None,
    jpeg: Annotated[bool, typer.Option("--jpeg", help="JPEG in the place of FITS.")] = False,
    labels: Annotated[
        Path | None, typer.Option(metavar="LABELS.json", help="Fetch the frames that this names.")
    ] = None,
    magnetograms: Annotated[
        bool,
        typer.Option("--magnetograms", help="Also each frame's nearest, into DIR/magnetograms."),
    ] = False,
) -> None:
    """Download GONG H-alpha frames. Run it again to go on."""

    if bool(start) == bool(labels):
        raise InputError("give either START and END, or --labels")
    period = Period.of(start, end or start, every, site or ()) if start else None
    names = [record.frame for record in read_records(labels)] if labels else []

    with progress_bar() as bar:
        task = bar.add_task("Fetching", total=1)
        run = Fetch(output, jpeg, lambda share: bar.update(task, completed=share))
        fetched = run.period(period) if period else run.named(names)
        fetched = run.with_magnetograms() if magnetograms else fetched
    for error in fetched.failed:
        complain(error)
    tell(fetched)
    raise typer.Exit(bool(fetched.failed) or not (fetched.magnetograms or fetched).files)
