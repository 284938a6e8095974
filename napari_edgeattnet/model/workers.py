"""Who works through a batch of frames: threads, processes that share a GPU, or a Dask cluster."""

import logging
import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing

import cv2
import psutil
lazy import torch

from napari_edgeattnet.errors import InputError, blaming, cause_of
from napari_edgeattnet.model.children import follow_parent
from napari_edgeattnet.prefetch import prefetch
lazy from napari_edgeattnet.model.device import choose_device

_FRAMES_PER_PROCESS = 20  # fewer do not repay its start
_MOST_PROCESSES = 14
_BYTES_PER_PROCESS = 2 << 30  # of main memory, and again of the GPU's


def on_this_machine[Files, Result](
    work: Callable[[Files], Result], files: Sequence[Files], device: str | None
) -> Iterator[Result]:
    """Results in order. Threads finish what processes cannot, as on a GPU that admits only one."""
    done, count = 0, process_count(device, len(files))
    if count > 1:
        pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _start_process)
        try:
            with closing(prefetch(work, files, 3 * count, pool)) as results:
                for result in results:
                    yield result.result()
                    done += 1
        except RuntimeError as error:  # CUDA's errors, and a killed process
            logging.getLogger(__name__).warning("Going on in one process: %s", cause_of(error))
    for result in prefetch(work, files[done:], 2):
        yield result.result()


def process_count(device: str | None, frames: int) -> int:
    """A GPU waits for decoding and describing, of which Python's threads do one at a time."""
    memory = min(choose_device(device).free_memory, psutil.virtual_memory().available)
    cores = cv2.getNumberOfCPUs()  # which heeds a container's quota too
    return min(_MOST_PROCESSES, cores, frames // _FRAMES_PER_PROCESS, memory // _BYTES_PER_PROCESS)


def _start_process() -> None:
    follow_parent()
    torch.set_num_threads(1)
    cv2.setNumThreads(1)


def on_cluster[Files, Result](
    work: Callable[[Files], Result], files: Sequence[Files], scheduler: str
) -> Iterator[Result]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError('--scheduler needs Dask: install with the "cluster" extra') from None
    with blaming(scheduler):
        client = Client(scheduler, timeout=10, set_as_default=False)
    with client:
        try:
            reach = max(64, 3 * sum(client.nthreads().values()))
            for result in prefetch(work, files, reach, client.get_executor(pure=False)):
                yield result.result()
        except (KilledWorker, OSError) as error:
            cause = cause_of(error)[:200]
            raise InputError(f"{scheduler}: {cause}; run it again to go on") from error
