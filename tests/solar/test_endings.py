"""How tracks end, on a generated Sun from which filaments are taken away."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from astropy.table import Table

import napari_edgeattnet as ea
from napari_edgeattnet.coco import Record, State, write_records
from napari_edgeattnet.filaments import Box, Labels, Mask, edits
from napari_edgeattnet.project import Project, import_records
from napari_edgeattnet.project.confirmations import confirm
from napari_edgeattnet.solar.endings import Confirmation
from napari_edgeattnet.solar.tracks import track_key


def without(image, filament):
    hole = filament.mask.grown(9).within(Box.of_frame(image.shape))
    return cv2.inpaint(image, hole.astype("u1"), 5, cv2.INPAINT_TELEA)


def saved(folder, name, image, filaments):
    cv2.imwrite(str(path := folder / f"{name}.png"), image)
    record = Record.of_frame(ea.read_frame(path), path.name, "ada", Labels(tuple(filaments)))
    return replace(record, state=State.DONE, found_in=(path,))


@pytest.fixture
def first(turning):
    return replace(turning[0][2], found_in=(turning[0][1],))


def endings(*records):
    table = ea.tracks(records)
    return table[table["last_frame"] == records[0].frame]


def test_only_what_the_image_lacks_has_vanished(first, turning, tmp_path):
    sun, path, record = turning[1]
    gone, _unlabelled, parted, *rest = record.labels.filaments
    parted = parted.updated(track=track_key(record.frame, parted.id))
    second = saved(tmp_path, path.stem, without(sun.frame().image, gone), [parted, *rest])
    table = endings(first, second)
    assert table["ending"].tolist() == ["vanished", "no frame", "merged"]
    assert [time[11:13] for time in table["last_visible"][:2]] == ["06", "14"]
    assert table["ending_frame"][0] == second.frame


def test_a_scrap_does_not_carry_on_a_vanished_track(first, turning, tmp_path):
    sun, path, record = turning[1]
    whole, *rest = record.labels.filaments
    scrap = edits.draw(Mask.of_stroke(whole.spine[:3], 12) & whole.mask, record.shape)
    assert not endings(first, saved(tmp_path, path.stem, sun.frame().image, [scrap, *rest]))
    second = saved(tmp_path, path.stem, without(sun.frame().image, whole), [scrap, *rest])
    assert endings(first, second)["ending"].tolist() == ["vanished"]


@pytest.mark.parametrize("spoil", ["stripes", "cloud"])
def test_a_poor_frame_decides_nothing_but_a_good_one_after_it_does(first, turning, tmp_path, spoil):
    later = []
    for sun, path, record in turning[1:]:
        gone, *rest = record.labels.filaments
        image = without(sun.frame().image, gone)
        if not later and spoil == "stripes":
            image[::16] //= 2
        elif not later:
            cloud = gone.mask.grown(90).within(Box.of_frame(image.shape)).astype("f4")
            image = (image * (1 - 0.2 * cv2.blur(cloud, (99, 99)))).astype("u1")
        later.append(saved(tmp_path, path.stem, image, rest))
    assert endings(first, later[0])["ending"].tolist() == ["poor frame"]
    assert endings(first, *later)["ending"].tolist() == ["vanished"]


def test_the_limb_and_a_long_gap_end_tracks(first, turning, tmp_path):
    image = turning[0][0].frame().image
    western = edits.draw(Mask.of_stroke(np.array([[1750.0, 950], [1760, 1100]]), 9), first.shape)
    first = replace(first, labels=Labels((western,)))
    for name, ending in (("20200608060000Bh", "limb"), ("20200610060000Bh", "no frame")):
        assert endings(first, saved(tmp_path, name, image, []))["ending"].tolist() == [ending]


@pytest.mark.parametrize("suffix", [".csv", ".ecsv", ".fits"])
def test_a_projects_tracks_say_who_confirmed(edgeattnet, first, turning, tmp_path, suffix):
    sun, path, record = turning[1]
    one, other, *rest = record.labels.filaments
    second = saved(tmp_path, path.stem, without(without(sun.frame().image, one), other), rest)
    project = Project(tmp_path / "project")
    import_records(project, [first, second], [*first.found_in, *second.found_in])
    row = ea.catalog([first])[0]
    place = row["longitude"].value.item(), row["latitude"].value.item()
    confirm(project, Confirmation(first.frame, place, False, "ada"))
    confirm(project, Confirmation(first.frame, place, True, "vera"))
    out = "-o", tmp_path / "out.ecsv", "--tracks", tmp_path / f"tracks{suffix}"
    status, printed, _ = edgeattnet("catalog", project.folder, *out)
    assert (status, "6 tracks" in printed, "2 vanished" in printed) == (0, True, True)
    table = Table.read(out[3])
    assert table["confirmed"].mask.tolist() == [False] + [True] * 5
    assert (table["confirmed"][0] in (True, "True"), table["confirmed_by"][0]) == (True, "vera")
    assert "catalogue's name too" in edgeattnet("catalog", project.folder, *out[:3], out[1])[2]
    assert "is not a catalogue" in edgeattnet("catalog", project.folder, "-o", out[3])[2]


def test_the_real_filament_of_4_august_2015_vanishes(edgeattnet, data, tmp_path):
    """Its spine was drawn here by eye (model-labelled), so that no weights matter."""
    spines = {
        "20150804_183249": [[1540, 1265], [1575, 1315], [1625, 1318], [1690, 1280], [1750, 1215]],
        "20150805_173615": [],
    }
    records = []
    for stamp, spine in spines.items():
        frame = ea.read_frame(data / "bbso" / f"bbso_halph_fl_{stamp}.jpg", north_up=True)
        own = [edits.draw(Mask.of_stroke(np.array(spine, float), 9), frame.shape)] if spine else []
        records.append(Record.of_frame(frame, f"{frame.name}.jpg", "a", Labels(tuple(own))))
    write_records(records, tmp_path / "labels.json")
    (row,) = ea.tracks(tmp_path / "labels.json", data / "bbso", north_up=True)
    assert row["ending"] == "vanished"
    assert (row["longitude"].value, row["latitude"].value) == pytest.approx((42, -12), abs=3)
