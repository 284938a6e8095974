"""The project in format_1 was written by the first release: see write.py there."""

import errno
import itertools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from napari_edgeattnet import files
from napari_edgeattnet.coco import State, read_records
from napari_edgeattnet.editing import Editor, commands
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import BarbStatus
from napari_edgeattnet.project import Project, export_project, import_records

OLD = Path(__file__).parent / "format_1"
FIRST, SECOND, THIRD = (f"20200{month}01120000Bh" for month in (1, 2, 3))
STATES = {
    (FIRST, "Ada"): State.DONE,
    (FIRST, "grace"): State.SENT_BACK,
    (FIRST, "survey"): State.DONE,
    (FIRST, "vera (resolution)"): State.APPROVED,
    (SECOND, "kso"): State.APPROVED,
    (SECOND, "KSO (2)"): State.DONE,
    (SECOND, "survey"): State.DONE,
    (THIRD, "Ada"): State.SKIPPED,
    (THIRD, "survey"): State.UNLABELLED,
    ("sun", "Ada"): State.DONE,
    ("sun", "survey"): State.DONE,
}


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(OLD, tmp_path / "old") / "project"


def states(project):
    return {(one.frame, one.author): one.state for one in project.headers()}


def content(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.json")}


def annotations(path):
    """Each as what was stored, and the numbers of what an export derives from its outline."""
    found = []
    for one in json.loads(path.read_text())["annotations"]:
        del one["id"]  # those that two records shared were made unique in an order that is gone
        notes, derived = one.get("edgeattnet", {}), []
        if notes.get("spine_by") in ("model", "accepted"):
            derived += one.pop("spine")
        for barb in notes.get("barbs", ()):
            if barb["status"] == "found":
                derived += [*barb.pop("root"), *barb.pop("tip"), barb.pop("width")]
        found.append((json.dumps(one, sort_keys=True), derived))
    return sorted(found)


def check_whole(project, tmp_path):
    assert states(project) == STATES
    export_project(project, tmp_path / "out.json")
    expected = annotations(OLD / "export.json")
    assert annotations(tmp_path / "out.json") == [
        (stored, pytest.approx(derived, abs=0.25)) for stored, derived in expected
    ]


def test_it_opens_whole_and_exports_what_it_did(old, tmp_path):
    project = Project(old)
    check_whole(project, tmp_path)
    assert {json.loads(text)["format"] for text in content(old).values()} == {2}
    comments = {key: Editor(project, *key).comments for key in [(FIRST, "grace"), (SECOND, "kso")]}
    (sent_back,), (answered,) = comments.values()
    assert (sent_back.author, sent_back.text) == ("vera", "Look at the barbs")
    assert project.load(FIRST, "grace").record.labels.find(sent_back.filament)
    assert (sent_back.is_open, answered.text, answered.is_open) == (True, "One is missing", False)
    assert Editor(project, THIRD, "ADA").comments[0].text == "thin cloud"
    marks = Editor(project, FIRST, "Ada").labels.filaments[0].marked_barbs
    assert {one.status for one in marks} == {BarbStatus.ADDED, BarbStatus.UNCERTAIN}


@pytest.mark.parametrize("frame", [FIRST, "sun"])
def test_masks_stay_on_their_filaments(old, frame):
    editor = Editor(Project(old), frame, "Ada")
    image = editor.frame.image
    for one in editor.labels.filaments:
        around = one.mask.grown(4) - one.mask
        inside, outside = (mask.box.cut(image)[mask.pixels].mean() for mask in (one.mask, around))
        assert inside < 0.97 * outside


def test_work_goes_on_by_the_new_rules(old):
    project = Project(old)
    grace, kso = Editor(project, FIRST, "grace"), Editor(project, SECOND, "kso")
    commands.toggle_done(grace, despite_faults=True)
    commands.select_next(kso)
    commands.delete(kso)
    kso.undo()
    assert (grace.state, kso.state) == (State.DONE, State.DONE)


def test_it_can_be_killed_at_every_step_and_run_twice(old, tmp_path, monkeypatch):
    whole = shutil.copytree(old.parent, tmp_path / "whole") / "project"
    Project(whole).headers()
    expected = content(whole)
    Project(whole).headers()
    assert content(whole) == expected

    def dying(function, steps):
        def run(*arguments, **options):
            if next(steps) == 0:
                raise KeyboardInterrupt
            return function(*arguments, **options)

        return run

    for step in itertools.count():
        killed = shutil.copytree(old.parent, tmp_path / str(step)) / "project"
        with monkeypatch.context() as patch:
            steps = itertools.count(step, -1)
            patch.setattr(files, "_rename", dying(files._rename, steps))
            patch.setattr(Path, "unlink", dying(Path.unlink, steps))
            try:
                Project(killed).headers()
                break
            except KeyboardInterrupt:
                pass
        Project(killed).headers()
        assert content(killed) == expected, step
    assert step > 30


def test_two_people_open_it_at_once(old, tmp_path):
    script = (
        "import sys; from napari_edgeattnet.project import Project; print(flush=True); input(); "
        "print(len(Project(sys.argv[1]).headers()))"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    people = [subprocess.Popen([sys.executable, "-c", script, old], **pipes) for _ in range(2)]
    for person in people:
        person.stdout.readline()
    for person in people:
        print(file=person.stdin, flush=True)
    assert [int(person.communicate()[0]) for person in people] == [len(STATES)] * 2
    check_whole(Project(old), tmp_path)


def test_on_a_read_only_drive_it_is_exported_and_not_edited(old, tmp_path, monkeypatch):
    def guarded(function):  # permissions do not bind a root user
        def run(path, *arguments, **options):
            if path.is_relative_to(old):
                raise PermissionError(errno.EROFS, "Read-only file system")
            return function(path, *arguments, **options)

        return run

    before = content(old)
    monkeypatch.setattr(Path, "mkdir", guarded(Path.mkdir))
    export_project(Project(old), tmp_path / "out.json")
    assert len(annotations(tmp_path / "out.json")) == len(annotations(OLD / "export.json"))
    with pytest.raises(InputError, match=r"Not saved.*Read-only"):
        commands.toggle_done(Editor(Project(old), FIRST, "Ada"))
    assert content(old) == before


def test_of_two_approved_records_the_later_stays_so(old):
    (path,) = old.glob(f"labels/{FIRST}*/Ada*")
    path.write_text(path.read_text().replace('"done"', '"approved"'))
    (earlier,) = old.glob(f"labels/{FIRST}*/vera*")
    os.utime(earlier, (1e9, 1e9))
    changed = {(FIRST, "Ada"): State.APPROVED, (FIRST, "vera (resolution)"): State.DONE}
    assert states(Project(old)) == STATES | changed


def test_its_export_is_imported_and_replaced(old, tmp_path):
    export = old.with_name("export.json")
    records, project = read_records(export), Project(tmp_path / "new")
    import_records(project, records, list(old.with_name("frames").iterdir()))
    assert list(states(project).values()).count(State.APPROVED) == 2
    for record in records:
        again = project.load(record.frame, record.author).reviewed.labels.filaments
        for one, other in zip(record.labels.filaments, again, strict=True):
            assert (one.mask, one.barbs) == (other.mask, other.barbs)
            assert np.array_equal(one.spine, other.spine)
    assert len(states(project)) == len(records)
    export.write_text(export.read_text().replace('"KSO"', '"KSO (2)"'))  # as the project has it
    assert export_project(Project(old), export).startswith("Exported 4")
