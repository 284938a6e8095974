import errno
import json
import shutil
from contextlib import suppress

import numpy as np
import pytest

from napari_edgeattnet.coco import State, read_records
from napari_edgeattnet.coco.annotations import annotation_of
from napari_edgeattnet.editing import Editor, commands, gestures
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Chirality, curves
from napari_edgeattnet.project import Project, add_files, export_project, import_records
from napari_edgeattnet.review import Session


def content(labels):
    filaments = {
        one.id: (annotation_of(one, with_anatomy=True), one.in_scope) for one in labels.filaments
    }
    return json.loads(json.dumps([filaments, len(labels.rejected)]))


def random_edit(editor, random):
    filament = editor.labels.filaments[random.integers(len(editor.labels.filaments))]
    editor.select(filament)
    point = filament.spine[random.integers(len(filament.spine))]
    step = curves.unit(random.normal(size=2)) * random.uniform(15, 40)
    outwards, across = np.array([point, point + step]), np.array([point - step, point + step])
    choices = [
        lambda: gestures.shape(editor, outwards, 3).apply(editor),
        lambda: gestures.shape(editor, across, 3).apply(editor),
        lambda: gestures.spine(editor, outwards, 3).apply(editor),
        lambda: gestures.brush(editor, across, 6, random.choice(["paint", "erase", "new"])).apply(
            editor
        ),
        lambda: commands.set_class(editor, Chirality(random.integers(1, 4))),
        lambda: commands.refit(editor, looser=random.random() < 0.5),
        lambda: [commands.remove_barb(editor, filament, barb) for barb in filament.barbs[:1]],
        lambda: [commands.doubt_barb(editor, filament, barb) for barb in filament.barbs[-1:]],
        lambda: commands.toggle_scope(editor),
        lambda: commands.toggle_done(editor),
        lambda: len(editor.labels.filaments) > 3 and commands.delete(editor),
    ]
    with suppress(InputError):
        choices[random.integers(len(choices))]()


@pytest.mark.parametrize("seed", range(3))
def test_every_edit_is_saved_and_undoes_and_redoes_in_order(editor, labelled, seed):
    def stored():
        return labelled.load(editor.frame.name, "ada").record.labels.described(editor.frame)

    random, past = np.random.default_rng(seed), [editor.labels]
    while len(past) < 25:
        random_edit(editor, random)
        if editor.labels is not past[-1]:
            past.append(editor.labels)
            assert content(stored()) == content(editor.labels), editor.history.now.action
    for travel, expected in ((editor.undo, past[-2::-1]), (editor.redo, past[1:])):
        for labels in expected:
            travel()
            assert editor.labels is labels
        assert content(stored()) == content(editor.labels)


def test_a_full_disk_keeps_the_last_good_file(editor, labelled, files, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    commands.select_next(editor)
    commands.delete(editor)
    before = editor.labels
    editor.select(before.filaments[0])
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(InputError, match=r"Not saved.*No space left"):
        commands.delete(editor)
    assert editor.labels is before
    assert content(Editor(labelled, files[0], "ada").labels) == content(before)
    assert not list(labelled.folder.rglob("*.part"))


def test_two_windows_never_silently_overwrite_each_other(editor, labelled, files):
    other = Editor(labelled, files[0], "ada")
    for one in (editor, other):
        commands.select_next(one)
    commands.delete(editor)
    with pytest.raises(InputError, match="another window"):
        commands.set_class(other, Chirality.LEFT)
    assert content(other.labels) == content(editor.labels)


def test_paint_far_from_the_old_box_is_exported(editor, labelled, tmp_path):
    commands.select_next(editor)
    gestures.brush(editor, np.array([[2040.0, 5.0]]), 6, "paint").apply(editor)
    export_project(labelled, tmp_path / "out.json")
    (record,) = (
        one for one in read_records(tmp_path / "out.json") if one.frame == editor.frame.name
    )
    assert record.annotator == "ada"
    assert record.labels.find(editor.selected.id).to_mask()[5, 2040]


def test_editing_one_of_two_overlapping_filaments_leaves_the_other(editor):
    under = editor.labels.filaments[0]
    gestures.brush(editor, under.spine, 10, "new").apply(editor)
    gestures.brush(editor, under.spine[:9], 20, "erase").apply(editor)
    assert editor.labels.filaments[0] is under
    assert not editor.selected.mask.contains(under.spine[3])


def test_importing_again_changes_nothing(labelled, labels_file, files):
    editor = Editor(labelled, files[0], "truth")
    commands.select_next(editor)
    commands.delete(editor)
    before = {path: path.read_bytes() for path in labelled.folder.rglob("*.json")}
    result = import_records(labelled, read_records(labels_file), files)
    assert str(result).startswith("Imported 0 records; 2 already in the project; 1 not imported")
    assert {path: path.read_bytes() for path in labelled.folder.rglob("*.json")} == before


@pytest.mark.parametrize("name", ["../../out", "C:\\x", "CON", "é" * 300, "<b>"])
def test_no_name_leads_out_of_the_project(labelled, files, tmp_path, name):
    editor = Editor(labelled, files[0], name)
    commands.toggle_done(editor)
    assert [path.name for path in tmp_path.iterdir()] == ["project"]
    assert Editor(labelled, files[0], name).state is State.IN_PROGRESS


def test_a_project_moves_alone_or_with_its_frames(files, tmp_path):
    (tmp_path / "a").mkdir()
    add_files(Project(tmp_path / "a" / "p"), [tmp_path / shutil.copy(files[0], tmp_path / "a")])
    shutil.copytree(tmp_path / "a" / "p", tmp_path / "alone")
    assert Project(tmp_path / "alone").frames()[files[0].stem][0].exists()
    (tmp_path / "a").rename(tmp_path / "b")
    assert Project(tmp_path / "b" / "p").frames()[files[0].stem][0].exists()


def test_a_read_only_project_can_be_looked_at_and_says_why_it_cannot_be_edited(
    labelled, monkeypatch
):
    def denied(*_, **__):
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr("pathlib.Path.mkdir", denied)  # permissions do not bind a root user
    session = Session(labelled, "ada")
    session.step(1)
    session.close()
    with pytest.raises(InputError, match=r"Not saved.*Permission denied"):
        commands.toggle_done(session.editor)
