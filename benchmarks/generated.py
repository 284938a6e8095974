"""Label files and folders of any size, made by repeating the real frames under other dates."""

import json
import uuid
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
from real_data import IMAGES, LABELS

from napari_edgeattnet.filaments import curves

RECORDS, FRAMES, FILAMENTS = 1593, 958, 10244  # as in MAGFiLO v1.0


def frames(folder: Path, count: int) -> list[Path]:
    folder.mkdir(parents=True)
    sources = sorted(IMAGES.iterdir())
    made = [
        folder / f"{datetime(2011, 1, 1) + timedelta(hours=50 * number):%Y%m%d%H%M%S}Bh.jpeg"
        for number in range(count)
    ]
    for number, path in enumerate(made):
        path.symlink_to(sources[number % len(sources)].resolve())
    return made


def magfilo_sized(folder: Path, times: int = 1) -> Path:
    """About 60 MB for each of `times`. The frames lie beside it, in images/."""
    real, files = json.loads(LABELS.read_text()), frames(folder / "images", FRAMES * times)
    sources = sorted(real["images"], key=lambda image: image["file_name"])
    drawn = {image["id"]: [] for image in sources}
    for one in real["annotations"]:
        ring = curves.resampled(np.reshape(one["segmentation"][0], (-1, 2)), 1.95).round(4)
        drawn[one["image_id"]].append(one | {"segmentation": [ring.ravel().tolist()]})
    images, annotations = [], []
    for number in range(RECORDS * times):
        file = files[number % len(files)]
        source = sources[number % len(files) % len(sources)]
        images.append(
            source | {"id": f"{number // len(files):06}-{file.stem}", "file_name": file.name}
        )
        own = drawn[source["id"]]
        for place in range(FILAMENTS * (number + 1) // RECORDS - len(annotations)):
            unique = str(uuid.UUID(int=len(annotations) + 1))
            annotations.append(
                own[(number + place) % len(own)] | {"id": unique, "image_id": images[-1]["id"]}
            )
    with (folder / "labels.json").open("w") as stream:
        json.dump(real | {"images": images, "annotations": annotations}, stream)
    return folder / "labels.json"
