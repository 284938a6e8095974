"""edgeattnet reproduce"""

from pathlib import Path
from typing import Annotated

import typer

from napari_edgeattnet.cli.terminal import Device, Images, LabelsFile, show_training, tell
from napari_edgeattnet.errors import blaming
lazy from napari_edgeattnet.training.experiment import Experiment
lazy from napari_edgeattnet.training.recipe import PAPER


def reproduce(
    labels: LabelsFile,
    images: Images,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR")],
    epochs: Annotated[int, typer.Option(min=1)] = 50,
    learning_rate: float = 1e-4,
    narrow: Annotated[bool, typer.Option("--narrow", help="Compact widths, for a CPU.")] = False,
    ablate: Annotated[
        bool, typer.Option("--ablate", help="Add EdgeAttNet with no edge prior.")
    ] = False,
    test: Annotated[
        Path | None, typer.Option(metavar="LABELS.json", help="Score on these frames.")
    ] = None,
    seed: int = 0,
    device: Device = None,
) -> None:
    """Train and score the paper's four networks with its recipe. Run it again to go on."""

    with blaming("option"):
        recipe = PAPER.but(learning_rate=learning_rate, seed=seed)
    experiment = Experiment(
        labels, tuple(images), output, recipe, epochs, narrow, ablate, test, device
    )
    show_training(experiment.run())
    tell(f"Wrote {output / 'report.html'}")
