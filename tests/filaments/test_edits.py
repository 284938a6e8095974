from dataclasses import replace

import numpy as np
import pytest

from napari_edgeattnet import InputError
from napari_edgeattnet.filaments import BarbStatus, Box, Chirality, Decider, Mask, curves, edits

SHAPE = (2048, 2048)
BODY = Mask.of_stroke([[100, 200], [300, 200]], 14)
THREAD = Mask.of_stroke([[200, 200], [225, 230]], 5)


def contrast_of(*dark):
    noise = np.random.default_rng(0).normal(0, 0.5, SHAPE).astype(np.float32)
    return noise - np.float32(6) * Mask.union(dark).within(Box.of_frame(SHAPE))


CONTRAST = contrast_of(BODY, THREAD)


@pytest.fixture
def plain():
    return edits.draw(BODY, SHAPE)


@pytest.fixture
def barbed():
    return edits.draw(BODY | THREAD, SHAPE)


def test_an_added_barb_snaps_to_its_thread_and_tapers(plain):
    filament = edits.add_barb(plain, [202, 199], [228, 227], CONTRAST)
    [barb] = filament.barbs
    assert (barb.status, barb.bearing) == (BarbStatus.ADDED, Chirality.RIGHT)
    added = filament.mask - BODY
    assert added.shared_area(THREAD) / added.area > 0.75
    assert added.within(Box(0, 211, 999, 212)).sum() > added.within(Box(0, 226, 999, 227)).sum()


def test_a_barb_stops_at_a_neighbour(plain):
    neighbour = Mask.of_stroke([[100, 222], [300, 222]], 6)
    filament = edits.add_barb(plain, [200, 200], [225, 235], CONTRAST, neighbour)
    assert filament.mask.area > BODY.area
    assert not filament.mask.shared_area(neighbour)
    assert len(filament.mask.pieces()) == 1


def test_removing_a_barb_leaves_the_body(barbed):
    filament = edits.remove_barb(barbed, barbed.barbs[0])
    assert not filament.barbs
    assert not BODY - filament.mask
    assert (filament.mask - BODY).area < 15


def test_aiming_moves_the_barb(barbed):
    filament = edits.aim_barb(barbed, barbed.barbs[0], np.array([185.0, 228]), CONTRAST)
    assert [barb.bearing for barb in filament.barbs] == [Chirality.LEFT]
    assert not filament.mask.contains([222, 226])[0]
    assert len(filament.mask.pieces()) == 1


@pytest.mark.parametrize("refit", [edits.loosen, edits.tighten])
def test_decisions_on_barbs_outlast_later_edits(barbed, refit):
    filament = edits.remove_barb(barbed, barbed.barbs[0])
    filament = edits.add_barb(filament, [140, 200], [146, 190], CONTRAST)
    filament = edits.add_barb(filament, [260, 200], [245, 180], CONTRAST)
    filament = edits.doubt_barb(filament, max(filament.barbs, key=lambda barb: barb.tip))
    for _ in range(3):
        filament = refit(filament, CONTRAST)
    marked = sorted((barb.tip, barb.status) for barb in filament.barbs if barb.status != "found")
    assert [status for _, status in marked] == ["added", "uncertain"]
    assert not filament.mask.contains([216, 219])[0]


def test_an_uncertain_barb_is_no_evidence(barbed, frame):
    doubted = edits.doubt_barb(barbed, barbed.barbs[0])
    assert barbed.described(frame).evidence.right == 1
    assert doubted.described(frame).evidence.right == 0
    assert abs(doubted.handedness) < barbed.handedness / 4
    assert edits.doubt_barb(doubted, doubted.barbs[0]).described(frame).evidence.right == 1


def test_tightening_and_loosening_go_towards_the_dark(plain):
    fat, thin = (edits.draw(BODY.grown(by), SHAPE) for by in (3, -3))
    assert edits.tighten(fat, CONTRAST).mask.iou(BODY) > fat.mask.iou(BODY) + 0.05
    assert edits.loosen(thin, CONTRAST).mask.iou(BODY) > thin.mask.iou(BODY) + 0.05
    for _ in range(20):
        plain = edits.tighten(plain, CONTRAST)
    assert len(plain.mask.pieces()) == 1


def test_splitting_loses_no_pixel_and_shares_out_the_spine(barbed):
    barbed = edits.draw_spine(barbed, np.array([[100, 201], [300, 201]]))
    large, small = edits.split(barbed, np.array([[160, 180], [162, 220]]))
    assert large.mask | small.mask == barbed.mask
    assert not large.mask.shared_area(small.mask)
    assert large.id == barbed.id != small.id
    assert small.spine[:, 0].max() < 163 < large.spine[:, 0].min() + 4
    assert large.spine_by is small.spine_by is Decider.CHOSEN
    with pytest.raises(InputError, match="right across"):
        edits.split(barbed, np.array([[160, 180], [160, 200]]))


def test_merging_follows_the_dark_channel_and_keeps_a_chosen_class(plain):
    far = edits.set_class(edits.draw(Mask.of_stroke([[370, 200], [400, 200]], 14), SHAPE), 1)
    channel = Mask.of_stroke([[305, 200], [335, 216], [365, 200]], 6)
    merged = edits.merge(plain, far, contrast_of(BODY, far.mask, channel))
    assert len(merged.mask.pieces()) == 1
    assert merged.mask.contains([[335, 214], [335, 200]]).tolist() == [True, False]
    assert (merged.chirality, merged.class_by) == (Chirality.LEFT, Decider.CHOSEN)


def test_what_a_person_set_stays_and_contradictions_show(plain, frame):
    filament = edits.set_class(edits.draw_spine(plain, np.array([[100, 200], [300, 200]])), 1)
    spine = filament.spine
    assert not filament.spine_is_contradicted
    for x in (130, 170, 210, 250):
        filament = edits.paint(filament, Mask.of_stroke([[x, 200], [x + 20, 222]], 5))
    filament = edits.paint(filament, Mask.of_stroke([[300, 200], [400, 200]], 14))
    filament = filament.described(replace(frame, disk=replace(frame.disk, x=200, y=200)))
    assert filament.chirality is Chirality.LEFT
    assert np.array_equal(filament.spine, spine)
    assert filament.class_is_contradicted
    assert filament.spine_is_contradicted
    assert curves.length(edits.reset_spine(filament).spine) > 290


def test_dragging_the_spine_moves_only_the_part_nearby(plain):
    spine = edits.drag_spine(plain, [200, 200], [200, 206]).spine
    assert spine[:, 1].max() == pytest.approx(206, abs=0.5)
    assert spine[[0, -1]] == pytest.approx(plain.spine[[0, -1]], abs=0.1)
