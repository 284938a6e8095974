"""`evaluate` with what other detectors write."""

import json
from dataclasses import replace

import pytest
from pycocotools import mask as coco_mask

from napari_edgeattnet import InputError
from napari_edgeattnet.coco import read_records
from napari_edgeattnet.evaluation import paired, scores

OUTLINES = [[10, 10, 40, 10, 40, 20], [10, 40, 60, 40, 60, 55]]
ELSEWHERE = [60, 5, 75, 5, 75, 25]


def labels(*names, first_id=1):
    images = [
        {"id": id_, "file_name": name, "height": 64, "width": 80}
        for id_, name in enumerate(names, first_id)
    ]
    annotations = [
        {"image_id": image["id"], "category_id": 1, "segmentation": [outline]}
        for image in images
        for outline in OUTLINES
    ]
    return {"categories": [{"id": 1, "name": "Left"}], "images": images, "annotations": annotations}


def detections(image_id, outlines=OUTLINES, **fields):
    return [
        {"image_id": image_id, "category_id": 1, "score": 0.9, "bbox": [0, 0, 9, 9]}
        | {"segmentation": mask | {"counts": mask["counts"].decode()}}
        | fields
        for mask in coco_mask.frPyObjects(outlines, 64, 80)
    ]


@pytest.fixture
def evaluate(edgeattnet, tmp_path):
    def run(truth, predicted, *options):
        paths = tmp_path / "truth.json", tmp_path / "results.json"
        for path, content in zip(paths, (truth, predicted), strict=True):
            path.write_text(json.dumps(content))
        status, printed, told = edgeattnet("evaluate", *paths, "--json", *options)
        result = {} if status else json.loads(printed)
        return [result[key] for key in ("matched", "missed", "false") if result], told

    return run


def test_detections_find_their_images_by_the_truths_ids(evaluate):
    truth = labels("1.png", "0.png", first_id=0)
    truth["annotations"].pop()
    assert evaluate(truth, detections(0) + detections(1, OUTLINES[:1])) == ([3, 0, 0], "")
    counts, told = evaluate(truth, detections(0))
    assert (counts, "1 record with no prediction" in told) == ([2, 1, 0], True)
    assert evaluate(truth, []) == ([0, 3, 0], "")
    assert "detection 3: image 9 is not in" in evaluate(truth, detections(0) + detections(9))[1]


@pytest.mark.parametrize(
    ("name", "image_id", "fields"),
    [("sun.png", "sun", {}), ("0007.png", 7, {}), ("2.png", 2, {"file_name": "2.png"})],
)
def test_ultralytics_names_images_and_numbers_classes_in_its_own_way(
    evaluate, name, image_id, fields
):
    truth = labels(name, "other.png")
    truth["annotations"].pop()
    found = detections(image_id, category_id=0, **fields)
    counts, told = evaluate(truth, found, "--only-predicted")
    assert (counts, "Ignored all predicted classes" in told) == ([2, 0, 0], True)


def test_a_frame_that_several_people_labelled_needs_its_detections_once(evaluate):
    truth = labels(*["sun.png"] * 3)
    assert evaluate(truth, detections(2))[0] == [6, 0, 0]
    assert evaluate(truth, detections(1) + detections(2, OUTLINES[:1]))[0] == [5, 1, 0]


def test_low_scores_and_empty_masks_are_left_out_and_counted(evaluate):
    found = detections(1) + detections(1, [ELSEWHERE], score=0.05) + detections(1, [[5] * 6])
    counts, told = evaluate(labels("sun.png"), found)
    assert counts == [2, 0, 0]
    assert "1 detection with an empty mask (id 4)" in told
    assert "1 detection with a score under 0.5" in told
    assert evaluate(labels("sun.png"), found, "--min-score", "0")[0] == [2, 0, 1]


def test_boxes_alone_are_not_scored_as_masks(evaluate):
    boxes = [{key: one[key] for key in one if key != "segmentation"} for one in detections(1)]
    counts, told = evaluate(labels("sun.png"), boxes)
    assert (counts, "results.json: has boxes but no masks" in told) == ([], True)


@pytest.mark.parametrize(
    ("true", "predicted"),
    [
        ("the sun.png", "images/7b20c4de__91fa03c6-the_sun.png"),
        ("91fa03c6-sun.v2.png", "sun-v2_png.rf.0a1b2c3d4e.jpg"),
    ],
)
def test_frames_are_paired_under_their_upload_names(evaluate, true, predicted):
    assert evaluate(labels(true), labels(predicted)) == ([2, 0, 0], "")


def test_names_that_only_look_alike_are_not_paired(evaluate):
    told = evaluate(labels("20150803-sun.png"), labels("20150804-sun.png"))[1]
    assert "no frame in common" in told
    told = evaluate(labels("0000000a-sun.png", "0000000b-sun.png"), labels("sun.png"))[1]
    assert "sun may be 0000000a-sun or 0000000b-sun" in told


def test_an_image_that_nobody_labelled_is_not_scored(evaluate):
    truth = labels("sun.png", "unopened.png")
    del truth["annotations"][2:]
    counts, told = evaluate(truth, detections(1) + detections(2))
    assert (counts, "Not scored: 1 record" in told) == ([2, 0, 0], True)
    truth["images"][1]["edgeattnet"] = {"state": "done"}
    assert evaluate(truth, detections(1) + detections(2)) == ([2, 0, 2], "")
    assert "no outlines to score" in evaluate(labels("sun.png") | {"annotations": []}, [])[1]


def test_the_picture_decides_among_namesakes(labels_file):
    first, second, _ = read_records(labels_file)
    truth = [replace(first, name="sun"), replace(second, name="sun~0a1b2c")]
    swapped = [replace(second, name="sun"), replace(first, name="sun~3d4e5f")]
    assert scores([pair.tally for pair in paired(truth, swapped)])["pq"] == 1
    with pytest.raises(InputError, match="sun is another picture"):
        paired(truth[:1], swapped[:1])
