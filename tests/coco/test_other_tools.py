import json
import shutil

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from napari_edgeattnet.coco import State, read_records
from napari_edgeattnet.editing import Editor
from napari_edgeattnet.filaments import Chirality, Mask, edits
from napari_edgeattnet.project import Project

NAME = "20200101120000Bh"
SQUARE = [[900, 900, 910, 900, 910, 910, 900, 910]]
RUNS = {"size": [2048, 2048], "counts": [900 * 2048 + 900, *[10, 2038] * 9, 10, 1138 + 1138 * 2048]}


def document(file_name, categories, annotation, image_id=1, **image):
    return {
        "info": {"year": "", "contributor": None},
        "licenses": [{"id": 0, "name": "", "url": ""}],
        "categories": [{"id": id_, "name": name} for id_, name in categories.items()],
        "images": [{"id": image_id, "file_name": file_name, "width": 2048, "height": 2048} | image],
        "annotations": [{"id": 0, "image_id": image_id, "segmentation": SQUARE} | annotation],
    }


LABEL_STUDIO = document(
    f"..\\media\\upload\\4\\cb0618f6-{NAME}.jpg",
    {0: "Dextral", 1: "Sinistral"},
    {"category_id": 1, "ignore": 0},
    0,
)
LABEL_STUDIO["images"].append({"id": 1, "file_name": "unopened.jpg", "width": None, "height": None})
TOOLS = {
    "CVAT": document(
        f"2020/{NAME}.png",
        {7: "filament"},
        {
            "category_id": 7,
            "segmentation": RUNS,
            "iscrowd": 1,
            "attributes": {"Chirality": "left", "occluded": False},
        },
        date_captured=0,
    ),
    "Label Studio": LABEL_STUDIO,
    "Roboflow": document(
        f"{NAME}_jpeg.rf.0a1b2c3d4e.jpg",
        {0: "suns", 1: "right", 2: "left"},
        {"category_id": 2},
        date_captured="2024-07-20T19:39:26+00:00",
    ),
    "V7": document(
        f"{NAME}.jpeg",
        {3405691582: "Left Filament"},
        {"category_id": 3405691582, "segmentation": RUNS, "iscrowd": 1, "extra": {}},
        "2915430091",
        date_captured="",
        tag_ids=[],
    ),
}


@pytest.fixture
def bring(edgeattnet, files, tmp_path):
    def run(content, *options):
        (tmp_path / "in.json").write_text(json.dumps(content))
        arguments = tmp_path / "in.json", "--images", files[0].parent
        status, printed, told = edgeattnet(
            "import", *arguments, "--project", tmp_path / "p", *options
        )
        return status, printed + told

    return run


@pytest.mark.parametrize("tool", TOOLS)
def test_another_tools_file_comes_in_once_and_goes_out_as_magfilo(
    bring, edgeattnet, tmp_path, tool
):
    status, said = bring(TOOLS[tool])
    assert (status, said.startswith("Imported 1 record.")) == (0, True)
    assert "1 already in the project" in bring(TOOLS[tool])[1]
    edgeattnet("export", "--project", tmp_path / "p", "-o", tmp_path / "out.json")
    (record,) = read_records(tmp_path / "out.json")
    (filament,) = record.labels.filaments
    assert (record.frame, filament.chirality, filament.mask.box) == (
        NAME,
        Chirality.LEFT,
        (900, 900, 910, 910),
    )
    (annotation,) = json.loads((tmp_path / "out.json").read_text())["annotations"]
    assert (annotation["iscrowd"], annotation["area"], len(annotation["segmentation"])) == (
        0,
        100,
        1,
    )
    assert annotation["spine"]


@pytest.mark.parametrize("name", ["1", "filament 2", "not left", "sunspot"])
def test_an_unclear_category_needs_a_word_from_the_person(bring, tmp_path, name):
    content = document(f"{NAME}.jpg", {1: name}, {"category_id": 1})
    assert "--category" in bring(content)[1]
    bring(content, "--category", f"{name}=Right", "--annotator", "a")
    bring(content, "--category", f"{name}=skip", "--annotator", "b")
    a, b = (Project(tmp_path / "p").load(NAME, who).record.labels.filaments for who in "ab")
    assert ([one.chirality for one in a], b) == ([Chirality.RIGHT], ())


def test_augmented_copies_are_refused(bring):
    content = json.loads(json.dumps(TOOLS["Roboflow"]))
    content["images"].append(
        content["images"][0] | {"id": 2, "file_name": f"{NAME}_jpeg.rf.ff.jpg"}
    )
    assert "without augmentation" in bring(content)[1]


def test_a_record_without_its_image_is_kept(bring, edgeattnet, tmp_path):
    assert "1 without an image" in bring(document("gone.jpg", {1: "Left"}, {"category_id": 1}))[1]
    edgeattnet("export", "--project", tmp_path / "p", "-o", tmp_path / "out.json")
    assert read_records(tmp_path / "out.json")[0].frame == "gone"


