"""A barb is its shape: what a person does to barbs shows in the polygon alone."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from napari_edgeattnet.coco import read_records
from napari_edgeattnet.filaments import (
    Barb,
    BarbStatus,
    Box,
    Chirality,
    Filament,
    Mask,
    Outline,
    curves,
    edits,
)
from napari_edgeattnet.filaments.checks import faults
from napari_edgeattnet.frames import Stages, read_frame

SHAPE = (2048, 2048)
BODY = Mask.of_stroke([[900, 1000], [1100, 1000]], 12)
ENVELOPE = Mask.of_stroke([[900, 1000], [1100, 1000]], 34)
NOISE = np.random.default_rng(0).normal(0, 0.5, SHAPE).astype(np.float32)


def contrast_of(*dark):
    return NOISE - np.float32(6) * Mask.union(dark).within(Box.of_frame(SHAPE))


def exported(filament):
    """What another tool gets: the polygon, and nothing else."""
    return Filament(Outline({"segmentation": filament.outline.geometry["segmentation"]}, SHAPE))


def tips(filament):
    return np.array([barb.tip for barb in filament.barbs]).reshape(-1, 2)


def thread(x, across, along):
    return Mask.of_stroke([[x, 1000], [x + along, 1000 + across]], 4)


@settings(max_examples=25)
@given(st.floats(930, 1070), st.sampled_from([-1, 1]), st.floats(12, 22), st.floats(0.5, 1.4))
def test_a_barb_inside_a_wide_outline_is_cut_free(x, side, height, slope):
    tip = np.array([x + slope * height, 1000 + side * height])
    contrast = contrast_of(BODY, thread(x, side * height, slope * height))
    filament = edits.add_barb(edits.draw(ENVELOPE, SHAPE), [x, 1000], tip, contrast)
    barb = min(exported(filament).barbs, key=lambda one: np.linalg.norm(tip - one.tip))
    assert np.linalg.norm(tip - barb.tip) < 5
    assert barb.bearing is Chirality.of_sign(side)
    assert filament.mask.pieces() == [filament.mask.filled()]
    assert not BODY.grown(-3) - filament.mask
    changed = (filament.mask - ENVELOPE) | (ENVELOPE - filament.mask)
    assert (
        curves.nearest(curves.resampled(np.array([[x, 1000], tip])), changed.points)[0].max() < 20
    )


def test_barbs_side_by_side_all_show():
    places = (950, 962, 974, 986)
    contrast = contrast_of(BODY, *(thread(x, 16, 12) for x in places))
    filament = edits.draw(ENVELOPE, SHAPE)
    for x in places:
        filament = edits.add_barb(filament, [x, 1000], [x + 12, 1016], contrast)
    wanted = np.array([[x + 12, 1016] for x in places])
    assert curves.nearest(tips(exported(filament)), wanted)[0].max() < 4
    assert not filament.hidden_barbs


def test_a_barb_stands_out_rather_than_cut_a_darker_body():
    body = Mask.of_stroke([[900, 1000], [1100, 1000]], 24)
    contrast = contrast_of(body) - np.float32(3) * thread(1000, 15, 8).within(Box.of_frame(SHAPE))
    contrast = np.maximum(contrast, contrast_of(body).clip(max=-3))
    filament = edits.add_barb(edits.draw(body, SHAPE), [1000, 1000], [1008, 1015], contrast)
    assert len(exported(filament).barbs) == 1
    assert not body.grown(-2) - filament.mask


def test_a_drag_within_a_blunt_barb_draws_it_finely():
    blunt = edits.draw(BODY | Mask.of_stroke([[1000, 1000], [1012, 1022]], 16), SHAPE)
    filament = edits.add_barb(
        blunt, [1000, 1000], [1012, 1021], contrast_of(BODY, thread(1000, 22, 12))
    )
    assert tips(exported(filament)) == pytest.approx(np.array([[1012, 1021]]), abs=3)
    assert len(filament.barbs) == 1


def test_a_barb_that_outreaches_a_short_end_shows_if_the_body_goes_on():
    contrast = contrast_of(Mask.of_stroke([[900, 1000], [1140, 1000]], 12), thread(1092, 20, 12))
    filament = edits.add_barb(edits.draw(BODY, SHAPE), [1092, 1000], [1104, 1020], contrast)
    assert tips(exported(filament)) == pytest.approx(np.array([[1104, 1020]]), abs=3)
    assert len(filament.barbs) == 1


@pytest.fixture
def close_pair():
    """Two barbs on one mound, so that each lies within the other's width."""
    mound = Mask.of_stroke([[1000, 1004], [1007, 1004]], 18)
    prongs = (Mask.of_stroke([[x, 1004], [x, 1024]], 4) for x in (1000, 1007))
    filament = edits.draw(Mask.union([BODY, mound, *prongs]), SHAPE)
    assert len(filament.barbs) == 2
    return filament


