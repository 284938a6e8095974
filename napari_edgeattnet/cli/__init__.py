"""The `edgeattnet` command. Its modules import lazily, so --help is quick."""

import atexit
import gc
import sys

import typer

from napari_edgeattnet.cli import (
    catalog,
    evaluate,
    fetch,
    projects,
    reproduce,
    segment,
    team,
    train,
)
from napari_edgeattnet.cli.terminal import complain
from napari_edgeattnet.errors import InputError

app = typer.Typer(
    help="Label solar filaments in H-alpha frames with EdgeAttNet.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(projects.review)
app.command()(segment.segment)
app.command()(train.train)
app.command()(evaluate.evaluate)
app.command()(reproduce.reproduce)
app.command("import")(projects.import_labels)
app.command()(projects.export)
app.command()(projects.agreement)
app.command()(team.assign)
app.command()(team.progress)
app.command()(catalog.catalog)
app.command()(fetch.fetch)


def collect_garbage_less_often() -> None:
    """Going through the objects of torch and napari would take a third of a start and an exit."""
    gc.set_threshold(50_000)
    atexit.register(_skip_last_collection)


def _skip_last_collection() -> None:
    if "triton" not in sys.modules:  # which training loads, and which would report a page of leaks
        gc.freeze()


def main() -> None:
    collect_garbage_less_often()
    try:
        app(prog_name="edgeattnet")
    except InputError as error:
        complain(error)
        sys.exit(1)
