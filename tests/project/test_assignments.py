import json
import shutil
import tempfile
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.project import Project

PEOPLE = ["ada", "bo", "cy", "di"]


@given(st.integers(0, 40), st.integers(2, 4), st.floats(0, 1))
def test_every_frame_goes_to_somebody_and_the_share_asked_for_to_two(count, people, twice):
    frames = [f"{number:02}" for number in range(count)]
    with tempfile.TemporaryDirectory() as folder:
        assignments = Project(folder).assignments
        assignments.share_out(frames, PEOPLE[:people], twice)
        shares = Project(folder).assignments.by_person()
        assert assignments.share_out(frames, PEOPLE[:people], twice) == {}
    holders = Counter(frame for own in shares.values() for frame in own)
    doubled = round(twice * count)
    assert sorted(holders) == frames
    assert sorted(holders.values()) == [1] * (count - doubled) + [2] * doubled
    sizes = [len(shares.get(person, ())) for person in PEOPLE[:people]]
    assert max(sizes) - min(sizes) <= 2 + count // 8


def test_frames_are_taken_back_and_given_anew_under_one_spelling(tmp_path):
    assignments = Project(tmp_path).assignments
    assignments.share_out(list("abcd"), ["Ada", "bo", " ADA"])
    assert assignments.withdraw(list("bc"), ["ada"]) == {"Ada": ["b"]}
    assert assignments.share_out(list("abcde"), ["BO"]) == {"bo": ["b", "e"]}
    assert assignments.by_person() == {"Ada": {"a"}, "bo": set("bcde")}
    with pytest.raises(InputError, match="two people"):
        assignments.share_out(list("abcd"), ["ada", "ADA"], twice=0.5)


def test_two_leads_on_machines_that_sync_both_count(tmp_path):
    Project(tmp_path / "here").assignments.share_out(["a"], ["ada"])
    Project(tmp_path / "there").assignments.share_out(["b"], ["ada"])
    shutil.copytree(tmp_path / "there/assignments", tmp_path / "here/assignments (conflicted copy)")
    assert Project(tmp_path / "here").assignments.by_person() == {"ada": {"a", "b"}}


def test_the_lead_assigns_and_sees_who_has_done_what(team, files, edgeattnet):
    project = ["--project", team.folder]
    told = edgeattnet("assign", *project, "--to", "Grace", "--to", "[b]bo", "--twice", 100)[1]
    assert told == "Frames assigned: grace 2, [b]bo 3.\n"  # she has done the first
    assert edgeattnet("assign", files[2], *project, "--withdraw", "--to", "grace")[0] == 0
    first, second, _ = (file.stem for file in files)
    assert json.loads(edgeattnet("progress", *project, "--json")[1])["grace"] == {
        "assigned": [second],
        "states": {first: "done", second: "proposed"},
    }
    rows = [line.split() for line in edgeattnet("progress", *project)[1].splitlines()]
    assert rows[1:3] == [["[b]bo", *"3300000"], ["grace", *"1100100"]]
