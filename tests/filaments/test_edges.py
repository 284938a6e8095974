"""Redrawing, carving, tightening and loosening."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import napari_edgeattnet as ea
from napari_edgeattnet.filaments import Box, Mask, curves, edits
from napari_edgeattnet.filaments.outline import rings

SHAPE = (2048, 2048)
TRUE = Mask.of_stroke([[100, 200], [300, 200]], 20)
NOISE = np.random.default_rng(0).normal(0, 0.5, SHAPE).astype(np.float32)
CONTRAST = NOISE - np.float32(6) * TRUE.within(Box.of_frame(SHAPE))
BULGE, BITE = Mask.of_stroke([[200, 208]], 24), Mask.of_stroke([[200, 214]], 22)


def changed(before, after):
    return (before.mask - after.mask) | (after.mask - before.mask)


def is_one_solid_piece(mask):
    return mask.pieces() == [mask.filled()]


@pytest.mark.parametrize("wrong", [TRUE | BULGE, TRUE - BITE])
@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize("miss", [-2, 2])
def test_a_redrawn_edge_snaps_to_the_image_and_changes_nothing_else(wrong, way, miss):
    before = edits.draw(wrong, SHAPE)
    after = edits.redraw(before, np.array([[180, 210 + miss], [220, 210 + miss]])[::way], CONTRAST)
    assert changed(after, edits.draw(TRUE, SHAPE)).area <= 55  # the stroke itself is off by 80
    assert Box(175, 201, 225, 225).contains(changed(before, after).points).all()


def test_a_stroke_round_an_end_moves_that_end():
    filament = edits.draw(TRUE, SHAPE)
    for x in (275, 330):
        stroke = np.array([[260, 190], [x, 190], [x + 5, 200], [x, 210], [260, 210]])
        assert edits.redraw(filament, stroke, NOISE).mask.box.x1 == pytest.approx(x + 5, abs=2)


@pytest.mark.parametrize("way", [1, -1])
def test_a_stroke_round_the_true_end_cuts_off_a_long_tail_and_not_the_body(way):
    body = Mask.of_stroke([[100, 200], [200, 200]], 12)
    contrast = NOISE - np.float32(6) * body.within(Box.of_frame(SHAPE))
    filament = edits.draw(body | Mask.of_stroke([[200, 200], [300, 200]], 12), SHAPE)
    stroke = np.array([[98, 194], [203, 194], [207, 200], [202, 206]])[::way]
    assert edits.redraw(filament, stroke, contrast).mask.iou(body) > 0.9


def test_a_small_move_of_an_edge_is_not_undone_by_the_old_one():
    moved = edits.redraw(edits.draw(TRUE, SHAPE), [[150, 213], [250, 213]], NOISE)
    assert (moved.mask - TRUE).area > 150  # of the 300 that were drawn


def test_a_loop_round_the_whole_filament_replaces_it():
    loop = curves.closed(rings(TRUE)[0])
    assert edits.redraw(edits.draw(TRUE.grown(-5), SHAPE), loop, CONTRAST).mask.iou(TRUE) > 0.95


def test_redrawing_keeps_what_a_person_set():
    filament = edits.add_barb(edits.draw(TRUE.grown(3), SHAPE), [200, 204], [215, 226], CONTRAST)
    filament = edits.set_class(edits.draw_spine(filament, np.array([[95, 201], [305, 201]])), 1)
    after = edits.redraw(filament, np.array([[150, 210], [260, 210]]), CONTRAST)
    assert after.mask.area < filament.mask.area - 200
    assert is_one_solid_piece(after.mask)
    assert (after.marked_barbs, after.hidden_barbs) == (filament.marked_barbs, [])
    assert np.array_equal(after.spine, filament.spine)
    assert after.chirality is ea.Chirality.LEFT


def test_redrawing_keeps_out_of_a_neighbour():
    neighbour = Mask.of_stroke([[100, 222], [300, 222]], 12)
    stroke = np.array([[170, 210], [185, 224], [215, 224], [230, 210]])
    after = edits.redraw(edits.draw(TRUE, SHAPE), stroke, NOISE, neighbour)
    assert after.mask.area > TRUE.area
    assert not after.mask.shared_area(neighbour)


@pytest.mark.parametrize(
    ("stroke", "cause"),
    [
        ([[200, 188], [200, 212]], "Split it instead"),
        ([[180, 210], [220, 260]], "near the outline"),
    ],
)
def test_a_stroke_that_would_change_much_far_away_is_refused(stroke, cause):
    with pytest.raises(ea.InputError, match=cause):
        edits.redraw(edits.draw(TRUE, SHAPE), stroke, CONTRAST)


def test_a_notch_follows_the_bright_lane_and_narrows():
    lane = Mask.of_stroke([[202, 203], [202, 215]], 3)
    contrast = CONTRAST + np.float32(6) * lane.within(Box.of_frame(SHAPE))
    before = edits.draw(TRUE, SHAPE)
    notch = changed(before, edits.carve(before, np.array([[200.5, 218], [200.5, 202]]), contrast))
    assert notch.points[:, 0].mean() == pytest.approx(202, abs=0.6)
    assert notch.pixels[1].sum() < notch.pixels[-1].sum()


@given(
    st.sampled_from([edits.redraw, edits.carve]),
    arrays(int, (3, 2), elements=st.integers(-22, 22), fill=st.nothing()),
    st.sampled_from([96, 200]),
)
def test_any_stroke_leaves_one_solid_piece_or_is_refused(edit, offsets, x):
    before, stroke = edits.draw(TRUE, SHAPE), np.add(offsets, (x, 200))
    try:
        after = edit(before, stroke, CONTRAST)
    except ea.InputError:
        return
    assert is_one_solid_piece(after.mask)
    if changes := changed(before, after):
        far = curves.nearest(curves.resampled(stroke), changes.points)[0].max()
        assert far <= max(30, curves.length(stroke) + 5)


def test_the_public_functions_describe_their_result(frame, sun):
    filament = ea.describe(frame, sun.filaments[0].mask.within(Box.of_frame(frame.shape)))
    spine = curves.resampled(filament.spine)[20:60]
    aside = curves.normals(spine)
    wider = ea.redraw(frame, filament, (spine + 14 * aside).tolist())
    notched = ea.carve(frame, wider, [spine[20] + 22 * aside[20], spine[20] + 4 * aside[20]])
    assert notched.mask.area < wider.mask.area
    assert wider.mask.contains(spine + 10 * aside)[10:30].all()
    assert None not in (wider.evidence, notched.evidence)


@pytest.mark.parametrize("edit", [ea.redraw, ea.carve])
@pytest.mark.parametrize(
    "stroke",
    [[], [1, 2], [[1, 2]], [[np.nan, 2], [3, 4]], "edge", [[1e12, 0], [0, 0]], [[1, 2], [3]]],
)
def test_a_bad_stroke_is_refused(frame, edit, stroke):
    with pytest.raises(ea.InputError):
        edit(frame, edits.draw(TRUE, SHAPE), stroke)


def test_loosening_many_times_stays_smooth():
    filament = edits.draw(TRUE, SHAPE)
    for _ in range(10):
        filament = edits.loosen(filament, 4 * NOISE)
    assert filament.mask.area > 1.5 * TRUE.area
    assert is_one_solid_piece(filament.mask)
    assert not filament.barbs
    assert (filament.mask.grown(3).grown(-3) - filament.mask.grown(-3).grown(3)).area < 60


@pytest.mark.parametrize(("edit", "sign"), [(edits.loosen, 1), (edits.tighten, -1)])
def test_a_local_refit_changes_only_what_is_near(edit, sign):
    before, at = edits.draw(TRUE, SHAPE), np.array([200, 210])
    after = edit(edit(before, NOISE, at=at), NOISE, at=at)
    assert sign * (after.mask.area - TRUE.area) > 30
    assert np.linalg.norm(changed(before, after).points - at, axis=1).max() < 24
