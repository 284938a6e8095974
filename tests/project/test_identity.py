"""A frame is known by its content, and labels never attach to another picture."""

import json
import shutil

import cv2
import numpy as np
import pytest
from astropy.io import fits
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from napari_edgeattnet.coco import State, read_records
from napari_edgeattnet.editing import Editor
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.frames import read_frame
from napari_edgeattnet.frames.fingerprint import Fingerprint
from napari_edgeattnet.project import Project, export_project, open_frame
from napari_edgeattnet.project.sources import open_paths
from napari_edgeattnet.review.queue import Queue

NAME = "20141027224834Lh"


def frames_of(project):
    """Each frame's file, after opening them all."""
    for name in project.frames():
        open_frame(project, name)
    return {name: open_frame(project, name).file for name in project.frames()}


def done(project):
    return [(one.frame, one.annotator) for one in project.headers() if one.state is State.DONE]


@settings(max_examples=20)
@given(side=st.integers(384, 1100), quality=st.integers(60, 95), gamma=st.floats(0.6, 1.4))
def test_a_fingerprint_knows_its_picture_and_no_other(small_suns, side, quality, gamma):
    own, other = (sun.frame() for sun in small_suns[:2])
    fingerprint = Fingerprint.parse(str(Fingerprint.of(own)))
    copy = cv2.resize(own.image, (side, side), interpolation=cv2.INTER_AREA)
    copy = (255 * (copy / 255) ** gamma).astype(np.uint8)
    copy = cv2.imdecode(cv2.imencode(".jpg", copy, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], 0)
    assert fingerprint.matches(copy)
    for wrong in (other.image, copy[::-1], copy[:, ::-1], np.roll(copy, side // 60, 1), 0 * copy):
        assert not fingerprint.matches(wrong, is_dated=True)


def test_real_frames_eight_hours_apart_differ(data):
    first, second = map(read_frame, sorted((data / "labelled" / "images").glob("20150527*")))
    assert not Fingerprint.of(first).matches(second.image, is_dated=True)


@pytest.mark.parametrize("name", [NAME, "sun"])
def test_each_frame_is_taken_once_at_its_best(picture, tmp_path, name, edgeattnet):
    best = picture(f"in/z/large/{name}.jpeg")
    picture(f"in/1024/{name}.jpeg", side=400)
    picture(f"in/{name}_preview.png", side=500)
    picture(f"in/{name}-450x450.jpg", side=450)
    picture(f"in/thumb_{name}.jpg", side=420)
    picture(f"in/{name}_lowres.jpg", side=410)
    picture(f"in/.thumbnails/{name}.jpeg", side=320)
    picture(f"in/.ipynb_checkpoints/{name}-checkpoint.jpeg")
    shutil.copy(best, tmp_path / "in" / "z" / "best of all.jpeg")
    (tmp_path / "in" / "link.jpeg").symlink_to(best)
    (tmp_path / "in" / "z" / "up").symlink_to(tmp_path)
    marked = cv2.cvtColor(cv2.imread(str(best), 0), cv2.COLOR_GRAY2BGR)
    cv2.imwrite(
        str(tmp_path / "in" / f"{name}.png"), cv2.circle(marked, (400, 300), 9, (0, 0, 255))
    )
    disk = cv2.circle(np.zeros((768, 768), np.uint8), (384, 384), 340, 255, -1)
    cv2.imwrite(str(tmp_path / "in" / f"{name}_mask.png"), disk)
    cv2.imwrite(str(tmp_path / "in" / f"mask_{name}.jpg"), disk, [cv2.IMWRITE_JPEG_QUALITY, 70])
    opened = open_paths([tmp_path / "in"])
    assert frames_of(opened.project) == {name: best}
    assert "2 hidden folders, 2 repeated links, 1 duplicate" in opened.report
    assert "passed over" in Editor(opened.project, name, "ada").remark
    status, _, told = edgeattnet("segment", tmp_path / "in", "-o", tmp_path / "out.json")
    (record,) = read_records(tmp_path / "out.json")
    assert (status, record.frame, record.shape) == (0, name, (768, 768))
    assert f"Took large/{name}.jpeg, and passed over" in told


def test_the_fits_and_the_jpeg_of_one_observation_are_one_frame(
    small_suns, picture, tmp_path, finish
):
    project = open_paths([picture(f"in/{NAME}.jpg").parent]).project
    finish(project, NAME)
    fits.writeto(tmp_path / "in" / f"{NAME}.fits", small_suns[0].counts[::-1])
    editor = Editor(open_paths([tmp_path / "in"]).project, NAME, "ada")
    assert (editor.file.suffix, editor.state) == (".fits", State.DONE)


def test_labels_keep_the_size_that_they_were_drawn_at(picture, tmp_path, finish):
    small = picture(f"in/{NAME}.jpg")
    finish(open_paths([small.parent]).project, NAME)
    picture(f"in/large/{NAME}.jpg", side=1024)
    assert frames_of(open_paths([tmp_path / "in"]).project) == {NAME: small}


@pytest.mark.parametrize("names", [("sun.jpg", "sun.png"), ("a/img_1.jpg", "b/img_1.jpg")])
def test_two_pictures_of_one_name_are_two_frames(picture, tmp_path, finish, edgeattnet, names):
    files = [picture(f"in/{name}", sun) for sun, name in enumerate(names)]
    opened = open_paths([tmp_path / "in"])
    assert "1 other picture" in opened.report
    assert sorted(frames_of(opened.project).values()) == files
    for name, file in frames_of(opened.project).items():
        finish(opened.project, name, sun=files.index(file))
    export_project(opened.project, tmp_path / "labels.json")
    assert edgeattnet("segment", tmp_path / "in", "-o", tmp_path / "model.json")[0] == 0
    for labels in ("labels.json", "model.json"):
        arguments = "--images", tmp_path / "in", "--project", tmp_path / "again"
        assert "Imported 2" in edgeattnet("import", tmp_path / labels, *arguments)[1]
    again = Project(tmp_path / "again")
    assert sorted(frames_of(again).values()) == files
    for name in again.frames():
        assert {Editor(again, name, who).frame.name for who in ("ada", "model")} == {name}
        assert len(again.headers(name)) == 2


def test_a_large_folder_is_not_read_through(picture, tmp_path, monkeypatch):
    first, second = (picture(f"{sun}.jpg", sun).read_bytes() for sun in (0, 1))
    for folder, content in (("a", first), ("b", second)):
        (tmp_path / "in" / folder).mkdir(parents=True)
        for number in range(150):
            (tmp_path / "in" / folder / f"img_{number}.jpg").write_bytes(content + bytes(number))
    opened_files, original = set(), Image.open
    monkeypatch.setattr(Image, "open", lambda f, **k: opened_files.add(str(f)) or original(f, **k))
    project = open_paths([tmp_path / "in"]).project
    assert 0 < len(opened_files) <= 16
    queue = Queue(project, "ada")
    before = len(queue.frames)
    open_frame(project, "img_77")
    assert queue.take_in_new_frames()
    assert len(queue.frames) == before + 1


@pytest.mark.parametrize("has_fingerprint", [True, False])
def test_labels_of_one_batch_are_refused_for_another(
    picture, tmp_path, finish, edgeattnet, has_fingerprint
):
    right, wrong = (picture(f"batch{sun}/img_1.jpg", sun).parent for sun in (0, 1))
    project, labels = open_paths([right]).project, tmp_path / "labels.json"
    finish(project, "img_1")
    export_project(project, labels)
    if not has_fingerprint:
        document = json.loads(labels.read_text())
        del document["images"][0]["edgeattnet"]
        labels.write_text(json.dumps(document))
    for command in ("catalog -o out.csv", "import --project p", "train -o m.safetensors"):
        word, option, name = command.split()
        status, _, told = edgeattnet(word, labels, "--images", wrong, option, tmp_path / name)
        assert (status, "is not the picture that ada labelled" in told) == (1, True), told
        assert not (tmp_path / name).exists()
    both = "--images", wrong, "--images", right
    assert edgeattnet("catalog", labels, *both, "-o", tmp_path / "out.csv")[0] == 0


@pytest.mark.parametrize(("step", "turn"), [(-1, 0), (-1, 180), (1, 180), (1, 25), (-1, -7.3)])
def test_published_labels_are_refused_for_a_turned_copy(data, tmp_path, edgeattnet, step, turn):
    image = cv2.imread(str(data / "labelled" / "images" / f"{NAME}.jpeg"), 0)[::step]
    Image.fromarray(image).rotate(turn).save(tmp_path / f"{NAME}.jpg")
    given = data / "labelled" / "labels.json", "--images", tmp_path
    for command, option in (("catalog", "-o"), ("import", "--project")):
        status, _, told = edgeattnet(command, *given, option, tmp_path / "a.csv")
        assert (status, f"{NAME}.jpg: is not the picture that" in told) == (1, True)


def test_an_export_is_not_imported_onto_another_picture(picture, tmp_path, finish, edgeattnet):
    project = open_paths([picture(f"in/{NAME}.jpg").parent]).project
    finish(project, NAME)
    export_project(project, labels := tmp_path / "labels.json")
    other, new = picture(f"other/{NAME}.jpg", sun=1), tmp_path / "new"
    status, _, told = edgeattnet("import", labels, "--images", other.parent, "--project", new)
    assert (status, f"{other}: is not the picture that ada labelled" in told) == (1, True)
    assert not Project(new).headers()


@pytest.mark.parametrize("name", [NAME, "img_1"])
def test_a_replaced_file_does_not_get_the_old_labels(picture, tmp_path, finish, name):
    project = open_paths([picture(f"in/{name}.jpg").parent]).project
    finish(project, name)
    Queue(project, "ada").note(name, flaw="cloud")
    (tmp_path / "in").rename(tmp_path / "moved")
    picture(f"in/{name}.jpg", sun=1)
    assert Queue(project, "ada").surveys[name].flaw is None
    with pytest.raises(InputError, match="its picture is gone"):
        Editor(project, name, "ada")
    (new,) = project.frames().keys() - {name}
    assert not Editor(project, new, "ada").labels.filaments
    assert Editor(open_paths([tmp_path / "moved"]).project, name, "ada").state is State.DONE


def test_a_png_export_beside_the_frames_is_not_taken_for_them(picture, tmp_path, finish):
    file = picture(f"in/train/{NAME}.jpg")
    project = open_paths([file.parent]).project
    finish(project, NAME)
    export_project(project, tmp_path / "in" / "masks", "png")
    opened = open_paths([tmp_path / "in"], Project(tmp_path / "new"))
    assert (frames_of(opened.project), opened.report) == ({NAME: file}, "Passed over 1 PNG export.")


@pytest.mark.parametrize("name", [NAME, "img_1"])
@pytest.mark.parametrize("change", ["parent", "rename", "copy", "rename the file"])
def test_work_is_found_again(picture, tmp_path, finish, name, change):
    file = picture(f"in/day/{name}.jpg")
    finish(open_paths([file.parent]).project, name)
    other = picture("other/img_1.jpg", sun=1).parent
    assert not open_paths([other]).project.headers()
    folder = {
        "parent": lambda: tmp_path / "in",
        "rename": lambda: file.parent.rename(tmp_path / "new"),
        "copy": lambda: shutil.copytree(file.parent, tmp_path / "new"),
        "rename the file": lambda: file.rename(file.with_name("best.jpg")).parent,
    }[change]()
    opened = open_paths([folder])
    assert (opened.frames, len(opened.project.frames())) == ({name}, 1)
    assert Editor(opened.project, name, "ada").state is State.DONE


def test_the_parent_of_two_labelled_folders_has_the_work_of_both(picture, tmp_path, finish):
    files = [picture(f"in/{sun}/img_1.jpg", sun) for sun in (0, 1)]
    editors = [finish(open_paths([f.parent]).project, "img_1", sun=files.index(f)) for f in files]
    project = open_paths([tmp_path / "in"]).project
    assert len(done(project)) == 2
    assert sorted(frames_of(project).values()) == files
    for name, file in frames_of(project).items():
        own = editors[files.index(file)].labels.filaments
        assert [one.mask for one in Editor(project, name, "ada").labels.filaments] == [
            one.mask for one in own
        ]
    assert {open_paths([file.parent]).project.folder for file in files} == {project.folder}
    refusals = []
    for editor in editors:  # a window that is still open on the merged project loses no edit
        try:
            editor.undo()
        except InputError as error:
            refusals.append(str(error))
    assert ["merged" in text for text in refusals] == [True]


@pytest.mark.parametrize("name", [NAME, "my sun"])
def test_uploaded_names_and_other_sizes_are_matched(picture, tmp_path, finish, edgeattnet, name):
    project = open_paths([picture(f"in/{name}.jpg").parent]).project
    area = finish(project, name).labels.filaments[0].mask.area
    export_project(project, labels := tmp_path / "labels.json", "coco")
    document = json.loads(labels.read_text())
    del document["images"][0]["edgeattnet"]
    document["images"][0]["file_name"] = f"images/7b20c4de__91fa03c6-{name.replace(' ', '_')}.jpg"
    labels.write_text(json.dumps(document))
    large = picture(f"large/{name}.jpg", side=1536).parent
    command = "import", labels, "--images", large, "--project", tmp_path / "p"
    status, _, told = edgeattnet(*command)
    assert (status, "labelled at 768 × 768" in told, "--rescale" in told) == (1, True, True)
    assert edgeattnet(*command, "--rescale")[1] == "Imported 1 record; 1 rescaled to the frames.\n"
    editor = Editor(Project(tmp_path / "p"), name, "ada")
    assert editor.labels.filaments[0].mask.area == 4 * area


def test_north_up_is_stated_once_and_reaches_the_catalogue(picture, tmp_path, finish, edgeattnet):
    folder, name = picture("in/sun_20150803_162103.jpg").parent, "sun_20150803_162103"
    project = open_paths([folder]).project
    assert finish(project, name).frame.may_be_mirrored

    def latitudes(*options):
        export_project(project, tmp_path / "labels.json")
        arguments = tmp_path / "labels.json", "--images", folder, "-o", tmp_path / "out.csv"
        status, _, told = edgeattnet("catalog", *arguments, *options)
        rows = [line.split(",") for line in (tmp_path / "out.csv").read_text().splitlines()]
        return status, all(row[rows[0].index("latitude")] for row in rows), "--north-up" in told

    assert latitudes() == (0, False, True)
    assert latitudes("--north-up") == (0, True, False)
    open_paths([folder], north_up=True)
    assert not Editor(project, name, "ada").frame.may_be_mirrored
    assert latitudes() == (0, True, False)