def test_cocoeval_accepts_the_plain_export(edgeattnet, team, tmp_path):
    edgeattnet("export", "--project", team.folder, "-o", tmp_path / "out.json", "--format", "coco")
    truth = COCO(tmp_path / "out.json")
    assert (list(truth.imgs), list(truth.anns)) == ([1, 2, 3], list(range(1, 19)))
    results = truth.loadRes([one | {"score": 1} for one in truth.anns.values()])
    evaluation = COCOeval(truth, results, "segm")
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    assert evaluation.stats[0] == pytest.approx(1)
    assert {one.annotator for one in read_records(tmp_path / "out.json")} == {"truth", "grace"}


def test_png_masks_hold_every_pixel(edgeattnet, labelled, sun, tmp_path):
    command = "export", "--project", labelled.folder, "-o", tmp_path / "masks", "--format", "png"
    edgeattnet(*command)
    classes, numbers = (
        np.array(Image.open(path)) for path in sorted(tmp_path.rglob(f"{NAME}.png"))
    )
    for number, known in enumerate(sun.filaments, 1):
        assert Mask.of(numbers == number) == known.mask
        assert set(classes[numbers == number]) == {known.chirality}
    assert "new or empty folder" in edgeattnet(*command)[2]


@pytest.fixture
def exported(edgeattnet, tmp_path):
    def run():
        assert (
            edgeattnet("export", "--project", tmp_path / "p", "-o", tmp_path / "out.json")[0] == 0
        )
        return read_records(tmp_path / "out.json")

    return run


def test_an_outline_off_the_image_imports_nothing(bring, tmp_path):
    off = {"category_id": 1, "segmentation": [[3000, 3000, 3100, 3000, 3100, 3100]]}
    status, said = bring(document(f"{NAME}.jpg", {1: "Left"}, off))
    assert (status, "annotation 0: lies outside" in said) == (1, True)
    assert not (tmp_path / "p").exists()


def test_a_flat_polygon_with_no_size_and_two_prefixes_finds_its_frame(bring, exported):
    flat = {"category_id": 1, "segmentation": SQUARE[0]}
    content = document(
        f"images/7b20c4de__91fa03c6-{NAME}.jpg", {1: "Left"}, flat, width=0, height=0
    )
    assert bring(content) == (0, "Imported 1 record.\n")
    (record,) = exported()
    assert (record.frame, record.shape) == (NAME, (2048, 2048))
    assert record.labels.filaments[0].mask.box == (900, 900, 910, 910)


def test_labels_of_a_resized_copy_are_rescaled_on_request(bring, exported):
    half = {"category_id": 1, "segmentation": [[one / 2 for one in SQUARE[0]]]}
    content = document(f"{NAME}.jpg", {1: "Left"}, half, width=1024, height=1024)
    status, said = bring(content)
    assert (status, "1024 × 1024" in said, "--rescale" in said) == (1, True, True)
    bring(content, "--rescale")
    assert exported()[0].labels.filaments[0].mask.box == (900, 900, 910, 910)


def test_an_image_with_only_a_box_is_not_taken_to_be_empty(bring, tmp_path):
    box = {"category_id": 1, "segmentation": [], "bbox": [900, 900, 10, 10]}
    assert "only a bounding box" in bring(document(f"{NAME}.jpg", {1: "Left"}, box))[1]
    assert Project(tmp_path / "p").load(NAME, "imported").record.state is State.UNLABELLED


def test_an_export_of_one_frame_under_two_upload_names_reads_back(
    edgeattnet, exported, files, labels_file, tmp_path
):
    content = json.loads(labels_file.read_text())
    image = content["images"][0]
    own = [
        one | {"image_id": 1} for one in content["annotations"] if one["image_id"] == image["id"]
    ]
    shutil.copy(files[0], tmp_path / "sun.jpg")
    for annotator, name in (("a", "91fa03c6-sun.jpg"), ("b", "sun_jpg.rf.0a1b2c3d.jpg")):
        images = [{"id": 1, "file_name": name}]
        other = {"categories": content["categories"], "images": images, "annotations": own}
        (tmp_path / "in.json").write_text(json.dumps(other))
        options = "--images", tmp_path, "--project", tmp_path / "p", "--annotator", annotator
        assert edgeattnet("import", tmp_path / "in.json", *options)[1] == "Imported 1 record.\n"
    assert [(one.frame, one.annotator) for one in exported()] == [("sun", "a"), ("sun", "b")]


def test_a_class_from_cvats_attribute_can_be_changed_in_the_editor(
    bring, exported, files, tmp_path
):
    bring(TOOLS["CVAT"])
    editor = Editor(Project(tmp_path / "p"), files[0], "ada")
    (filament,) = editor.labels.filaments
    editor.commit("class", editor.labels.replacing(filament, edits.set_class(filament, 2)))
    reopened = Editor(Project(tmp_path / "p"), files[0], "ada")
    assert reopened.labels.filaments[0].chirality is Chirality.RIGHT
    assert reopened.state is State.DONE
    (filament,) = exported()[0].labels.filaments
    assert filament.chirality is Chirality.RIGHT
    assert filament.published["attributes"] == {"occluded": False}
