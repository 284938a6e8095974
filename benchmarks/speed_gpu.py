"""From file to described filaments on a GPU: one frame, and a batch of 640."""

import shutil
import sys
import tempfile
import time
from pathlib import Path

from paper_pipeline import paper_pipeline
from real_data import IMAGES
from timing import median_seconds, report

import napari_edgeattnet as ea
from napari_edgeattnet.frames import find_frames
from napari_edgeattnet.model.batch import segment
from napari_edgeattnet.model.device import choose_device

PAPER = "the paper's pipeline on the CPU"
COPIES = 20


def proposals(file: Path) -> list[ea.Filament]:
    return ea.propose(ea.read_frame(file))


def main() -> None:
    device, files = choose_device(), find_frames([IMAGES])
    print(device)
    if device.torch_device.type == "cpu":
        sys.exit()
    paper_pipeline(files[0]), proposals(files[0])
    baseline = median_seconds(paper_pipeline, files[:3])
    report("One frame at a time", median_seconds(proposals, files[::3]), baseline, PAPER)
    with tempfile.TemporaryDirectory() as folder:
        for number in range(COPIES):
            shutil.copytree(IMAGES, Path(folder, str(number)))
        batch, started = sorted(Path(folder).glob("*/*")), time.perf_counter()
        times = [time.perf_counter() - started for _ in segment(batch, "default", None)]
    half = len(times) // 2
    for title, each in (
        (f"{len(times)} frames, with start-up", times[-1] / len(times)),
        ("Their second half", (times[-1] - times[-1 - half]) / half),
    ):
        report(f"{title}: {1 / each:.1f} a second", each, baseline, PAPER)


if __name__ == "__main__":
    main()
