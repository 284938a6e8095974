"""Memory over many frames: segmenting, training, and the window (which needs a display)."""

import sys
import tempfile
import time
from pathlib import Path

import psutil
from generated import frames, magfilo_sized
from timing import EDGEATTNET, run


def segmenting(folder: Path) -> None:
    for count in (100, 1000):
        frames(folder / str(count), count)
        taken, memory = run(
            *EDGEATTNET, "segment", folder / str(count), "-o", folder / f"{count}.json"
        )
        print(f"segment, {count} frames: {memory:.0f} MB, {count / taken:.1f} frames a second")


def training(folder: Path) -> None:
    from napari_edgeattnet.model.card import UNTRAINED
    from napari_edgeattnet.model.device import choose_device
    from napari_edgeattnet.model.network import build_network
    from napari_edgeattnet.training.examples import finished_examples
    from napari_edgeattnet.training.fit import Fit
    from napari_edgeattnet.training.recipe import FROM_SCRATCH
    from napari_edgeattnet.training.scenes import FrameBatches

    labels, card, device = magfilo_sized(folder), UNTRAINED["compact"], choose_device()
    memory = run(
        *EDGEATTNET,
        "train",
        labels,
        "--images",
        folder,
        "-o",
        folder / "m.safetensors",
        "--minutes",
        1,
        "--validation",
        0,
    )[1]
    batches = FrameBatches(
        finished_examples(labels, [folder])[0], card.preprocessing, FROM_SCRATCH, device
    )
    loading = []

    def timed(count: int, side: int | None) -> object:
        started = time.monotonic()
        batch = batches(count, side)
        loading.append(time.monotonic() - started)
        return batch

    fit = Fit(build_network(card.architecture), timed, FROM_SCRATCH.but(steps=300), device)
    while fit.progress < 1:
        fit.step()
    batches.close()
    print(
        f"train, 1,593 records: {memory:.0f} MB; "
        f"the network takes {1 - sum(loading) / fit.seconds:.0%} of a step"
    )


def window(folder: Path) -> None:
    from qtpy.QtTest import QTest

    from napari_edgeattnet.cli import collect_garbage_less_often
    from napari_edgeattnet.editing import commands
    from napari_edgeattnet.project import Project
    from napari_edgeattnet.project.sources import open_paths
    from napari_edgeattnet.ui.host import Host
    from napari_edgeattnet.ui.window import open_window

    collect_garbage_less_often()  # as `edgeattnet review` does
    frames(folder / "images", 501)
    viewer = open_window(open_paths([folder / "images"], Project(folder / "project")), "b", None)
    state, used = Host.of(viewer).state, []
    for _ in range(500):
        state.settle()
        commands.toggle_done(state.editor, despite_faults=True)
        state.session.step(1)
        QTest.qWait(1)
        used.append(psutil.Process().memory_info().rss / 1e6)
    print(
        "The window, peak MB in each 100 frames:",
        *(f"{max(used[start : start + 100]):.0f}" for start in range(0, 500, 100)),
    )
    viewer.close()


if __name__ == "__main__":
    for part in (segmenting, training, window):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            with tempfile.TemporaryDirectory() as name:
                part(Path(name))
