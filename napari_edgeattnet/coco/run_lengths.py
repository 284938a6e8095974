"""COCO's run-length masks, in the spellings that tools write."""

import re
from functools import lru_cache
from typing import Any

import numpy as np
from pycocotools import mask as coco_mask

from napari_edgeattnet.coco import schema
from napari_edgeattnet.coco.schema import Json
from napari_edgeattnet.errors import InputError

_PRINTED_BYTES = re.compile("b'(.*)'")  # what str() makes of pycocotools' counts
_PACKED = re.compile("([P-o]{0,6}+[0-O])++")


def packed(raw: Json, shape: tuple[int, int]) -> Json:
    """A mask in pycocotools' own form. It must cover the image exactly."""
    runs = schema.RunLengths.model_validate({"size": shape} | raw)
    if runs.size != shape:
        sizes = ["{1} × {0}".format(*size) for size in (runs.size, shape)]
        raise InputError(f"its mask is {sizes[0]} px, but its image is {sizes[1]}")
    counts = runs.counts if isinstance(runs.counts, str) else tuple(runs.counts)
    return {"size": list(shape), "counts": _packed_counts(counts, shape)}


@lru_cache(256)  # an image's masks are checked again when its record is made
def _packed_counts(spelt: str | tuple[int, ...], shape: tuple[int, int]) -> str:
    counts = _counts_in(spelt) if isinstance(spelt, str) else list(spelt)
    # pycocotools would fill what short runs leave out with whatever lies in memory.
    if sum(counts) != shape[0] * shape[1] or min(counts) < 0:
        raise InputError("its run lengths do not add up to the image")
    return coco_mask.frPyObjects({"size": shape, "counts": counts}, *shape)["counts"].decode()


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
    codes = np.frombuffer(text.encode(), np.uint8).astype(np.int64) - 48
    ends = np.flatnonzero(codes < 32) + 1
    starts = np.concatenate([[0], ends[:-1]])
    shifts = 5 * (np.arange(len(codes)) - np.repeat(starts, ends - starts))
    digits = np.where(codes < 32, (codes ^ 16) - 16, codes - 32)
    counts = np.add.reduceat(digits << shifts, starts)
    counts[1::2], counts[2::2] = counts[1::2].cumsum(), counts[2::2].cumsum()
    return counts.tolist()
