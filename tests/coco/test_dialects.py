"""Each spelling of an outline, a class or a size gives its meaning, or is refused by id."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pycocotools import mask as coco_mask

from napari_edgeattnet import InputError
from napari_edgeattnet.coco import write_records
from napari_edgeattnet.coco.reading import read_label_file
from napari_edgeattnet.filaments import Chirality, Decider, Mask, edits
from napari_edgeattnet.project import Project, export_project, import_records

LEFT, RIGHT, UNIDENTIFIABLE = Chirality
SHAPE = 64, 80
POINTS = [[10, 10], [40, 10], [40, 20], [20, 20], [20, 30], [10, 30]]
POLYGON = [number for point in POINTS for number in point]
PIXELS = np.zeros(SHAPE, np.uint8, order="F")
PIXELS[10:20, 10:40] = PIXELS[20:30, 10:20] = 1
PACKED = coco_mask.encode(PIXELS)["counts"]
COUNTS = np.diff([0, *np.flatnonzero(np.diff(PIXELS.ravel("F"))) + 1, PIXELS.size]).tolist()
HOLE = [12, 12, 17, 12, 17, 16, 12, 16]
V7 = {"darwin_url": "originals/1"}


def document(*annotations, category="filament", **image):
    plain = {"image_id": 1, "category_id": 5, "segmentation": [POLYGON]}
    return {
        "categories": [{"id": 5, "name": category}],
        "images": [{"id": 1, "file_name": "sun.png", "height": 64, "width": 80} | image],
        "annotations": [{"id": id_} | plain | one for id_, one in enumerate(annotations, 7)],
    }


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("dialects") / "in.json"

    def read(content, **options):
        path.write_text(json.dumps(content))
        return read_label_file(path, **options)

    return read


def filaments(found):
    return [one for record in found.records for one in record.labels.filaments]


def exported(records, folder):
    write_records(records, folder / "out.json")
    return json.loads((folder / "out.json").read_text())


def with_filament(record, filament):
    return replace(record, labels=replace(record.labels, filaments=(filament,)))


@pytest.mark.parametrize(
    "segmentation",
    [
        POLYGON,
        POINTS,
        [POINTS],
        [[[point] for point in POINTS]],
        [{"x": x, "y": y} for x, y in POINTS],
        [[], list(map(str, POLYGON))],
        [POLYGON + POLYGON[:2]],
        {"size": SHAPE, "counts": COUNTS},
        {"size": ["64", "80"], "counts": list(map(float, COUNTS))},
        {"counts": " ".join(map(str, COUNTS))},
        {"size": SHAPE, "counts": PACKED.decode()},
        {"size": SHAPE, "counts": str(PACKED)},
        [{"size": SHAPE, "counts": COUNTS}] * 2,
    ],
)
def test_every_spelling_of_an_outline_gives_its_pixels(read, tmp_path, segmentation):
    found = read(document({"segmentation": segmentation, "iscrowd": 1}))
    assert ([one.mask for one in filaments(found)], found.remarks) == ([Mask.of(PIXELS)], [])
    (annotation,) = exported(found.records, tmp_path)["annotations"]
    assert (annotation["area"], annotation["bbox"]) == (400, [10, 10, 30, 20])


@given(arrays(bool, SHAPE).filter(np.any), st.sampled_from([bytes.decode, str]))
def test_any_packed_mask_comes_in_exactly(read, pixels, spell):
    counts = spell(coco_mask.encode(np.asfortranarray(pixels, np.uint8))["counts"])
    found = read(document({"segmentation": {"size": SHAPE, "counts": counts}}))
    assert filaments(found)[0].mask == Mask.of(pixels)


def test_early_v7_masks_give_the_width_first(read):
    found = read(document({"segmentation": {"size": [80, 64], "counts": COUNTS}}, **V7))
    assert filaments(found)[0].mask == Mask.of(PIXELS)


@pytest.mark.parametrize(
    ("fields", "image", "area"),
    [({}, {}, 400), ({"area": 400}, {}, 400), ({"area": 380}, {}, 380), ({"area": 420}, V7, 380)],
)
def test_a_polygon_inside_another_is_a_hole_if_the_file_says_so(read, fields, image, area):
    found = read(document({"segmentation": [HOLE, POLYGON]} | fields, **image))
    assert filaments(found)[0].mask.area == area


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"segmentation": [[3000, 3000, 3100, 3000, 3100, 3100]]}, "outside its image of 80 × 64"),
        ({"segmentation": [[-30, 5, -2, 5, -2, 25]]}, "outside"),
        ({"segmentation": [[5, 64.5, 30, 64.5, 30, 64.9]]}, "outside"),
        ({"segmentation": [[79, 5, 500, 5, 500, 25, 79, 25]]}, "outside"),
        ({"segmentation": [[60, -30, 110, -30, 110, 20]]}, "outside"),  # around a corner
        ({"segmentation": [[90, 5, 95, 50]]}, "outside"),
        ({"segmentation": [[0.1, 0.2, 0.9, 0.2, 1, 0.7]]}, "fractions"),
        ({"spine": [300, 300, 400, 300]}, "spine lies outside"),
        ({"segmentation": {"size": [80, 64], "counts": COUNTS}}, "mask is 64 × 80 px"),
        ({"segmentation": {"size": SHAPE, "counts": PACKED.decode()[:-3]}}, "do not add up"),
        ({"segmentation": {"size": SHAPE, "counts": "é"}}, "damaged"),
        ({"segmentation": {"size": SHAPE, "counts": [64 * 80]}}, "empty"),
        ({"segmentation": None}, "no outline"),
        ({"score": float("nan")}, "its score is nan"),
    ],
)
def test_what_cannot_be_an_outline_is_refused_by_id(read, fields, message):
    with pytest.raises(InputError, match=f"in.json: annotation 8: .*{message}"):
        read(document({}, fields))


def test_an_outline_over_the_edge_is_cut(read, tmp_path):
    over = {"segmentation": [[70, -10, 90, -10, 90, 10, 70, 10]], "area": 400}
    found = read(document(over | {"bbox": [70, -10, 20, 20]}))
    assert found.remarks == ["Cut 1 annotation at the edge of the image (id 7)."]
    (annotation,) = exported(found.records, tmp_path)["annotations"]
    assert (annotation["area"], annotation["bbox"]) == (100, [70, 0, 10, 10])


def test_outlines_that_belie_the_stated_size_are_not_taken_for_a_resized_copy(read):
    with pytest.raises(InputError, match=r"annotation 7: .*8 × 8 px.*80 × 64.*--rescale"):
        read(document({}, width=8, height=8), sizes=lambda _: SHAPE)


@pytest.mark.parametrize(
    ("fields", "image", "what"),
    [
        ({"segmentation": [], "bbox": [1, 1, 9, 9]}, {}, "a bounding box"),
        ({"segmentation": [[]], "bbox": [1, 1, 9, 9], "category_id": 0}, {}, "a bounding box"),
        ({"segmentation": [HOLE], "bbox": [12, 12, 5, 4], "extra": {}}, V7, "a bounding box"),
        ({"segmentation": None, "keypoints": [5, 5, 2], "bbox": [5, 5, 0, 0]}, {}, "points"),
        ({"segmentation": [[5, 5, 5, 5, 5, 5]]}, {}, "points"),
    ],
)
def test_shapes_that_are_no_outline_are_left_out_and_counted(read, fields, image, what):
    found = read(document({}, *[fields] * 4, **image))
    assert [one.id for one in filaments(found) if one.in_scope] == ["7"]
    assert found.remarks[0] == (
        f"Left out 4 annotations with only {what} and no outline (ids 8, 9, 10, ...)."
    )


@pytest.mark.parametrize("measures", [{"area": 600, "bbox": [10, 10, 30, 20]}, {"area": 0}])
def test_an_area_that_is_not_the_outlines_is_measured_again(read, tmp_path, measures):
    found = read(document({"bbox": []} | measures))
    (annotation,) = exported(found.records, tmp_path)["annotations"]
    assert (annotation["area"], annotation["bbox"]) == (400, [10, 10, 30, 20])


@pytest.mark.parametrize("side", [0, None, ""])
def test_a_missing_size_comes_from_the_frame_the_mask_or_a_gong_name(read, side):
    unsized = {"width": side, "height": side}
    assert read(document({}, **unsized), sizes={"sun.png": SHAPE}.get).records[0].shape == SHAPE
    masked = document({"segmentation": {"size": SHAPE, "counts": COUNTS}}, **unsized)
    assert read(masked).records[0].shape == SHAPE
    gong = read(document({}, file_name="20200101120000Bh.jpg", **unsized))
    assert (gong.records[0].shape, "2048 × 2048" in gong.remarks[0]) == ((2048, 2048), True)
    assert read(document(**unsized)).records == []
    with pytest.raises(InputError, match="image 1: needs its width and height"):
        read(document({}, **unsized))


def test_half_a_size_must_fit_the_frame(read):
    with pytest.raises(InputError, match="image 1: needs"):
        read(document({}, width=40, height=None), sizes=lambda _: SHAPE)


def test_numbers_may_be_text_or_floats(read, tmp_path):
    found = read(document({"image_id": "1", "category_id": 5.0}, width="80", height=64.0))
    assert '"height": 64, "width": 80' in json.dumps(exported(found.records, tmp_path))


STATED = [
    {"attributes": {"Chirality": "left", "occluded": False, "rotation": 0.0}},
    {"attributes": {"handedness": "L"}},
    {"attributes": {"Barb bearing": "Left-bearing"}},
    {"attributes": {"Händigkeit": "Sinistral"}},
    {"attributes": {"left": True, "right": False}},
    {"attributes": {"isSinistral": "true", "isDextral": "false"}},
    {"attributes": {"chirality": "left", "chirality_confidence": "high", "side": "right"}},
    {"attributes": [{"name": "chirality", "value": "left"}]},
    {"attributes": ["Left"]},
    {"extra": {"attributes": ["quiescent", "left"], "instance_id": 3}},
    {"extra": {"attributes": ["chirality: left"]}},
    {"chirality": "sinistral"},
]


@pytest.mark.parametrize("fields", STATED)
def test_an_attribute_gives_the_class_until_a_person_changes_it(read, tmp_path, fields):
    (record,) = read(document(fields)).records
    (filament,) = record.labels.filaments
    assert filament.chirality is LEFT
    assert exported([record], tmp_path)["annotations"][0].items() >= fields.items()
    changed = with_filament(record, edits.set_class(filament, RIGHT))
    project = Project(tmp_path / "project")
    import_records(project, [changed], [])
    export_project(project, tmp_path / "out.json")
    content = json.loads((tmp_path / "out.json").read_text())
    assert filaments(read(content))[0].chirality is RIGHT
    del content["annotations"][0]["edgeattnet"]  # as another tool sees it
    assert filaments(read(content))[0].chirality is RIGHT


def test_a_stored_attribute_yields_to_the_persons_class(read, tmp_path):
    project = Project(tmp_path / "project")
    import_records(project, read(document({"attributes": {"Chirality": "left"}})).records, [])
    (path,) = (project.folder / "labels").rglob("*.json")
    stored = json.loads(path.read_text())
    stored["annotations"][0] |= {"category_id": 2, "edgeattnet": {"class_by": "chosen"}}
    stored["annotations"][0]["attributes"] = {"Chirality": "left", "occluded": False}
    path.write_text(json.dumps(stored))
    export_project(Project(project.folder), tmp_path / "out.json")
    (annotation,) = json.loads((tmp_path / "out.json").read_text())["annotations"]
    assert (annotation["category_id"], annotation["attributes"]) == (2, {"occluded": False})


@pytest.mark.parametrize("value", ["__undefined__", "", None, "N/A", "unknown", "unclear"])
def test_an_attribute_that_nobody_set_leaves_the_category(read, value):
    for category, expected in (("filament", UNIDENTIFIABLE), ("Right", RIGHT)):
        found = read(document({"attributes": {"chirality": value}}, category=category))
        assert filaments(found)[0].chirality is expected


@pytest.mark.parametrize(
    ("category", "fields", "message"),
    [
        ("Right", {"attributes": {"chirality": "left"}}, "'Right' says Right, but attribute"),
        ("Unidentifiable", {"extra": {"attributes": ["dextral"]}}, "says Unidentifiable"),
        ("filament", {"extra": {"attributes": ["left", "right"]}}, "says Left, but"),
        ("filament", {"attributes": {"chirality": -1}}, "chirality=-1 is none of"),
        ("filament", {"attributes": {"chirality": "not left"}}, "is none of"),
        ("left spine", {}, "--category"),
    ],
)
def test_a_class_in_doubt_is_refused_by_id(read, category, fields, message):
    with pytest.raises(InputError, match=f"annotation 7: .*{message}"):
        read(document(fields, category=category))


@pytest.mark.parametrize("attributes", [{"side": "left"}, ["right limb"]])
def test_another_left_or_right_is_no_chirality_but_is_mentioned(read, attributes):
    found = read(document({"attributes": attributes}))
    assert filaments(found)[0].chirality is UNIDENTIFIABLE
    assert "not named chirality (id 7)" in found.remarks[0]


@pytest.mark.parametrize(
    ("mark", "confidence"),
    [
        ({"score": 0.25}, 0.25),
        ({"score": 0}, 0),
        ({"score": "1.0", "edgeattnet": {"outline_by": "imported"}}, 1),
        ({"confidence": 0.5}, 0.5),
        ({"predicted_iou": 0.9}, 0.9),
        ({"attributes": {"score": 0.7}}, 0.7),
        ({"attributes": {"source": "auto"}}, None),
        ({"attributes": {"manual_annotation": False}}, None),
    ],
)
def test_a_models_annotations_are_proposals_until_accepted(read, tmp_path, mark, confidence):
    found = read(document(mark))
    (filament,) = filaments(found)
    assert (filament.outline_by, filament.confidence) == (Decider.MODEL, confidence)
    project = Project(tmp_path / "project")
    import_records(project, found.records, [])
    with pytest.raises(InputError, match="no frame is marked done"):
        export_project(project, tmp_path / "out.json")
    content = exported([with_filament(found.records[0], edits.accept(filament))], tmp_path)
    assert "score" not in content["annotations"][0]
    assert filaments(read(content))[0].outline_by is Decider.ACCEPTED


@pytest.mark.parametrize("fields", [{"score": None}, {"attributes": {"confidence": 3}}])
def test_these_are_no_marks_of_a_model(read, fields):
    assert filaments(read(document(fields)))[0].outline_by is Decider.IMPORTED


def test_repeated_and_missing_ids_lose_nothing_and_count_nothing_twice(read):
    other = {"segmentation": [HOLE]}
    content = document({}, {"id": 7}, {"id": 7} | other, {"id": None} | other)
    content["images"] *= 2
    found = read(content)
    assert [one.id for one in filaments(found)] == ["7", "7#2", "4"]
    assert found.remarks == ["Left out the second copy of 1 annotation (id 7)."]


@pytest.mark.parametrize("ignored", [1, True, "1"])
def test_an_ignored_annotation_is_out_of_scope(read, ignored):
    found = read(document({"ignore": 0, "annotator": "a"}, {"ignore": ignored, "annotator": "a"}))
    assert [one.in_scope for one in filaments(found)] == [True, False]


def test_label_studio_lists_a_task_once_for_each_annotator(read):
    content = document({"annotator": "a@x.org"}, {"annotator": "b@x.org", "image_id": 2})
    content["images"].append(content["images"][0] | {"id": 2})
    assert [record.annotator for record in read(content).records] == ["a@x.org", "b@x.org"]


def test_v7_images_of_one_name_are_not_taken_for_one_frame(read):
    content = document({}, **V7)
    content["images"].append(content["images"][0] | {"id": 2, "darwin_url": "originals/2"})
    with pytest.raises(InputError, match="is the name of several images"):
        read(content)


@pytest.mark.parametrize(
    "file_name",
    [
        "/data/local-files/?d=frames%2Fthe%20sun.png",
        "/storage-data/uploaded/?filepath=upload/3/the%20sun.png",
        "images/the%20sun.png?X-Amz-Credential=a/b/c&X-Amz-Expires=60",
    ],
)
def test_a_url_names_its_file(read, file_name):
    assert read(document({}, file_name=file_name)).records[0].frame == "the sun"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([{"image_id": 1, "score": 0.5}], "edgeattnet evaluate"),
        ([{"data": {}, "annotations": []}], "Label Studio's own JSON"),
        ({"version": "2.0", "item": {}, "annotations": []}, "V7's own JSON"),
    ],
)
def test_other_kinds_of_json_are_told_apart(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_filament_with_only_a_box_is_neither_an_outline_nor_background(read, tmp_path):
    boxes = [[10, 10, 30, 20], [30, 15, 90, 10], [50, 40, "wide", 5], [500, 500, 5, 5]]
    content = document({}, *({"segmentation": [], "bbox": box} for box in boxes))
    content["categories"].append({"id": 6, "name": "sunspot"})
    content["annotations"].append({"image_id": 1, "category_id": 6, "bbox": [50, 50, 9, 9]})
    found = read(content)
    outlined, boxed = filaments(found)
    assert (outlined.in_scope, boxed.in_scope, boxed.id) == (True, False, "9")
    assert boxed.mask.area == 50 * 10 - 10 * 5
    assert found.remarks[1].startswith("Took the box of 1 annotation as out of scope")
    again = exported(found.records, tmp_path)
    assert (len(again["annotations"]), filaments(read(again))[1].mask) == (1, boxed.mask)
