"""The first frame's proposals from a second process, which loads torch while the window opens.

In one process the two would take turns at the interpreter. This module imports neither.
"""

import gc
import os
from concurrent.futures import Future, ProcessPoolExecutor
from multiprocessing import get_context

from napari_edgeattnet.model.children import follow_parent
lazy from napari_edgeattnet.filaments import Filament
lazy from napari_edgeattnet.frames import Frame, Stages
lazy from napari_edgeattnet.model.inference import load_model


class HeadStart:
    """It serves once, and on the CPU, so that the window alone has the GPU."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None
        if (os.process_cpu_count() or 1) > 1:
            self._pool = ProcessPoolExecutor(1, get_context("spawn"))
            self._pool.submit(_warm_up)

    def propose(self, frame: Frame, model: str | None) -> Future[tuple[str, list[Filament]]] | None:
        """The model's name and its proposals; None if the process has gone."""
        try:
            return self._pool.submit(_propose, frame, model) if self._pool else None
        except RuntimeError:  # it was killed, and the window's own model will answer
            return None

    def close(self) -> None:
        pool, self._pool = self._pool, None
        if pool:
            pool.kill_workers()


def _warm_up() -> None:
    follow_parent()
    gc.disable()  # the process is soon killed
    os.environ.setdefault("OMP_NUM_THREADS", str((os.process_cpu_count() or 2) - 1))
    load_model(None, "cpu")


def _propose(frame: Frame, model: str | None) -> tuple[str, list[Filament]]:
    loaded = load_model(model, "cpu")
    return loaded.card.name, loaded.propose(Stages(frame))
