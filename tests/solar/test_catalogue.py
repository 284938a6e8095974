import csv
from dataclasses import replace

import numpy as np
import pytest
from astropy.table import Table

from napari_edgeattnet.coco import State, write_records
from napari_edgeattnet.coco.pictures import Images
from napari_edgeattnet.filaments import Chirality, Decider, Labels, Mask, edits
from napari_edgeattnet.solar.catalogue import catalogue
from napari_edgeattnet.solar.hemispheres import hemispheric_rule
from napari_edgeattnet.solar.tracks import track_key


def changed(record, place, *new):
    return replace(record, labels=record.labels.replacing(record.labels.filaments[place], *new))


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
    carried = third.labels.filaments[1].updated(chirality=Chirality.RIGHT, class_by=Decider.CARRIED)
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
