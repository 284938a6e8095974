"""The real GONG frames that figures are measured on. They are not in the repository."""

import os
import sys
from pathlib import Path

from napari_edgeattnet.coco import Record
from napari_edgeattnet.frames import Frame, read_frame

DATA = Path(os.environ.get("EDGEATTNET_DATA", Path(__file__).parents[2] / "shared" / "data"))
IMAGES = DATA / "labelled" / "images"
LABELS = DATA / "labelled" / "labels.json"

if not DATA.is_dir():
    sys.exit("This needs real GONG frames: set EDGEATTNET_DATA (see docs/figures.md).")


def file_of(record: Record) -> Path:
    return IMAGES / record.image["file_name"]


def frame_of(record: Record) -> Frame:
    return read_frame(file_of(record))


def frame_named(name: str) -> Frame:
    """A labelled or a boxed frame."""
    (file,) = (*IMAGES.glob(f"{name}.*"), *(DATA / "unlabelled").glob(f"{name}.*"))
    return read_frame(file)
