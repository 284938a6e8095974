"""COCO's results format: a list of detections, which leaves the images to the truth file."""

from collections import defaultdict
from pathlib import Path, PureWindowsPath

from pydantic import TypeAdapter

from napari_edgeattnet.coco.categories import stated_category
from napari_edgeattnet.coco.dialects import id_text
from napari_edgeattnet.coco.reading import LabelFile, label_file_of, load_json
from napari_edgeattnet.coco.record import Record
from napari_edgeattnet.coco.remarks import Remark, Remarks
from napari_edgeattnet.coco.schema import KEY, Json
from napari_edgeattnet.errors import InputError, blaming
from napari_edgeattnet.frames import frame_name

_DETECTIONS = TypeAdapter(list[Json])


def read_predictions(path: Path, truth: LabelFile) -> LabelFile:
    """A label file, or a list of detections in the images of `truth`. It must hold outlines."""
    shapes = {record.frame: record.shape for record in truth.records}
    with blaming(path, RecursionError):
        raw, remarks = load_json(path), Remarks(Remark.MODEL_MADE)
        if isinstance(raw, list):
            with blaming("not a list of detections"):
                detections = _DETECTIONS.validate_python(raw)
            raw = _document(detections, truth, remarks)
        found = label_file_of(raw, {}, lambda name: shapes.get(frame_name(name)), remarks)
        has_outlines = any(record.labels.filaments for record in found.records)
        if not has_outlines and any(one.get("bbox") for one in raw["annotations"]):
            raise InputError("has boxes but no masks, and the scores compare masks")
    return found


def _document(detections: list[Json], truth: LabelFile, remarks: Remarks) -> Json:
    """The detections as a whole COCO file."""
    detections = [{"id": number} | one for number, one in enumerate(detections, 1)]
    names = truth.category_names
    used = {id_text(one.get("category_id")) for one in detections}
    # Ultralytics numbers the classes itself, so that even a known id may be another class.
    for id_ in sorted(id_ for id_ in used if not _is_known(id_, truth)):
        remarks.add(Remark.CLASSES, id_)
        names = dict.fromkeys(used, "filament")
    own: dict[int, list[Json]] = defaultdict(list)
    of_frame: dict[str, list[Json]] = {}
    for record, detection in zip(_records_of(detections, truth.records), detections, strict=True):
        own[id(record)].append(detection)
        of_frame.setdefault(record.frame, own[id(record)])
    # A frame that several people labelled needs its detections only once.
    records = [one for one in truth.records if one.frame in of_frame or not detections]
    return {
        KEY: {},  # the truth has settled which images are one frame
        "categories": [{"id": id_, "name": name} for id_, name in names.items()],
        "images": [
            one.image
            | {KEY: {"annotator": one.annotator, "resolves": one.resolves, "frame": one.frame}}
            for one in records
        ],
        "annotations": [
            detection | {"image_id": record.image["id"]}
            for record in records
            for detection in own[id(record)] or of_frame.get(record.frame, [])
        ],
    }


def _is_known(category_id: str, truth: LabelFile) -> bool:
    """Roboflow's category 0 is only the name of the project."""
    if category_id == "0":
        try:
            stated_category(truth.category_names.get("0", ""))
        except InputError:
            return False
    return category_id in truth.category_names


def _records_of(detections: list[Json], truth: list[Record]) -> list[Record]:
    """Each detection's image: all by id, or all by name as Ultralytics gives them."""
    by_id = {id_text(record.image["id"]): record for record in truth}
    by_name = {
        _without_zeros(name): record
        for record in reversed(truth)
        for name in (record.frame, PureWindowsPath(record.image["file_name"]).stem)
    }
    ids = [id_text(one.get("image_id")) for one in detections]
    names = [
        _without_zeros(frame_name(str(one.get("file_name", id_))))
        for one, id_ in zip(detections, ids, strict=True)
    ]
    ways = [(ids, by_id), (names, by_name)]
    if all("file_name" in one for one in detections):
        ways.reverse()
    for keys, records in ways:
        if records.keys() >= set(keys):
            return [records[key] for key in keys]
    keys, records = max(ways, key=lambda way: len(way[1].keys() & way[0]))
    lost = next(one for one, key in zip(detections, keys, strict=True) if key not in records)
    raise InputError(f"detection {lost['id']}: image {lost.get('image_id')} is not in the truth")


def _without_zeros(name: str) -> str:
    """Ultralytics calls 0007.jpg image 7."""
    return name.lstrip("0") if name.isdecimal() else name
