import json

import pytest
from pycocotools.coco import COCO


def test_model_output_never_passes_for_human_work(edgeattnet, files, labels_file, tmp_path):
    out, images, project = tmp_path / "out.json", files[0].parent, tmp_path / "project"
    assert edgeattnet("segment", images / "*.jpeg", "-o", out)[0] == 0
    assert len(COCO(out).imgs) == 3
    assert json.loads(out.read_text())["edgeattnet"]["model_made"]
    edgeattnet("--help")  # pycocotools has printed
    result = json.loads(edgeattnet("evaluate", labels_file, out, "--json")[1])
    assert min(result[key] for key in ("pq", "dice", "miou_pairwise", "miou_multiscale")) > 0.5
    imported = edgeattnet("import", out, "--images", images, "--project", project)[1]
    assert "3 model-made" in imported
    status, _, told = edgeattnet("export", "--project", project, "-o", tmp_path / "done.json")
    assert (status, "left out 3 frames" in told) == (1, True)
    status, _, told = edgeattnet("train", out, "--images", images, "-o", tmp_path / "m.safetensors")
    assert (status, "model-made" in told) == (1, True)


def test_good_frames_are_written_beside_bad_ones(edgeattnet, files, tmp_path):
    (tmp_path / "broken.fits").write_text("no")
    out = tmp_path / "out.json"
    status, _, told = edgeattnet("segment", tmp_path / "broken.fits", files[0], "gone", "-o", out)
    assert status == 1
    assert "broken.fits: is damaged" in told
    assert "gone: no such file" in told
    assert [image["file_name"] for image in COCO(out).imgs.values()] == [files[0].name]


def test_segment_does_not_replace_a_persons_labels(edgeattnet, files, labels_file):
    before = labels_file.read_bytes()
    assert edgeattnet("segment", files[0], "-o", labels_file)[0] == 1
    assert labels_file.read_bytes() == before


def test_evaluate_writes_a_report(edgeattnet, labels_file, tmp_path):
    status, printed, _ = edgeattnet("evaluate", labels_file, labels_file, "--report", tmp_path)
    assert (status, printed.split()[:2]) == (0, ["PQ", "1"])
    assert "Barb recall" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    "command",
    [
        "evaluate bad.json bad.json",
        "import bad.json --images . --project p",
        "train bad.json --images . -o m.safetensors",
        "export --project bad.json -o out.json",
    ],
)
def test_bad_input_gets_one_line(edgeattnet, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bad.json").write_text("{")
    (tmp_path / "sun.png").touch()
    status, _, told = edgeattnet(*command.split())
    assert (status, told.count("\n")) == (1, 1)
    assert told.startswith("error: bad.json: ")


def test_train_says_what_it_left_out(edgeattnet, files, labels_file, tmp_path):
    content = json.loads(labels_file.read_text())
    content["annotations"][0] |= {"segmentation": [], "spine": None}
    (tmp_path / "in.json").write_text(json.dumps(content))
    options = "--images", files[0].parent, "--steps", 1, "--validation", 0
    status, _, told = edgeattnet("train", tmp_path / "in.json", *options, "-o", tmp_path / "m.st")
    assert (status, "in.json: Left out 1 annotation with only a bounding box" in told) == (0, True)
