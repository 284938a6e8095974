"""Records as PNG masks."""

import io
from pathlib import Path

import numpy as np
from PIL import Image

from napari_edgeattnet.coco.record import Record
from napari_edgeattnet.coco.states import State
from napari_edgeattnet.files import write_atomically
from napari_edgeattnet.frames.finding import MASK_FOLDERS

_PALETTE = [0, 0, 0, 86, 180, 233, 255, 122, 26, 240, 240, 240, *[0] * 3 * 251, 90, 90, 90]
_OUT_OF_SCOPE = 255  # which trainers commonly ignore


def write_masks(record: Record, folder: Path, name: str) -> None:
    """One picture of class numbers and one of filament numbers. The smaller filament is on top."""
    classes, numbers = np.zeros(record.shape, np.uint8), np.zeros(record.shape, np.uint16)
    if record.state is State.UNLABELLED:
        classes[:] = _OUT_OF_SCOPE
    for one in record.labels.filaments:
        if not one.in_scope:
            classes[one.mask.box.slices][one.mask.pixels] = _OUT_OF_SCOPE
    numbered = enumerate(record.labels.in_scope, 1)
    for number, one in sorted(numbered, key=lambda entry: -entry[1].mask.area):
        classes[one.mask.box.slices][one.mask.pixels] = one.chirality
        numbers[one.mask.box.slices][one.mask.pixels] = number
    pictures = Image.fromarray(classes), Image.fromarray(numbers)
    pictures[0].putpalette(_PALETTE)
    for kind, picture in zip(MASK_FOLDERS, pictures, strict=True):
        picture.save(stream := io.BytesIO(), "PNG", compress_level=3)
        write_atomically(folder / kind / f"{name}.png", stream.getvalue())
