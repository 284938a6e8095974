import json
from dataclasses import replace

import numpy as np
import pytest
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO

from napari_edgeattnet import Chirality, InputError
from napari_edgeattnet.coco import Record, State, read_records, write_records
from napari_edgeattnet.filaments import Labels, Mask, edits
from napari_edgeattnet.frames import Stages

SQUARE = [[10.5, 10, 30, 10, 30, 30.25, 10.5, 30.25]]


def document(annotation=(), image=(), **top):
    return {
        "categories": [{"id": 1, "name": "Left"}, {"id": 2, "name": "Right"}],
        "images": [
            {"id": "ann-sun", "file_name": "sun.png", "height": 64, "width": 80, **dict(image)}
        ],
        "annotations": [
            {
                "id": "one",
                "image_id": "ann-sun",
                "category_id": 2,
                "segmentation": SQUARE,
                **dict(annotation),
            }
        ],
    } | top


@pytest.fixture
def read(tmp_path):
    def read(content, encoding="utf-8"):
        (tmp_path / "in.json").write_text(json.dumps(content), encoding=encoding)
        return read_records(tmp_path / "in.json")

    return read


def test_an_export_reads_like_magfilo(labels_file, suns):
    coco = COCO(labels_file)
    image = coco.dataset["images"][0]
    assert image.keys() - {"edgeattnet"} == {
        "license",
        "file_name",
        "url",
        "height",
        "width",
        "date_captured",
        "id",
    }
    assert (image["id"], image["date_captured"]) == (
        "truth-20200101120000Bh",
        "2020-01-01 12:00:00",
    )
    assert [one["name"] for one in coco.loadCats([1, 2, 3])] == ["Left", "Right", "Unidentifiable"]
    for annotation, known in zip(coco.imgToAnns[image["id"]], suns[0].filaments, strict=True):
        assert Mask.of(coco.annToMask(annotation)) == known.mask
        assert (annotation["area"], annotation["category_id"]) == (known.mask.area, known.chirality)
        assert np.ndim(annotation["spine"]) == 1
        assert len(annotation["edgeattnet"]["barbs"]) == len(known.barbs)


def test_everything_comes_back_on_import(sun, frame, tmp_path):
    first, second, third = (edits.draw(known.mask, frame.shape) for known in sun.filaments[:3])
    first = edits.remove_barb(first, first.barbs[0])
    first = edits.doubt_barb(first, first.barbs[0])
    first = edits.add_barb(first, first.spine[3], first.spine[3] + 25, Stages(frame).contrast)
    second = edits.drag_spine(edits.set_class(second, 2), second.spine[5], second.spine[5] + 3)
    labels = edits.accept_outlines(Labels((first, second, edits.set_scope(third, False))))
    write_records(
        [Record.of_frame(frame, "sun.png", "Zoë - B", labels, State.DONE)], tmp_path / "out.json"
    )
    assert len(json.loads((tmp_path / "out.json").read_text())["annotations"]) == 2
    [record] = read_records(tmp_path / "out.json")
    for old, new in zip(labels.filaments, record.labels.filaments, strict=True):
        for name in ("id", "mask", "barbs", "chirality", "class_by", "spine_by", "in_scope"):
            assert getattr(old, name) == getattr(new, name)
        assert np.array_equal(old.spine, new.spine)


def test_the_magfilo_excerpt_keeps_every_published_value(data, tmp_path):
    from napari_edgeattnet.frames import find_frames
    from napari_edgeattnet.project import Project, export_project, import_records

    project, source = Project(tmp_path / "project"), data / "magfilo_excerpt.json"
    import_records(project, read_records(source), find_frames([data / "unlabelled"]))
    export_project(project, tmp_path / "out.json")
    published, exported = (json.loads(path.read_text()) for path in (source, tmp_path / "out.json"))
    for content in (published, exported):
        for key in ("images", "annotations"):
            content[key].sort(key=lambda entry: entry["id"])
    assert {key: exported[key] for key in published} == published


def test_an_edit_changes_only_what_it_touches(read, tmp_path):
    published = {"area": 1.5, "bbox": [0, 0, 99, 99], "spine": [1, 2, 1, 2, 70, 9], "note": "kept"}
    [record] = read(document(published))
    reclassed = Labels((edits.set_class(record.labels.filaments[0], 1),))
    write_records([replace(record, labels=reclassed)], tmp_path / "out.json")
    [annotation] = json.loads((tmp_path / "out.json").read_text())["annotations"]
    assert annotation.items() >= (published | {"segmentation": SQUARE, "category_id": 1}).items()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_from_windows_editors(read, encoding):
    assert read(document(), encoding)[0].annotator == "ann"


def test_classes_go_by_name_not_number(read):
    names = {"sinistral": 1, "Dextral filament": 2, "filament": 3, "Ambiguous": 3}
    for name, expected in names.items():
        [record] = read(document(categories=[{"id": 2, "name": name}]))
        assert record.labels.filaments[0].chirality is Chirality(expected)


def test_run_lengths_several_polygons_and_degenerate_ones_load(read):
    pixels = np.zeros((64, 80), np.uint8, order="F")
    pixels[3:9, 5:7] = 1
    packed = coco_mask.encode(pixels)
    areas = [
        (packed | {"counts": packed["counts"].decode()}, 12),
        ({"size": [64, 80], "counts": [10, 5, 64 * 80 - 15]}, 5),
        ([[0, 0, 4, 0, 4, 4, 0, 4], [9, 9, 11, 9, 11, 11, 9, 11], [5, 5, 6, 6]], 20),
        ([[5.5, 5.5, 9.5, 5.5]], 5),
    ]
    for segmentation, area in areas:
        [record] = read(document({"segmentation": segmentation}))
        assert record.labels.filaments[0].mask.area == area


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([1, 2], "not a COCO file"),
        ({"images": []}, "not a COCO file: annotations"),
        (document({"segmentation": []}), "annotation one: has no outline"),
        (document({"segmentation": [[1, 2, 3]]}), "annotation one: .*even count"),
        (document({"segmentation": [[0, 0, 1e12, 0, 5, 5]]}), "annotation one: segmentation"),
        (document({"segmentation": {"size": [64, 80], "counts": [1, 2]}}), "one: .*add up"),
        (document({"spine": [1, float("nan")]}), "annotation one: spine"),
        (document({"category_id": 7}), "annotation one: category 7"),
        (document({"image_id": "other"}), "annotation one: image other"),
        (document(image={"width": 10**6}), "image ann-sun: width"),
        (document(categories=[{"id": 2, "name": "2"}]), "category '2'"),
        (document(edgeattnet={"format": 3}), "newer napari-edgeattnet"),
    ],
)
def test_broken_entries_are_named(read, content, message):
    with pytest.raises(InputError, match=rf"in\.json: .*{message}"):
        read(content)


def test_model_output_is_not_human_work_even_without_the_images_mark(read):
    [record] = read(document({"edgeattnet": {"outline_by": "model"}}))
    assert record.state is State.PROPOSED
