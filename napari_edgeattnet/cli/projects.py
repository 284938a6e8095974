"""edgeattnet review, import and export"""

import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from napari_edgeattnet.cli.terminal import Device, Images, LabelsFile
from napari_edgeattnet.errors import InputError, cause_of

ProjectFolder = Annotated[Path, typer.Option(metavar="DIR", help="The project's folder.")]


class Format(StrEnum):
    MAGFILO = "magfilo"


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
        str | None, typer.Option(metavar="NAME", help="By default your login name.")
    ] = None,
    sample: Annotated[bool, typer.Option("--sample", help="Open a synthetic Sun.")] = False,
    device: Device = None,
) -> None:
    """Open the window, to correct the model's proposals."""
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
        raise InputError(
            "there is no display to open the window on; every other command needs none"
        )
    from napari_edgeattnet.review import Project
    from napari_edgeattnet.review.opening import open_paths
    from napari_edgeattnet.synthetic import sample_folder

    paths = [*(paths or []), *([sample_folder()] if sample else [])]
    opened = None
    if paths or project:
        chosen = (Project if paths else Project.existing)(project) if project else None
        opened = open_paths(paths, chosen)
    try:
        from napari_edgeattnet.ui.window import run_window
    except ImportError as error:
        raise InputError(f'the window needs Qt, from the "qt" extra: {cause_of(error)}') from error
    run_window(opened, annotator, device)


def import_labels(labels: LabelsFile, images: Images, project: ProjectFolder) -> None:
    """Bring a MAGFiLO or COCO file into a project. Nobody's work is replaced."""
    from napari_edgeattnet.coco import read_records
    from napari_edgeattnet.frames import find_frames
    from napari_edgeattnet.review import Project, import_records

    typer.echo(import_records(Project(project), read_records(labels), find_frames(images)))


def export(
    project: ProjectFolder,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT")],
    form: Annotated[Format, typer.Option("--format")] = Format.MAGFILO,
) -> None:
    """Write a project's done frames in MAGFiLO's form."""
    from napari_edgeattnet.review import Project, export_project

    typer.echo(export_project(Project.existing(project), output))
