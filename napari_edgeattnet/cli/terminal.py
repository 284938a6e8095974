"""What the commands share: options, errors and progress bars."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer
lazy from rich.console import Console
lazy from rich.progress import Progress

lazy from napari_edgeattnet.training.events import Event

Device = Annotated[
    str | None, typer.Option(help="cpu, cuda, cuda:1 or mps. By default the best there is.")
]
Images = Annotated[
    list[Path], typer.Option(metavar="DIR", help="The folder of the frames. May be repeated.")
]
NorthUp = Annotated[
    bool,
    typer.Option(
        "--north-up", help="Solar north is up and east is left, where the files do not say."
    ),
]
LabelsFile = Annotated[Path, typer.Argument(metavar="LABELS.json", help="MAGFiLO or COCO labels.")]


def tell(message: object) -> None:
    """A line for the person, kept apart from results that may be piped."""
    typer.echo(str(message), err=True)


def complain(error: object) -> None:
    tell(f"error: {' '.join(str(error).splitlines())}")


def progress_bar() -> Progress:
    console = Console(stderr=True)
    return Progress(console=console, disable=not console.is_terminal, transient=True)


def show_training(events: Iterable[Event]) -> None:
    with progress_bar() as bar:
        task, tenths = bar.add_task("Training", total=1), 0
        for event in events:
            if event.kind != "stepped":
                tell(event)
                continue
            bar.update(task, completed=event.progress, description=f"Loss {event.loss:.3f}")
            if bar.disable and int(event.progress * 10) > tenths:  # a log file gets lines instead
                tenths = int(event.progress * 10)
                tell(
                    f"{event.progress:.0%}: loss {event.loss:.3f}, {event.seconds_left:.0f} s left"
                )
