"""COCO's run-length masks, in the spellings that tools write."""

import re
from typing import Any

from pycocotools import mask as coco_mask

from napari_edgeattnet.coco import schema
from napari_edgeattnet.coco.schema import Json
from napari_edgeattnet.errors import InputError

_PRINTED_BYTES = re.compile("b'(.*)'")  # what str() makes of pycocotools' counts
_PACKED = re.compile("[0-o]*[0-O]")


def packed(raw: Json, shape: tuple[int, int]) -> Json:
    """A mask in pycocotools' own form. It must cover the image exactly."""
    runs = schema.RunLengths.model_validate({"size": shape} | raw)
    if runs.size != shape:
        sizes = ["{1} × {0}".format(*size) for size in (runs.size, shape)]
        raise InputError(f"its mask is {sizes[0]} px, but its image is {sizes[1]}")
    counts = runs.counts if isinstance(runs.counts, list) else _counts_in(runs.counts)
    # pycocotools would fill what short runs leave out with whatever lies in memory.
    if sum(counts) != shape[0] * shape[1] or min(counts) < 0:
        raise InputError("its run lengths do not add up to the image")
    return as_json(coco_mask.frPyObjects({"size": shape, "counts": counts}, *shape))


def as_json(mask: Any) -> Json:
    """pycocotools gives its counts as bytes."""
    return {"size": list(mask["size"]), "counts": mask["counts"].decode()}


def _counts_in(text: str) -> list[int]:
    if printed := _PRINTED_BYTES.fullmatch(text):
        text = printed[1].replace("\\\\", "\\")
    if re.fullmatch(r"\[?\d+([, ]+\d+)+\]?", text):
        return list(map(int, re.findall(r"\d+", text)))
    if not _PACKED.fullmatch(text):
        raise InputError("its run lengths are damaged")
    # Five bits to a character, the lowest first; the sixth says that more follow. A number is
    # signed, and from the fourth on it is the difference from the last run of its kind.
    counts: list[int] = []
    value = shift = 0
    for code in text.encode():
        value |= ((code - 48) & 31) << shift
        shift += 5
        if code < 48 + 32:
            value -= (value >> (shift - 1)) << shift
            counts.append(value + (counts[-2] if len(counts) > 2 else 0))
            value = shift = 0
    return counts
