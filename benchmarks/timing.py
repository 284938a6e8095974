"""Times beside their baselines, and peak memory."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

import psutil

EDGEATTNET = [sys.executable, "-m", "napari_edgeattnet"]


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def median_seconds(work: Callable[..., object], inputs: Iterable[object]) -> float:
    return statistics.median(seconds(lambda one=one: work(one)) for one in inputs)


def run(*command: object) -> tuple[float, float]:
    """A command's seconds, and its peak memory in MB."""
    started, peak = time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with psutil.Popen(list(map(str, command)), **quiet) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
    if process.returncode:
        sys.exit(f"{command} failed")
    return time.perf_counter() - started, peak / 1e6


def report(what: str, ours: float, baseline: float, against: str) -> None:
    print(
        f"{what:<56}{1000 * ours:9.0f} ms {ours / baseline:7.2f} × "
        f"{against} ({1000 * baseline:.0f} ms)",
        flush=True,
    )
