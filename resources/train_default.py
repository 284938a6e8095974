"""The recipe of the shipped model: two runs, each about an hour on one core with bfloat16.

python resources/train_default.py OUT_DIR

It reads the 32 labelled frames that docs/figures.md describes, and writes two models:
scored.safetensors never sees the test frames, and is the one that the benchmarks score;
default.safetensors learns from all, and takes the place of the one in napari_edgeattnet/model.
"""

import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "benchmarks"))
from real_data import IMAGES, LABELS, TEST_FRAMES

from napari_edgeattnet.coco import read_records, write_records


def train(labels: Path, network: Path, whole: Path) -> None:
    command = [sys.executable, "-m", "napari_edgeattnet", "train", labels, "--images", IMAGES]
    subprocess.run([*command, "--steps", "16000", "--validation", "0", "-o", network], check=True)
    helpers = ["--from", network, "--tracer", "--steps", "6000"]
    subprocess.run([*command, *helpers, "-o", whole], check=True)


folder = Path(sys.argv[1])
training = folder / "train.json"
write_records((one for one in read_records(LABELS) if one.frame not in TEST_FRAMES), training)
train(training, folder / "compact-24.safetensors", folder / "scored.safetensors")
train(LABELS, folder / "compact-32.safetensors", folder / "default.safetensors")
