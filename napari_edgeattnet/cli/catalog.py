"""edgeattnet catalog"""

from pathlib import Path
from typing import Annotated

import typer

from napari_edgeattnet.cli.terminal import Images, LabelsFile, complain, progress_bar
from napari_edgeattnet.errors import InputError
lazy from napari_edgeattnet.coco import read_records
lazy from napari_edgeattnet.frames import files_of, frame_name
lazy from napari_edgeattnet.solar.publishing import publish


def catalog(
    labels: LabelsFile,
    images: Images,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.csv|.ecsv|.fits")],
    figures: Annotated[Path | None, typer.Option(metavar="DIR", help="Also draw figures.")] = None,
    frame: Annotated[
        str | None, typer.Option(metavar="NAME", help="The frame to draw; by default the richest.")
    ] = None,
) -> None:
    """Write a row for each filament, with its place on the Sun and its track."""

    records, errors = read_records(labels), list[InputError]()
    files = files_of({record.frame for record in records}, images)
    frame = frame and frame_name(frame)
    if frame and not (figures and frame in files):
        raise InputError(f"--frame {frame}: needs --figures, and labels and an image of that name")
    with progress_bar() as bar:
        summary = publish(
            bar.track(records, description="Measuring"),
            files,
            output,
            errors.append,
            figures,
            frame,
        )
    for error in errors:
        complain(f"{error}, so its filaments have pixel measures only")
    typer.echo(summary)
    raise typer.Exit(bool(errors))
