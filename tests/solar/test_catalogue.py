import csv
import json
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import cv2
import numpy as np
import pytest
from astropy.table import QTable, Table

import napari_edgeattnet as ea
from napari_edgeattnet.coco import Record, State, write_records
from napari_edgeattnet.coco.pictures import Images
from napari_edgeattnet.evaluation.agreement import by_frame
from napari_edgeattnet.filaments import Chirality, Decider, Labels, Mask, edits
from napari_edgeattnet.project.schema import Kind, Verdict
from napari_edgeattnet.solar import plots
from napari_edgeattnet.solar.catalogue import Catalogue
from napari_edgeattnet.solar.hemispheres import hemispheric_rule
from napari_edgeattnet.solar.tracks import track_key


def changed(record, place, *new):
    return replace(record, labels=record.labels.replacing(record.labels.filaments[place], *new))


def catalogue(records, *arguments):
    found = Catalogue(*arguments, all_records=True)
    for own in by_frame(records):
        found.add(own)
    return found.table


@pytest.fixture
def records(turning):
    return [record for _, _, record in turning]


@pytest.fixture
def table_of(turning):
    files = Images.of(path for _, path, _ in turning)
    return lambda records: catalogue(records, files, pytest.fail)


def test_tracks_follow_rotation_through_a_split_and_a_miss(records, table_of):
    first, second, third = records
    whole = second.labels.filaments[0]
    middle = whole.spine[len(whole.spine) // 2]
    across = (whole.spine[0] - whole.spine[-1])[::-1] * (-0.2, 0.2)
    second = changed(
        changed(second, 5), 0, *edits.split(whole, middle + np.array([across, -across]))
    )
    tracks = table_of([first, second, third])["track"].tolist()
    assert len(set(tracks[:6])) == 6
    assert tracks[6:] == [tracks[0], *tracks[:5], *tracks[:6]]


def test_an_outline_in_the_sky_gets_no_place(records, turning):
    files, remarks = Images.of(path for _, path, _ in turning), []
    sky = edits.draw(Mask.of(np.ones((20, 60), bool)), records[0].shape)
    table = catalogue([changed(records[0], 0, sky)], files, pytest.fail, remarks.append)
    assert [(row["id"], row["area_pixels"]) for row in table[table["latitude"].mask]] == [
        (sky.id, 1200)
    ]
    assert remarks == [f"{records[0].frame}: annotation {sky.id} lies beyond the limb"]


def test_a_person_can_part_and_join_tracks(records, table_of):
    first, second, third = records
    parted, joined = second.labels.filaments[:2]
    second = changed(second, 0, parted.updated(track=track_key(second.frame, parted.id)))
    second = changed(
        second, 1, joined.updated(track=track_key(first.frame, first.labels.filaments[2].id))
    )
    a, b, c = np.reshape(
        table_of(
            [first, second, changed(third, 3, third.labels.filaments[3].updated(track="mine"))]
        )["track"].tolist(),
        (3, 6),
    )
    assert a[0] != b[0] == c[0]
    assert a[1] != b[1] == a[2] == c[1]
    assert c[3] == "mine" != b[3]


def test_each_track_votes_once_and_sources_are_not_pooled(records, table_of):
    first, second, third = records
    flipped = edits.set_class(third.labels.filaments[0], Chirality.LEFT)
    carried = third.labels.filaments[1].updated(class_by=Decider.CARRIED)
    third = changed(changed(third, 0, flipped), 1, carried)
    guesses = tuple(one.updated(class_by=Decider.MODEL) for one in first.labels.filaments[2:4])
    model = replace(first.under("model"), labels=Labels(guesses), state=State.PROPOSED)
    table = table_of([first, second, third, model, first.under("other")])
    assert set(table["track"][table["track_flips"]]) == {table["track"][0]}
    counts = hemispheric_rule(table)
    totals = {
        source: sum(sum(one[2:]) for one in counts if one.source == source) for source, *_ in counts
    }
    assert totals == {"People's classes": 6, "The model's classes": 2}
    signs = [one.chirality.sign for one in first.labels.filaments] * np.sign(table["latitude"][:6])
    assert sum(one.following for one in counts if one.source.startswith("People")) == sum(signs > 0)


@pytest.mark.parametrize("suffix", [".csv", ".ecsv", ".fits"])
def test_the_command_writes_units_and_keeps_text_as_text(edgeattnet, turning, tmp_path, suffix):
    _, path, record = turning[0]
    lost = replace(record, image=record.image | {"file_name": "lost.png", "id": 2}, name=None)
    write_records([record.under("=Zoë()"), lost], tmp_path / "labels.json")
    out = tmp_path / f"out{suffix}"
    status, printed, told = edgeattnet(
        "catalog", tmp_path / "labels.json", "--images", path.parent, "-o", out
    )
    assert (status, "lost.png: is not among" in told, "decided tracks" in printed) == (
        1,
        True,
        True,
    )
    table = Table.read(out, **({} if suffix == ".fits" else {"encoding": "utf-8"}))
    assert (
        table["latitude"].mask.tolist() == table["time"].mask.tolist() == [False] * 6 + [True] * 6
    )
    assert (
        table["area_pixels"][0] == table["area_pixels"][6] == record.labels.filaments[0].mask.area
    )
    if suffix == ".csv":
        assert next(csv.DictReader(out.read_text("utf-8").splitlines()))["annotator"] == "'=Zoë()"
    else:
        assert (table["length"].unit, table["longitude"].unit) == ("Mm", "deg")


def test_the_real_labels_show_the_hemispheric_rule(edgeattnet, data, tmp_path):
    folder, out = data / "labelled", tmp_path / "out.ecsv"
    assert (
        edgeattnet(
            "catalog", folder / "labels.json", "--images", folder, "-o", out, "--figures", tmp_path
        )[0]
        == 0
    )
    north, south = hemispheric_rule(Table(Table.read(out), masked=True))
    assert (north.share[0], south.share[0]) == pytest.approx((0.7, 0.7), abs=0.05)
    assert len(list(tmp_path.glob("*.pdf"))) == len(list(tmp_path.glob("*.png"))) == 3


def test_a_flip_is_found_where_a_frame_has_both_classes(records, table_of):
    first, second, _ = records
    dextral = second.labels.filaments[0]
    other = changed(second.under("other"), 0, edits.set_class(dextral, Chirality.LEFT))
    assert not table_of([second, other])["track_flips"].any()
    table = table_of([first, second, other])
    assert table["id"][table["track_flips"]].tolist() == [
        first.labels.filaments[0].id,
        *[dextral.id] * 2,
    ]


def test_a_frame_gives_one_set_of_rows(team, files):
    name = files[0].stem
    table, everyone = ea.catalog(team.folder), ea.catalog(team.folder, all_records=True)
    assert isinstance(table, QTable)
    own = table[table["frame"] == name]
    assert (len(own), set(own["annotator"]), set(own["class_by"])) == (6, {"consensus"}, {"chosen"})
    assert own["id"].tolist() == ea.catalog(team.folder)["id"][:6].tolist()
    assert len(everyone) == len(table) + 6 == 24
    assert table.meta["FRAMES"][0]["records"] == {"grace": "done", "truth": "done"}
    grace = team.load(name, "grace").header
    team.records(name).give(Verdict(kind=Kind.APPROVAL, reviewer="vera"), grace)
    own = ea.catalog(ea.read_labels(team.folder))[:6]
    assert set(own["annotator", "state", "approved_by"].iterrows()) == {
        ("grace", "approved", "vera")
    }


@pytest.mark.parametrize("suffix", [".csv", ".ecsv", ".fits"])
def test_rows_and_metadata_say_what_was_searched_and_how(
    edgeattnet, records, turning, tmp_path, suffix
):
    first, second, _ = records
    guess, aside, *_ = first.labels.filaments
    guess = guess.updated(class_by=Decider.ACCEPTED, class_probability=0.7, confidence=0.9)
    aside = edits.set_note(edits.set_type(edits.set_scope(aside, False), "quiescent"), "tiny")
    first = replace(first, labels=Labels((guess, aside)), model="mine", cuts={"score": 0.2})
    image = turning[0][0].frame().image.copy()
    image[::16] //= 2
    cv2.imwrite(str(striped := tmp_path / "20200608120000Bh.png"), image)
    spoiled = Record.of_frame(ea.read_frame(striped), striped.name, "truth", Labels((guess,)))
    write_records([first, replace(second, labels=Labels()), spoiled], tmp_path / "labels.json")
    out, images = tmp_path / f"out{suffix}", ("--images", turning[0][1].parent, "--images", striped)
    for _ in range(2):  # it replaces its own
        assert edgeattnet("catalog", tmp_path / "labels.json", *images, "-o", out)[0] == 0
    table = Table.read(out)
    meta = json.loads(Path(f"{out}.meta.json").read_text()) if suffix == ".csv" else table.meta
    frames, model, cuts = meta["FRAMES"], np.ravel(meta["MODELS"])[0], meta["CUTS"]
    if suffix == ".fits":
        frames, model, cuts = list(map(json.loads, frames)), json.loads(model), json.loads(cuts)
    assert [one["filaments"] for one in frames] == [2, 0, 1]
    assert (model, meta["VERSION"]) == (
        {"name": "mine", "cuts": {"score": 0.2}},
        version("napari-edgeattnet"),
    )
    assert cuts["track"]["longest_gap_days"] == 3
    assert list(map(str, table["in_scope"])) == ["True", "False", "True"]
    assert (table["confidence"][0], table["class_probability"][0]) == (0.9, 0.7)
    assert (table["type"][1], table["note"][1]) == ("quiescent", "tiny")
    assert (table["flaw"].mask.tolist(), table["flaw"][2][:7]) == ([True, True, False], "striped")
    assert table["carrington_rotation"][0] == 2231
    middle = np.mean(json.loads(table["spine"][0]), axis=0)
    assert middle == pytest.approx((table["longitude"][0], table["latitude"][0]), abs=1)


def test_python_does_what_the_commands_do(edgeattnet, files, tmp_path):
    (tmp_path / "bad.jpg").write_text("no picture")
    with pytest.warns(UserWarning, match=r"Skipped .*bad\.jpg"):
        records = list(ea.segment([files[0], tmp_path / "bad.jpg"]))
    with pytest.raises(ea.InputError, match=r"bad\.jpg"):
        list(ea.segment(tmp_path / "bad.jpg"))
    edgeattnet("segment", files[0], "-o", tmp_path / "model.json")
    edgeattnet("catalog", tmp_path / "model.json", "--images", files[0], "-o", tmp_path / "a.ecsv")
    ours, theirs = ea.catalog(records), QTable.read(tmp_path / "a.ecsv")
    for name in ("latitude", "area", "chirality", "confidence", "class_probability", "in_scope"):
        assert len(ours) > 0
        assert list(ours[name]) == list(theirs[name])
    assert 0 < ours["class_probability"].min() <= ours["class_probability"].max() <= 1
    assert ours.meta["MODELS"] == theirs.meta["MODELS"]
    assert ours.meta["MODELS"][0]["cuts"]


def test_without_times_the_figures_say_so(records):
    table = catalogue(records[:1], Images({}), lambda _: None)
    for figure in (plots.latitude_against_time(table), plots.hemispheres(table)):
        assert (figure.axes, figure.texts[0].get_text()[:11]) == ([], "No filament")


def test_no_records_give_an_empty_table():
    assert len(ea.catalog([])) == len(ea.tracks([])) == 0
