"""The recipe of the shipped model: about an hour on one core with bfloat16.

python resources/train_default.py OUT_DIR

It reads the 32 labelled frames that docs/figures.md describes. OUT_DIR/default.safetensors then
takes the place of napari_edgeattnet/model/default.safetensors.
"""

import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "benchmarks"))
from real_data import IMAGES, LABELS, TEST_FRAMES

from napari_edgeattnet.coco import read_records, write_records

folder, records = Path(sys.argv[1]), read_records(LABELS)
training, test, network = (
    folder / name for name in ("train.json", "test.json", "compact-24.safetensors")
)
write_records((one for one in records if one.frame not in TEST_FRAMES), training)
write_records((one for one in records if one.frame in TEST_FRAMES), test)
train = [sys.executable, "-m", "napari_edgeattnet", "train", training, "--images", IMAGES]
subprocess.run([*train, "--steps", "16000", "--validation", "0", "-o", network], check=True)
# The test frames choose nothing here: they only give the scores that the card records.
tracer = ["--from", network, "--tracer", "--steps", "5000", "--held-back", test]
subprocess.run([*train, *tracer, "-o", folder / "default.safetensors"], check=True)
