"""Whether fine-tuning learns another style of labels, and is advised against on wrong ones.

It starts from the first fold's model. Seven frames of that fold are trained on, and the other four
score the result.
"""

import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

from folds import FOLD_OF, RECORDS, model_without
from real_data import IMAGES
from timing import EDGEATTNET

from napari_edgeattnet.coco import Record, write_records


def widened(record: Record) -> Record:
    filaments = tuple(one.reshaped(one.mask.grown(5)) for one in record.labels.filaments)
    return replace(record, labels=replace(record.labels, filaments=filaments))


def tune(title: str, training: list[Record], held_back: list[Record], minutes: float) -> None:
    print(title, flush=True)
    with tempfile.TemporaryDirectory() as name:
        paths = [Path(name, file) for file in ("train.json", "held.json", "new.safetensors")]
        write_records(training, paths[0])
        write_records(held_back, paths[1])
        command = ["train", paths[0], "--held-back", paths[1], "-o", paths[2], "--images", IMAGES]
        command += ["--from", model_without(held_back[0].frame), "--minutes", str(minutes)]
        command += ["--device", "cpu"]
        told = subprocess.run([*EDGEATTNET, *command], capture_output=True, text=True, check=True)
        print(*told.stderr.splitlines()[-4:-1], sep="\n", flush=True)


frames = [RECORDS[name] for name in sorted(RECORDS) if FOLD_OF[name] == 0]
held, rest = frames[:4], frames[4:]  # no date, nor a neighbouring one, is on both sides
tune("Outlines 5 px wider", list(map(widened, rest)), list(map(widened, held)), 5)
shuffled = [
    replace(one, labels=other.labels) for one, other in zip(rest, rest[2:] + rest[:2], strict=True)
]
tune("Labels shuffled between frames", shuffled, held, 2)
