"""All that a GPU can tell, in under ten minutes: its tests, its filaments, its speed, a fine-tune.

python benchmarks/check_gpu.py [DEVICE]

With `cpu` it is a rehearsal, on a few frames. If a step fails, the rest still run.
"""

import os
import subprocess
import sys
import tempfile
import time
import traceback
from functools import partial
from pathlib import Path

import numpy as np
from paper_pipeline import paper_pipeline
from real_data import IMAGES, LABELS
from timing import EDGEATTNET, median_seconds, report

import napari_edgeattnet as ea
from napari_edgeattnet.evaluation import scores, tally
from napari_edgeattnet.frames import find_frames
from napari_edgeattnet.model.batch import segment_family
from napari_edgeattnet.model.card import PROPOSER, REFINER
from napari_edgeattnet.model.device import choose_device
from napari_edgeattnet.model.inference import load_model
from napari_edgeattnet.model.workers import on_this_machine

PAPER = "the paper's pipeline on the CPU"
DEVICE = sys.argv[1] if len(sys.argv) > 1 else "auto"
IS_REHEARSAL = DEVICE == "cpu"
FILES = find_frames([IMAGES])[: 4 if IS_REHEARSAL else None]


def proposals(file: Path, device: str = DEVICE) -> list[ea.Filament]:
    return ea.propose(ea.read_frame(file), device=device)


def tests() -> None:
    command = [sys.executable, "-m", "pytest", "-q", "tests/model/test_gpu.py"]
    asked = os.environ | {"EDGEATTNET_TEST_DEVICE": DEVICE}
    subprocess.run(command, cwd=Path(__file__).parents[1], env=asked, check=True, timeout=240)


def filaments() -> None:
    tallies = [
        tally(*([one.mask for one in proposals(file, name)] for name in ("cpu", DEVICE)))
        for file in FILES[::2]
    ]
    found = scores(tallies)
    print(f"Against the CPU's, on {len(tallies)} frames: PQ {found['pq']:.3f}")
    assert found["pq"] > 0.9


def speed() -> None:
    model = load_model(None, DEVICE)
    paper_pipeline(FILES[0]), proposals(FILES[0])
    baseline = median_seconds(paper_pipeline, FILES[:3])
    side = model.card.preprocessing.side
    for name, shape in ((PROPOSER, (1, 1, side, side)), (REFINER, (4, 2, 96, 672))):
        each = median_seconds(partial(model.run, name), [np.zeros(shape, np.float32)] * 5)
        report(f"The {name} alone, on {shape}", each, baseline, PAPER)
    report("One frame at a time", median_seconds(proposals, FILES[::3]), baseline, PAPER)
    batch = [(file.stem, [file]) for file in FILES] * (1 if IS_REHEARSAL else 20)
    work = partial(segment_family, model="default", device=DEVICE, north_up=False)
    started = time.perf_counter()
    times = [time.perf_counter() - started for _ in on_this_machine(work, batch, DEVICE)]
    half = len(times) // 2
    for title, each in (
        (f"{len(times)} frames, with start-up", times[-1] / len(times)),
        ("Their second half", (times[-1] - times[-1 - half]) / half),
    ):
        report(f"{title}: {1 / each:.1f} a second", each, baseline, PAPER)
    assert model.device.is_gpu != IS_REHEARSAL, f"it went on with the {model.device}"


def fine_tuning() -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [*EDGEATTNET, "train", LABELS, "--images", IMAGES, "--from", "default"]
        command += ["-o", Path(folder, "tuned.safetensors"), "--minutes", "0.3"]
        subprocess.run([*command, "--device", DEVICE], check=True, timeout=120)


def main() -> None:
    print(device := choose_device(DEVICE))
    if not (device.is_gpu or IS_REHEARSAL):
        sys.exit("This needs a GPU. To rehearse it, name the device cpu.")
    failed = []
    for step in (tests, filaments, speed, fine_tuning):
        print(f"\n{step.__name__}", flush=True)
        try:
            step()
        except Exception:
            traceback.print_exc()
            failed.append(step.__name__)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
