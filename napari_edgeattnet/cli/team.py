"""edgeattnet assign and progress"""

import json
from pathlib import Path
from typing import Annotated

import typer
lazy from rich.console import Console
lazy from rich.table import Table
lazy from rich.text import Text

from napari_edgeattnet.cli.projects import ProjectFolder
from napari_edgeattnet.errors import InputError
lazy from napari_edgeattnet.project import Project
lazy from napari_edgeattnet.project.sources import open_paths
lazy from napari_edgeattnet.review.progress import COLUMNS, shared_out, workloads


def assign(
    project: ProjectFolder,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH...]", help="Frames or folders. By default all it has."),
    ] = None,
    to: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="An annotator. May be repeated.")
    ] = None,
    twice: Annotated[
        float, typer.Option(metavar="PERCENT", help="Of frames that go to a second person too.")
    ] = 0,
    withdraw: Annotated[
        bool, typer.Option("--withdraw", help="Take them back, from everybody by default.")
    ] = False,
) -> None:
    """Share frames out among annotators."""
    target = (Project if paths else Project.existing)(project)
    frames = sorted(open_paths(paths, target).frames if paths else target.listing.stored.frames)
    if withdraw:
        typer.echo(shared_out(target.assignments.withdraw(frames, to or []), "taken back"))
    else:
        given = target.assignments.share_out(frames, to or [], twice / 100)
        typer.echo(shared_out(given, "assigned"))


def progress(
    project: ProjectFolder,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print each person's frames, with their states.")
    ] = False,
) -> None:
    """Say who has done what."""
    everyone = workloads(Project.existing(project))
    if as_json:
        people = {
            one.person: {"assigned": sorted(one.assigned), "states": one.states} for one in everyone
        }
        typer.echo(json.dumps(people, sort_keys=True))
        return
    if not everyone:
        raise InputError(f"{project}: nothing has been assigned or labelled")
    table = Table("Annotator", "Assigned", *COLUMNS, box=None)
    for one in everyone:
        table.add_row(Text(one.person), *map(str, one.counts.values()))
    Console().print(table)
