"""edgeattnet catalog"""

from pathlib import Path
from typing import Annotated

import typer

from napari_edgeattnet.cli.terminal import Images, LabelsFile, NorthUp, complain, progress_bar, tell
from napari_edgeattnet.errors import InputError
lazy from napari_edgeattnet.coco import pictures
lazy from napari_edgeattnet.coco.reading import read_label_file
lazy from napari_edgeattnet.frames import frame_name
lazy from napari_edgeattnet.solar.publishing import publish


def catalog(
    labels: LabelsFile,
    images: Images,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.csv|.ecsv|.fits")],
    figures: Annotated[Path | None, typer.Option(metavar="DIR", help="Also draw figures.")] = None,
    frame: Annotated[
        str | None, typer.Option(metavar="NAME", help="The frame to draw; by default the richest.")
    ] = None,
    north_up: NorthUp = False,
) -> None:
    """Write a row for each filament, with its place on the Sun and its track."""
    files, errors = pictures.Images.under(images, north_up), list[InputError]()
    read = read_label_file(labels, sizes=files.only_size)
    frame = frame and frame_name(frame)
    is_drawable = figures and any(one.frame == frame and one in files for one in read.records)
    if frame and not is_drawable:
        raise InputError(f"--frame {frame}: needs --figures, and labels and an image of that name")
    with progress_bar() as bar:
        records = bar.track(read.records, description="Measuring")
        published = publish(records, files, output, errors.append, figures, frame)
    for remark in read.remarks:
        tell(remark)
    for remark in published.remarks:
        tell(f"Only pixel measures for {remark}")
    for error in errors:
        complain(f"{error}, so its filaments have pixel measures only")
    typer.echo("\n".join([published.headline, *published.findings]))
    raise typer.Exit(bool(errors))
