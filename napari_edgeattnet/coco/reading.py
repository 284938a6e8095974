"""Reading a MAGFiLO or COCO file."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from napari_edgeattnet.coco import schema
from napari_edgeattnet.coco.boxes import unoutlined
from napari_edgeattnet.coco.categories import NAMES
from napari_edgeattnet.coco.dialects import Dialect, id_text
from napari_edgeattnet.coco.geometry import OffImageError
from napari_edgeattnet.coco.images import Sizes, completed, gong_shape
from napari_edgeattnet.coco.record import Record, person_key, record_of
from napari_edgeattnet.coco.remarks import Remark, Remarks
from napari_edgeattnet.coco.schema import FORMAT, KEY, Json
from napari_edgeattnet.errors import InputError, blaming
from napari_edgeattnet.frames import gong_time
from napari_edgeattnet.frames.upload_names import ROBOFLOW_TAG

LARGEST_FILE = 2**30
_OUR_NAMES = {str(id_): name for id_, name in NAMES.items()}


@dataclass(frozen=True)
class LabelFile:
    records: list[Record]
    remarks: list[str]  # what was left out or assumed, as sentences for the user
    category_names: Mapping[str, str]  # by the file's own ids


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
    with blaming(path, RecursionError):
        return label_file_of(load_json(Path(path)), categories or {}, sizes, Remarks())


def load_json(path: Path) -> Any:
    if path.stat().st_size > LARGEST_FILE:
        raise InputError("is over the limit of 1 GiB; split it")
    with blaming("not valid JSON"):
        return json.loads(path.read_bytes())


def label_file_of(
    raw: Any, categories: Mapping[str, str], sizes: Sizes | None, remarks: Remarks
) -> LabelFile:
    """Like `read_label_file`, from the file's JSON."""
    _check_kind(raw)
    check_format(raw.get(KEY))
    with blaming("not a COCO file"):
        document = schema.Document.model_validate(raw)
    names = _category_names(document, categories)
    origin = {key: raw[key] for key in ("info", "licenses") if raw.get(key)}
    records = []
    for entry, annotations in _grouped(document, remarks):
        with blaming(f"image {entry.get('id', 'without an id')}"):
            image = completed(entry, annotations, sizes, remarks)
        if image:
            shape, is_v7 = (image["height"], image["width"]), "darwin_url" in image
            dialect = Dialect(shape, names, is_v7, remarks)
            translated = _translated(image, annotations, dialect, sizes)
            records.append(record_of(*_scoped(image, translated, dialect), _OUR_NAMES, origin))
    return LabelFile(_told_apart(records, is_ours=KEY in raw), remarks.sentences(), names)


def _check_kind(raw: Any) -> None:
    match raw:
        case [{"image_id": _}, *_]:
            raise InputError(
                "is a list of detections, which lists no images; "
                "give it to `edgeattnet evaluate`, after the labels that it was made for"
            )
        case [{"data": _, "annotations": _}, *_]:
            raise InputError("is not a COCO file, but Label Studio's own JSON; export as COCO")
        case {"item": _, "annotations": _}:
            raise InputError("is not a COCO file, but V7's own JSON; export as COCO")
    if not isinstance(raw, dict):
        raise InputError("is not a COCO file: it has no images, annotations and categories")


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


def _grouped(document: schema.Document, remarks: Remarks) -> list[tuple[Json, list[Json]]]:
    """Each image with its annotations. Those without an id are numbered by their place."""
    groups: dict[str, tuple[Json, list[Json]]] = {}
    for image in document.images:
        if groups.setdefault(id_text(image.get("id")), (image, []))[0] != image:
            raise InputError(f"image {image.get('id')}: its id is used twice")
    first_by_id: dict[tuple[str, str], Json] = {}
    uses: Counter[tuple[str, str]] = Counter()
    for number, annotation in enumerate(document.annotations, 1):
        id_ = number if annotation.get("id") is None else annotation["id"]
        image_id = id_text(annotation.get("image_id"))
        if image_id not in groups:
            raise InputError(f"annotation {id_}: image {image_id} is not listed")
        key = image_id, id_text(id_)
        first = first_by_id.setdefault(key, annotation)
        if first is not annotation and first == annotation:
            remarks.add(Remark.REPEATED, id_)
            continue
        uses[key] += 1  # a second use gets the same new id at each import
        groups[image_id][1].append(
            annotation | {"id": f"{id_}#{uses[key]}" if uses[key] > 1 else id_}
        )
    return list(groups.values())


def _translated(
    image: Json, annotations: list[Json], dialect: Dialect, sizes: Sizes | None
) -> list[Json]:
    translated = []
    for annotation in annotations:
        with blaming(f"annotation {annotation['id']}"):
            try:
                translated.append(dialect.translated(annotation))
            except OffImageError as error:
                shape = (sizes and sizes(image["file_name"])) or gong_shape(image["file_name"])
                if not shape or shape == dialect.shape:
                    raise
                raise InputError(
                    f"{error}, and the frame is {shape[1]} × {shape[0]}. If it was drawn at that "
                    f"size, correct the width and height of image {image.get('id')}; "
                    "`edgeattnet import --rescale` is for labels drawn on a resized copy"
                ) from error
    return [annotation for annotation in translated if annotation]


def _scoped(image: Json, annotations: list[Json], dialect: Dialect) -> tuple[Json, list[Json]]:
    """What is marked with `ignore`, or only boxed, is neither a filament to find nor background."""
    kept, ignored, notes = [], [], image.get(KEY, {})
    if not isinstance(notes, dict) or "out_of_scope" in notes:
        return image, annotations
    for annotation in annotations:
        if annotation.get("ignore") in (1, "1") and KEY not in annotation:
            dialect.remarks.add(Remark.IGNORED, annotation["id"])
            ignored.append(annotation | {"ignore": 0})
        else:
            kept.append(annotation)
    for annotation in unoutlined(dialect.boxes, kept, dialect.shape):
        dialect.remarks.add(Remark.BOX_IGNORED, annotation["id"])
        ignored.append(annotation)
    return (image | {KEY: notes | {"out_of_scope": ignored}} if ignored else image), kept


def _told_apart(records: list[Record], is_ours: bool) -> list[Record]:
    """Number the annotators of a frame whose ids do not name them."""
    seen: dict[str, list[Record]] = {}
    for index, record in enumerate(records):
        earlier = seen.setdefault(record.frame, [])
        # In a project, one frame's records may have come under different file names.
        if earlier and not (is_ours and record.is_of_same_picture(earlier[0])):
            _check_one_picture(record, earlier[0])
        if any(person_key(other.author) == person_key(record.author) for other in earlier):
            records[index] = replace(record, annotator=f"{record.annotator}{len(earlier) + 1}")
        earlier.append(records[index])
    return records


def _check_one_picture(record: Record, namesake: Record) -> None:
    file_name, twin = record.image["file_name"], namesake.image["file_name"]
    if twin != file_name and ROBOFLOW_TAG.search(file_name):  # copies may be turned or mirrored
        raise InputError(f"{file_name}: is one of several copies; export without augmentation")
    if gong_time(record.frame):
        return
    if twin != file_name:
        raise InputError(f"{file_name}: has the same name as {twin}")
    if record.image.get("darwin_url") != namesake.image.get("darwin_url"):  # V7 names no folders
        raise InputError(f"{file_name}: is the name of several images")
