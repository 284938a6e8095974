"""edgeattnet review, import, export and agreement"""

import json
import os
import sys
from contextlib import closing
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from napari_edgeattnet.cli.terminal import Device, Images, LabelsFile, NorthUp, tell
from napari_edgeattnet.errors import InputError, blaming
from napari_edgeattnet.wording import counted
lazy from napari_edgeattnet.coco import pictures
lazy from napari_edgeattnet.coco.reading import read_label_file
lazy from napari_edgeattnet.coco.record import UNNAMED_ANNOTATOR
lazy from napari_edgeattnet.evaluation import agreement as measure
lazy from napari_edgeattnet.frames import find_frames
lazy from napari_edgeattnet.model.head_start import HeadStart
lazy from napari_edgeattnet.project import Project, export_project, import_records
lazy from napari_edgeattnet.project.sources import open_paths
lazy from napari_edgeattnet.review.comparison import project_agreement
lazy from napari_edgeattnet.synthetic import sample_folder
lazy from napari_edgeattnet.ui.launch import launch

ProjectFolder = Annotated[Path, typer.Option(metavar="DIR", help="The project's folder.")]


class Format(StrEnum):
    MAGFILO = "magfilo"
    COCO = "coco"
    PNG = "png"


def review(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH...]", help="Frames, folders, globs or a MAGFiLO file."),
    ] = None,
    project: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Where labels are kept. By default under Documents/EdgeAttNet."
        ),
    ] = None,
    annotator: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="By default the window asks, once."),
    ] = None,
    sample: Annotated[bool, typer.Option("--sample", help="Open a synthetic Sun.")] = False,
    north_up: NorthUp = False,
    device: Device = None,
) -> None:
    """Open the window, to correct the model's proposals."""
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
        raise InputError(
            "there is no display to open the window on; every other command needs none"
        )

    with closing(HeadStart()) as head_start:
        paths = [*(paths or []), *([sample_folder()] if sample else [])]
        opened = None
        if paths or project:
            chosen = (Project if paths else Project.existing)(project) if project else None
            opened = open_paths(paths, chosen, north_up=north_up)
        launch(opened, annotator, device, head_start)


def import_labels(
    labels: LabelsFile,
    images: Images,
    project: ProjectFolder,
    annotator: Annotated[
        str | None, typer.Option(metavar="NAME", help="Whose labels, if the file does not say.")
    ] = None,
    category: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=CLASS",
            help="What a category is: left, right, unidentifiable or skip. May be repeated.",
        ),
    ] = None,
    rescale: Annotated[
        bool, typer.Option("--rescale", help="Fit labels of resized copies to the frames.")
    ] = False,
) -> None:
    """Bring a MAGFiLO or COCO file into a project. Nobody's work is replaced."""
    meanings = {
        name: meaning.lower()
        for name, _, meaning in (one.rpartition("=") for one in category or [])
    }
    files = find_frames(images)
    read = read_label_file(labels, meanings, pictures.Images.of(files).only_size)
    records = [
        one.under(annotator) if annotator and one.annotator == UNNAMED_ANNOTATOR else one
        for one in read.records
    ]
    target = Project(project)
    with blaming(labels):
        typer.echo(import_records(target, records, files, rescale))
    for remark in read.remarks:
        typer.echo(remark)


def export(
    project: ProjectFolder,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT")],
    form: Annotated[
        Format,
        typer.Option(
            "--format", help="coco has integer ids and one record a frame; png is a folder."
        ),
    ] = Format.MAGFILO,
    approved: Annotated[bool, typer.Option("--approved", help="Only approved labels.")] = False,
) -> None:
    """Write a project's done frames, one record for each annotator."""
    typer.echo(export_project(Project.existing(project), output, form, approved))


def agreement(
    source: Annotated[Path, typer.Argument(metavar="PROJECT|LABELS.json")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Say how far the annotators of the same frames agree."""
    if source.is_dir():
        found = project_agreement(Project.existing(source))
    else:
        read = read_label_file(source)
        for remark in read.remarks:
            tell(remark)
        found = measure.agreement(measure.by_frame(measure.independent(read.records)))
    if found is None:
        raise InputError(f"{source}: no frame has been finished by two annotators")
    typer.echo(
        json.dumps(asdict(found))
        if as_json
        else f"{found} ({counted(found.pairs, 'pair')} of records)"
    )