@pytest.mark.parametrize("place", [0, 1])
@pytest.mark.parametrize("edit", ["remove", "aim", "doubt"])
def test_an_edit_of_one_of_two_close_barbs_spares_the_other(close_pair, edit, place):
    barb, other = close_pair.barbs[place], close_pair.barbs[1 - place]
    away = np.add(barb.tip, 2 * np.subtract(barb.tip, other.tip))
    edited = {
        "remove": lambda: edits.remove_barb(close_pair, barb),
        "aim": lambda: edits.aim_barb(close_pair, barb, away, NOISE),
        "doubt": lambda: edits.doubt_barb(close_pair, barb),
    }[edit]()
    prong = Mask.of_stroke([[other.tip[0], 1014], other.tip], 6)
    assert edited.mask & prong == close_pair.mask & prong
    for seen in (edited, exported(edited)):
        assert len(seen.barbs) == (1 if edit == "remove" else 2)
        assert curves.nearest(tips(seen), np.array(other.tip))[0] < 1.5


def test_dragging_the_spine_keeps_the_barbs():
    stubs = thread(980, 10, 9), thread(1004, -10, 9)
    filament = edits.draw(Mask.union([BODY, *stubs]), SHAPE)
    assert {barb.bearing for barb in filament.barbs} == {Chirality.LEFT, Chirality.RIGHT}
    for pull in (-8, -5, 5, 8):
        dragged = edits.drag_spine(filament, [1000, 1000], [1000, 1000 + pull])
        assert curves.nearest(tips(dragged), tips(filament))[0].max() < 4.5


def test_a_spine_drawn_up_a_branch_makes_it_the_end_and_passes_the_checks(frame):
    fork = edits.draw(BODY | Mask.of_stroke([[1040, 1000], [1070, 1045]], 10), SHAPE)
    drawn = edits.draw_spine(fork, np.array([[897, 1000], [1040, 1000], [1072, 1048]]))
    assert tips(drawn) == pytest.approx(np.array([[1105, 1000]]), abs=4)
    assert not faults(drawn, Stages(frame))


def test_no_check_discards_a_spine_that_a_person_drew(frame):
    astray = edits.draw_spine(edits.draw(BODY, SHAPE), np.array([[900, 1000], [1100, 1040]]))
    assert faults(astray, Stages(frame)) == [("The spine does not fit the outline", None)]


def test_a_stored_mark_stays_as_it_is_and_is_pointed_out_until_it_is_drawn_again(frame):
    mark = Barb((1000, 1008), (1010, 1017), 6, status=BarbStatus.ADDED)
    stored = replace(edits.draw(ENVELOPE, SHAPE), marked_barbs=(mark,)).described(frame)
    assert (stored.mask, stored.barbs) == (ENVELOPE, (replace(mark, bearing=Chirality.RIGHT),))
    assert faults(stored, Stages(frame)) == [("The outline hides an added barb", None)]
    again = edits.add_barb(stored, [995, 1003], mark.tip, NOISE)
    assert (len(again.marked_barbs), again.hidden_barbs) == (1, [])


def test_real_barbs_are_cut_back_into_their_envelopes(data):
    record = read_records(data / "labelled" / "labels.json")[3]
    contrast = Stages(read_frame(data / "labelled" / "images" / record.image["file_name"])).contrast
    shown = []
    for true in record.labels.filaments:
        envelope = edits.draw(true.mask.grown(9).grown(-8).filled(), SHAPE)
        for barb in true.outline.barbs[:6]:
            added = edits.add_barb(envelope, barb.root, barb.tip, contrast)
            shown.append(any(np.linalg.norm(tips(exported(added)) - barb.tip, axis=1) <= 6))
    assert len(shown) > 15
    assert np.mean(shown) >= 0.9
