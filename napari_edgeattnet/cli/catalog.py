"""edgeattnet catalog"""

from pathlib import Path
from typing import Annotated

import typer

from napari_edgeattnet.cli.terminal import NorthUp, complain, progress_bar, tell
from napari_edgeattnet.errors import InputError
lazy from napari_edgeattnet.frames import frame_name
lazy from napari_edgeattnet.project.cataloguing import Labelled
lazy from napari_edgeattnet.solar.magnetogram_index import MagnetogramIndex
lazy from napari_edgeattnet.solar.publishing import publish


def catalog(
    labels: Annotated[
        Path, typer.Argument(metavar="LABELS.json|PROJECT", help="A label file, or a project.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.csv|.ecsv|.fits")],
    images: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="PATH",
            help="The frames; by default the project's, or beside the labels. May be repeated.",
        ),
    ] = None,
    magnetograms: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="A map, or a folder of them. May be repeated."),
    ] = None,
    tracks: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Also write each track, and how it ended.")
    ] = None,
    all_records: Annotated[
        bool, typer.Option("--all-records", help="Rows for every annotator of a frame.")
    ] = False,
    figures: Annotated[Path | None, typer.Option(metavar="DIR", help="Also draw figures.")] = None,
    frame: Annotated[
        str | None, typer.Option(metavar="NAME", help="The frame to draw; by default the richest.")
    ] = None,
    north_up: NorthUp = False,
) -> None:
    """Write a row for each filament, with its place on the Sun, its track and its field."""
    found = Labelled.of(labels, images, north_up)
    errors, bad_maps = list[InputError](), list[InputError]()
    frame = frame and frame_name(frame)
    is_there = any(one.frame == frame and one in found.images for one in found.records)
    if frame and not (figures and is_there):
        raise InputError(f"--frame {frame}: needs --figures, and labels and an image of that name")
    with progress_bar() as bar:
        task = bar.add_task("Measuring", total=None)
        published = publish(
            found.records,
            found.images,
            output,
            errors.append,
            figures,
            frame,
            magnetograms=MagnetogramIndex(magnetograms, bad_maps.append) if magnetograms else None,
            all_records=all_records,
            tracks=tracks,
            confirmations=found.confirmations,
            advance=lambda done, of: bar.update(task, completed=done, total=of),
        )
    for remark in found.remarks:
        tell(remark)
    for remark in published.remarks:
        tell(f"Only pixel measures for {remark}")
    for error in errors:
        complain(f"{error}, so its filaments have pixel measures only")
    if errors and not images:
        tell("Name the folder of the frames with --images.")
    for error in bad_maps:
        complain(error)
    typer.echo("\n".join([published.headline, *published.findings]))
    raise typer.Exit(bool(errors or bad_maps))
