"""edgeattnet train"""

import os
import signal
import sys
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from napari_edgeattnet.cli.terminal import Device, Images, LabelsFile, show_training
from napari_edgeattnet.errors import InputError, blaming
lazy from napari_edgeattnet.training import recipe as recipes
lazy from napari_edgeattnet.training.events import Event
lazy from napari_edgeattnet.training.job import Job
lazy from napari_edgeattnet.training.run import Run


def train(
    labels: LabelsFile,
    images: Images,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.safetensors")],
    start: Annotated[
        str | None, typer.Option("--from", metavar="MODEL", help="Fine-tune this model.")
    ] = None,
    arch: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="From scratch: compact (the default) or paper."),
    ] = None,
    minutes: Annotated[
        float | None, typer.Option(help="Training time: 30 from scratch, 5 with --from.")
    ] = None,
    steps: Annotated[int | None, typer.Option(help="Train this many steps, however long.")] = None,
    validation: Annotated[
        float | None, typer.Option(help="The share of frames held back: 0.2, or 0.3 with --from.")
    ] = None,
    held_back: Annotated[
        Path | None, typer.Option(metavar="LABELS.json", help="Validate on these instead.")
    ] = None,
    seed: int = 0,
    tracer: Annotated[
        bool, typer.Option("--tracer", help="Train the stroke tracer of the --from model.")
    ] = False,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with a stopped run.")] = False,
    events: Annotated[
        bool, typer.Option("--events", help="Print JSON lines, and stop when input closes.")
    ] = False,
    device: Device = None,
) -> None:
    """Train a model on the frames that a person finished. Ctrl+C stops, keeping the best so far."""

    if start and arch:
        raise InputError("--arch is for training from scratch; a --from model keeps its own")
    if tracer and not start:
        raise InputError("--tracer needs --from, the model to give a tracer")
    usual = recipes.TRACER if tracer else recipes.FINE_TUNING if start else recipes.FROM_SCRATCH
    asked = {"minutes": minutes, "steps": steps, "validation": validation, "seed": seed}
    with blaming("option"):
        recipe = usual.but(**{key: value for key, value in asked.items() if value is not None})
    job = Job(
        labels,
        tuple(images),
        output,
        recipe,
        start=start,
        architecture=arch or "compact",
        held_back=held_back,
        tracer=tracer,
        device=device,
        resume=resume,
    )
    stop = threading.Event()
    if events:
        _stop_when_input_closes(stop)

    run = Run(job)
    before = signal.signal(signal.SIGINT, lambda *_: stop.set())
    try:
        (_print_events if events else show_training)(run.events(stop.is_set))
    finally:
        signal.signal(signal.SIGINT, before)


def _stop_when_input_closes(stop: threading.Event) -> None:
    """Input also closes when the parent dies, so no run outlives its window."""
    # On Windows each DLL that loads looks at standard input, and waits for a read of it to end.
    # So the pipe is moved out of that place before it is read.
    pipe = os.dup(sys.stdin.fileno())
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())

    def wait() -> None:
        while os.read(pipe, 1024):
            pass
        stop.set()

    threading.Thread(target=wait, daemon=True).start()


def _print_events(events: Iterable[Event]) -> None:
    for event in events:
        with suppress(OSError):  # with nobody listening, the run must still save its work
            os.write(sys.stdout.fileno(), event.model_dump_json().encode() + b"\n")
