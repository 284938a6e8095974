"""Other tools' image entries, with a plain file name and a size."""

from collections.abc import Callable
from contextlib import suppress

from pydantic import TypeAdapter

from napari_edgeattnet.coco import schema
from napari_edgeattnet.coco.geometry import Shape
from napari_edgeattnet.coco.remarks import Remark, Remarks
from napari_edgeattnet.coco.schema import KEY, Json
from napari_edgeattnet.errors import InputError, blaming
from napari_edgeattnet.frames import frame_name, gong_time
from napari_edgeattnet.frames.upload_names import path_in_url

Sizes = Callable[[str], Shape | None]  # an image's height and width, by its file_name

GONG_SHAPE = (2048, 2048)
_SIDE: TypeAdapter[int] = TypeAdapter(schema.Side)
_SHAPE: TypeAdapter[Shape] = TypeAdapter(tuple[schema.Side, schema.Side])
_UNSTATED = (None, 0, -1, "", "0")


def completed(
    raw: Json, annotations: list[Json], sizes: Sizes | None, remarks: Remarks
) -> Json | None:
    """The image with all that a record needs, or None if it has no size and nothing to lose."""
    if not isinstance(raw.get("file_name"), str):
        raise InputError("has no file_name")
    image = raw | {"file_name": path_in_url(raw["file_name"])}
    stated = {}
    for side in ("height", "width"):
        with blaming(side):
            if raw.get(side) not in _UNSTATED:
                stated[side] = _SIDE.validate_python(raw[side])
    if len(stated) < 2:
        shape = (sizes and sizes(image["file_name"])) or _mask_size(annotations)
        if not shape and (shape := gong_shape(image["file_name"])):
            remarks.add(Remark.GONG_SIZE, raw.get("id"))
        if not shape and not annotations:  # as Label Studio lists a task that nobody has opened
            remarks.add(Remark.UNOPENED, raw.get("id"))
            return None
        found = {"height": shape[0], "width": shape[1]} if shape else {}
        if not found or stated.items() - found.items():
            raise InputError(f"needs its width and height, which {raw['file_name']} does not give")
        stated = found
    return image | stated | _annotator(raw, annotations)


def gong_shape(file_name: str) -> Shape | None:
    return GONG_SHAPE if gong_time(frame_name(file_name)) else None


def _mask_size(annotations: list[Json]) -> Shape | None:
    for annotation in annotations:
        with suppress(KeyError, TypeError, ValueError):
            return _SHAPE.validate_python(annotation["segmentation"]["size"])
    return None


def _annotator(image: Json, annotations: list[Json]) -> Json:
    """Label Studio can name the annotator, on each annotation."""
    match [annotation.get("annotator") for annotation in annotations]:
        case [str(name), *others] if name and isinstance(image.get("id"), int) and KEY not in image:
            return {KEY: {"annotator": name}} if all(one == name for one in others) else {}
    return {}
