"""No command replaces a file that it did not write for that purpose, or leaves half of one."""

import json
import shutil
import subprocess
import sys
import time

import pytest
from pycocotools.coco import COCO

from napari_edgeattnet.coco import read_records
from napari_edgeattnet.editing import commands
from napari_edgeattnet.filaments import Chirality
from napari_edgeattnet.project import Project, add_files, export_project
from napari_edgeattnet.solar.tracks import track_key
from napari_edgeattnet.training.job import Job
from napari_edgeattnet.training.recipe import FINE_TUNING

NAME, LATER = "20200101120000Bh", "20200101180000Bh"
COMMANDS = {
    "export": "export --project p -o",
    "catalog": "catalog labels.json --images in -o",
    "segment": "segment in -o",
}


@pytest.fixture
def project(picture, tmp_path, finish, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project = Project(tmp_path / "p")
    add_files(project, [picture(f"in/a/{NAME}.png"), picture(f"in/b/{LATER}.png", 1)])
    finish(project, NAME)
    export_project(project, tmp_path / "labels.json")
    return project


def everything(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_other_files_are_never_replaced(project, small_suns, tmp_path, edgeattnet, finish):
    colleagues = Project(tmp_path / "other")
    add_files(colleagues, project.frames()[NAME])
    finish(colleagues, NAME)
    export_project(colleagues, tmp_path / "colleague.json")
    (tmp_path / "cvat.json").write_text('{"images": [], "annotations": [], "categories": []}')
    (tmp_path / "notes.csv").write_text("frame,id,track,area_pixels,my note\n1,2,3,4,5\n")
    small_suns[0].write_fits(tmp_path / "frame.fits")
    names = ["colleague.json", "cvat.json", "notes.csv", "frame.fits", f"in/a/{NAME}.png"]
    before = everything(tmp_path)
    for command in COMMANDS.values():
        for name in (*names, "p/project.json", ".", "..", "in"):
            status, _, told = edgeattnet(*command.split(), name)
            assert (status, told.count("\n")) == (1, 1), (command, name, told)
            assert told.startswith(f"error: {name}: ")
    assert edgeattnet(*COMMANDS["segment"].split(), "labels.json")[0] == 1
    assert edgeattnet("export", "--project", "p", "--format", "png", "-o", ".")[0] == 1
    assert everything(tmp_path) == before


@pytest.mark.parametrize(
    "command",
    [
        "export --project p -o out.json",
        "segment in -o out.json",
        *(f"catalog labels.json --images in -o out.{form}" for form in ("csv", "ecsv", "fits")),
    ],
)
def test_a_command_replaces_its_own_output(project, edgeattnet, command):
    assert [edgeattnet(*command.split())[0] for _ in range(2)] == [0, 0]


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("catalog labels.json --images in -o out.csv --figures out", "frame.png"),
        ("evaluate labels.json labels.json --report out", "side-by-side.png"),
    ],
)
def test_figures_replace_only_figures(project, edgeattnet, tmp_path, command, name):
    assert edgeattnet(*command.split())[0] == 0
    shutil.copy(project.frames()[NAME][0], tmp_path / "out" / name)
    before = everything(tmp_path)
    status, _, told = edgeattnet(*command.split())
    assert (status, name in told, everything(tmp_path) == before) == (1, True, True)


def test_training_and_segmenting_leave_their_namesakes_alone(project, edgeattnet, tmp_path):
    for name in ("run.png", "run.checkpoint", "out.json.journal"):
        (tmp_path / name).write_text("mine\n")
    before = everything(tmp_path)
    assert (
        "run.checkpoint: exists"
        in edgeattnet(*["train", "labels.json", "--images", "in", "-o", "run.st"])[2]
    )
    assert "not a journal" in edgeattnet(*COMMANDS["segment"].split(), "out.json")[2]
    assert everything(tmp_path) == before
    (tmp_path / "run.checkpoint").unlink()
    job = Job(tmp_path / "labels.json", (), tmp_path / "run.safetensors", FINE_TUNING)
    assert job.pictures.name == "run-2.png"


def test_another_programs_project_file_is_left_alone(project, edgeattnet, tmp_path):
    (tmp_path / "project.json").write_text('{"name": "my thesis"}')
    before = everything(tmp_path)
    status, _, told = edgeattnet("import", "labels.json", "--images", "in", "--project", ".")
    assert (status, "another program's" in told, everything(tmp_path) == before) == (1, True, True)


def test_a_killed_png_export_leaves_no_folder(project, finish, tmp_path):
    finish(project, LATER, sun=1)
    script = """
import time
from napari_edgeattnet import cli
from napari_edgeattnet.project import exporting
write = exporting.write_masks
exporting.write_masks = lambda *arguments: (write(*arguments), time.sleep(300))
cli.main()"""
    arguments = ["export", "--project", "p", "--format", "png", "-o", "masks"]
    with subprocess.Popen([sys.executable, "-c", script, *arguments]) as run:
        while not list(tmp_path.glob("*/*/filaments/*.png")):
            assert run.poll() is None
            time.sleep(0.05)
        run.kill()
    assert not (tmp_path / "masks").exists()
    export_project(project, tmp_path / "masks", "png")
    assert len(list((tmp_path / "masks").rglob("*.png"))) == 4


def test_plain_coco_loads_as_it_is_and_keeps_its_tracks(project, finish, tmp_path):
    later = finish(project, LATER, "ada", sun=1)
    for name in ("ada", "zoe"):
        first = finish(project, NAME, name + "2")
    commands.select_next(first)
    commands.set_class(first, Chirality.LEFT)
    for target in (first.labels.filaments[2].id, "gone"):
        commands.select_next(later)
        commands.set_track(later, track_key(NAME, target))
    assert "2 more stayed out" in export_project(project, tmp_path / "out.json", "coco")
    coco = COCO(tmp_path / "out.json")
    names = [one["file_name"] for one in coco.imgs.values()]
    assert names == [f"a/{NAME}.png", f"b/{LATER}.png"]
    earlier, joined = read_records(tmp_path / "out.json")
    tracks = [one.track for one in joined.labels.filaments[:2]]
    assert earlier.annotator == "zoe2"
    assert tracks == [track_key(NAME, earlier.labels.filaments[2].id), f"{NAME}-gone"]


def test_segment_writes_coco_with_scores(project, edgeattnet, tmp_path):
    assert edgeattnet("segment", "in", "-o", "out.json", "--format", "coco")[0] == 0
    coco = COCO(tmp_path / "out.json")
    assert all((tmp_path / "in" / one["file_name"]).exists() for one in coco.imgs.values())
    assert list(coco.anns) == list(range(1, len(coco.anns) + 1)) != []
    assert all(0 < one["score"] <= 1 for one in coco.anns.values())
    assert json.loads((tmp_path / "out.json").read_text())["edgeattnet"]["model_made"]


def test_segment_says_that_another_telescope_is_untested(data, edgeattnet, tmp_path):
    file = min((data / "bbso").iterdir())
    assert "untested telescope" in edgeattnet("segment", file, "-o", tmp_path / "out.json")[2]
