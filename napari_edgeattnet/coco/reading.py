"""Reading a MAGFiLO or COCO file."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from napari_edgeattnet.coco import schema
from napari_edgeattnet.coco.categories import SKIP
from napari_edgeattnet.coco.record import Record, record_of
from napari_edgeattnet.coco.schema import FORMAT, KEY, Json
from napari_edgeattnet.errors import InputError, blaming
from napari_edgeattnet.frames import gong_time
from napari_edgeattnet.frames.upload_names import ROBOFLOW_TAG

LARGEST_FILE = 2**30


Sizes = Callable[[str], tuple[int, int] | None]  # an image's height and width, by its file_name


@dataclass(frozen=True)
class LabelFile:
    records: list[Record]
    remarks: list[str]  # what was left out or assumed, as sentences for the user


def read_records(
    path: Path | str, categories: Mapping[str, str] | None = None, sizes: Sizes | None = None
) -> list[Record]:
    """The records of `read_label_file`."""
    return read_label_file(path, categories, sizes).records


def read_label_file(
    path: Path | str, categories: Mapping[str, str] | None = None, sizes: Sizes | None = None
) -> LabelFile:
    """Every image record of a file. Raises InputError, naming the file and the broken entry.

    `categories` says what some of the file's category names stand for: a class, or "skip".
    `sizes` is asked about the images that state no size.
    """
    path = Path(path)
    with blaming(path, RecursionError):
        if path.stat().st_size > LARGEST_FILE:
            raise InputError("is over the limit of 1 GiB; split it")
        with blaming("not valid JSON"):
            raw = json.loads(path.read_bytes())
        if not isinstance(raw, dict):
            raise InputError("is not a COCO file: it has no images, annotations and categories")
        check_format(raw.get(KEY))
        with blaming("not a COCO file"):
            document = schema.Document.model_validate(raw)
        names = _category_names(document, categories or {})
        origin = {key: raw[key] for key in ("info", "licenses") if raw.get(key)}
        records = [
            record_of(_sized(image, sizes), _kept(annotations, names), names, origin)
            for image, annotations in _grouped(document)
            # Label Studio lists the images that nobody has opened, without their sizes.
            if annotations or image.get("width", 0) is not None
        ]
        return LabelFile(_told_apart(records), [])


def _sized(image: Json, sizes: Sizes | None) -> Json:
    name = image.get("file_name")
    if (image.get("height") and image.get("width")) or not isinstance(name, str):
        return image
    shape = (sizes and sizes(name)) or (gong_time(name) and (2048, 2048))
    return image | {"height": shape[0], "width": shape[1]} if shape else image


def check_format(notes: object) -> None:
    version = notes.get("format") if isinstance(notes, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise InputError(
            f"has format {version}, from a newer napari-edgeattnet; upgrade to open it"
        )


def _category_names(document: schema.Document, meanings: Mapping[str, str]) -> dict[str, str]:
    names: dict[str, str] = {}
    for category in document.categories:
        if names.setdefault(str(category.id), str(category.name)) != str(category.name):
            raise InputError(f"category {category.id}: its id is used twice")
    if unknown := meanings.keys() - names.values():
        raise InputError(f"has no category {min(unknown)!r}")
    return {id_: meanings.get(name, name) for id_, name in names.items()}


def _kept(annotations: list[Json], names: Mapping[str, str]) -> list[Json]:
    return [one for one in annotations if names.get(str(one.get("category_id"))) != SKIP]


def _grouped(document: schema.Document) -> list[tuple[Json, list[Json]]]:
    groups: dict[str, tuple[Json, list[Json]]] = {}
    for image in document.images:
        if groups.setdefault(str(image.get("id")), (image, []))[0] is not image:
            raise InputError(f"image {image.get('id')}: its id is used twice")
    for annotation in document.annotations:
        image_id = str(annotation.get("image_id"))
        if image_id not in groups:
            raise InputError(f"annotation {annotation.get('id')}: image {image_id} is not listed")
        groups[image_id][1].append(annotation)
    return list(groups.values())


def _told_apart(records: list[Record]) -> list[Record]:
    """Number the annotators of a frame whose ids do not name them."""
    seen: dict[str, list[Record]] = {}
    for index, record in enumerate(records):
        earlier = seen.setdefault(record.frame, [])
        file_name = record.image["file_name"]
        if earlier and (twin := earlier[0].image["file_name"]) != file_name:
            if ROBOFLOW_TAG.search(file_name):  # the copies may be turned or mirrored
                raise InputError(
                    f"{file_name}: is one of several copies; export without augmentation"
                )
            if not gong_time(record.frame):
                raise InputError(f"{file_name}: has the same name as {twin}")
        if any(other.annotator == record.annotator for other in earlier):
            records[index] = replace(record, annotator=f"{record.annotator}{len(earlier) + 1}")
        earlier.append(records[index])
    return records
