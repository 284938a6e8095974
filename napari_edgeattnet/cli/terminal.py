"""What the commands share: options, errors and progress bars."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from rich.progress import Progress

Device = Annotated[
    str | None, typer.Option(help="cpu, cuda, cuda:1 or mps. By default the best there is.")
]
Images = Annotated[
    list[Path], typer.Option(metavar="DIR", help="The folder of the frames. May be repeated.")
]
LabelsFile = Annotated[Path, typer.Argument(metavar="LABELS.json", help="MAGFiLO or COCO labels.")]


def tell(message: object) -> None:
    """A line for the person, kept apart from results that may be piped."""
    typer.echo(str(message), err=True)


def complain(error: object) -> None:
    tell(f"error: {' '.join(str(error).splitlines())}")


def progress_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    return Progress(console=console, disable=not console.is_terminal, transient=True)
