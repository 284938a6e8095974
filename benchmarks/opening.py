"""How opening a folder and importing grow with the number of frames, in CPU time.

The frames are small copies of one real frame, each a file of its own.
"""

import json
import os
import sys
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path

import cv2
from real_data import IMAGES

from napari_edgeattnet.project.sources import open_paths
from napari_edgeattnet.review.queue import Queue

SIDE, COUNTS = 256, (200, 2000)
NAMES = {
    "GONG names": lambda n: f"{datetime(2011, 1, 1) + timedelta(hours=n):%Y%m%d%H%M%S}Bh.jpg",
    "plain names": lambda n: f"img_{n}.jpg",
}
read = set()
sys.addaudithook(
    lambda event, details: (
        event == "open" and str(details[0]).endswith(".jpg") and read.add(details[0])
    )
)


def write_folder(folder: Path, names: list[str]) -> None:
    small = cv2.resize(cv2.imread(str(min(IMAGES.iterdir())), 0), (SIDE, SIDE), interpolation=3)
    content = cv2.imencode(".jpg", small)[1].tobytes()
    folder.mkdir()
    for number, name in enumerate(names):
        (folder / name).write_bytes(content + b"%06d" % number)
    triangle = {"category_id": 1, "segmentation": [[100, 100, 120, 100, 120, 110]]}
    labels = {
        "categories": [{"id": 1, "name": "Left"}],
        "images": [
            {"id": id_, "file_name": name, "height": SIDE, "width": SIDE}
            for id_, name in enumerate(names)
        ],
        "annotations": [triangle | {"id": id_, "image_id": id_} for id_ in range(len(names))],
    }
    (folder / "labels.json").write_text(json.dumps(labels))


def measured(path: Path) -> tuple[float, int]:
    """The CPU time to open something and list its frames, and how many frame files that read."""
    read.clear()
    start = time.process_time()
    Queue(open_paths([path]).project, "bench")
    return time.process_time() - start, len(read)


def steps(names: list[str]) -> dict[str, tuple[float, int]]:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["EDGEATTNET_HOME"], folder = f"{scratch}/home", Path(scratch, "frames")
        write_folder(folder, names)
        return {
            "open": measured(folder),
            "import": measured(folder / "labels.json"),
            "open again": measured(folder),
            "open renamed": measured(folder.rename(folder.with_name("renamed"))),
        }


for kind, name in NAMES.items():
    few, many = (steps(list(map(name, range(count)))) for count in COUNTS)
    for step, (seconds, files) in many.items():
        print(
            f"{kind}, {step}: {seconds:.2f} s for {COUNTS[1]} frames, "
            f"{seconds / few[step][0]:.1f} × that for {COUNTS[0]}; {files} files read"
        )
