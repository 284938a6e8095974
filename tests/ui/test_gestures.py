"""Each gesture, made through the pointer, is one saved undo step that spares the neighbours."""

from contextlib import contextmanager

import numpy as np
import pytest

from napari_edgeattnet.filaments import BarbStatus, Chirality, Decider, Mask, curves, edits
from napari_edgeattnet.ui import drawing, palette
from napari_edgeattnet.ui.pointer import Pointer


@contextmanager
def one_step(person):
    before, revision, selected = (
        person.editor.labels,
        person.editor.revision,
        person.editor.selected,
    )
    yield
    assert person.editor.revision == revision + 1, person.message
    assert set(before.filaments) - {selected} <= set(person.filaments)
    after = person.editor.labels
    person.press("Ctrl+Z")
    assert person.editor.labels is before
    person.press("Ctrl+Shift+Z")
    assert person.editor.labels is after


@pytest.fixture
def band(person):
    """In the place of the selected filament, a plain one 120 by 20 px; gives its middle."""
    old = person.editor.selected
    middle = np.round(old.spine[len(old.spine) // 2])
    pixels = Mask.of_stroke(np.add(middle, [[-50, 0], [50, 0]]), 20)
    person.editor.update("band", old, edits.draw(pixels, person.editor.frame.shape))
    person.press("W")
    return middle


def bare_side(filament):
    """A point of the spine, and a direction away from it in which there is no barb."""
    line = curves.resampled(filament.spine)[20:-20]
    normals = curves.tangents(line)[:, ::-1] * (-1, 1)
    barbs = np.concatenate([barb.line for barb in filament.barbs])
    place = curves.nearest(barbs, line + 20 * normals)[0].argmax()
    return line[place], normals[place]


def test_barbs_are_added_aimed_doubted_and_removed(person):
    count, (root, outwards) = len(person.editor.selected.barbs), bare_side(person.editor.selected)
    pointer = person.state.part(Pointer)

    def see_preview():
        person.wait_until(lambda: pointer.caption == "Add barb" and len(pointer.lines) > 1)

    person.press("W")
    with one_step(person):
        person.drag(root, root + 30 * outwards, before_release=see_preview)
    (barb,) = person.editor.selected.marked_barbs
    assert np.linalg.norm(barb.tip - root - 30 * outwards) < 5
    assert len(person.editor.selected.barbs) == count + 1
    aim = barb.tip + 14 * outwards[::-1] * (-1, 1)
    with one_step(person):
        person.drag(barb.tip, aim)
    (aimed,) = person.editor.selected.marked_barbs
    assert np.linalg.norm(aimed.tip - aim) < 5
    assert not person.editor.selected.mask.contains(np.array(barb.tip))
    for modifier, status in (("Shift", BarbStatus.UNCERTAIN), ("Ctrl", BarbStatus.REMOVED)):
        with one_step(person):
            person.click(aimed.line.mean(axis=0), modifier)
        assert [mark.status for mark in person.editor.selected.marked_barbs] == [status]
    assert len(person.editor.selected.barbs) == count
    with one_step(person):
        person.press("J", "J", "X")
    assert len(person.editor.selected.barbs) == count - 1


def test_an_edge_is_redrawn_and_a_notch_is_carved(person, band):
    with one_step(person):
        person.drag(*np.add(band, [[-40, 10], [-30, 17], [-10, 17], [0, 10]]))
    assert person.editor.selected.mask.contains(np.add(band, (-20, 13)))
    with one_step(person):
        person.drag(*np.add(band, [[25, -20], [20, -3]]))
    assert not person.editor.selected.mask.contains(np.add(band, (21.5, -8)))
    assert len(person.editor.selected.mask.pieces()) == 1


def test_a_barb_in_a_wide_outline_or_near_an_end_is_a_barb_of_the_polygon(person, band):
    for stroke in ([[-5, 0], [3, 10]], [[48, 1], [60, 14]], [[-45, 1], [-62, 11]]):
        with one_step(person):
            person.drag(*np.add(band, stroke))
        assert person.editor.history.now.action == "add barb"
        tips = np.array([barb.tip for barb in person.editor.selected.barbs])
        assert curves.nearest(tips, band + stroke[1])[0] < 6
    assert any(
        np.linalg.norm(np.add(band, (3, 10)) - one.tip) < 6
        for one in person.editor.selected.outline.barbs
    )


def test_a_barb_near_an_end_extends_nothing_and_keeps_the_class(person, band):
    for x in (-30, -5, 20):
        person.drag(*np.add(band, [[x, 2], [x + 18, 22]]))
    before = person.editor.selected
    person.drag(*np.add(band, [[46, 2], [64, 22]]))
    after = person.editor.selected
    assert after.chirality is before.chirality is Chirality.RIGHT
    assert len(after.barbs) == len(before.barbs) + 1
    assert curves.distance_between(after.spine, before.spine) < 1


def test_modifiers_overrule_the_guess(person, band):
    shift, ctrl = {"Shift"}, {"Ctrl"}
    for stroke, guess, modifiers, forced in (
        ([[0, 3], [14, 17]], "add barb", shift, "redraw edge"),
        ([[0, 8], [30, 12]], "redraw edge", ctrl, "add barb"),
        ([[30, 12], [0, 8]], "redraw edge", ctrl, "carve"),
        ([[40, 3], [52, 24]], "add barb", ctrl | shift, "extend"),
    ):
        for held, action in (((), guess), (modifiers, forced)):
            person.drag(*np.add(band, stroke), held=held)
            assert person.editor.history.now.action == action
            person.press("Ctrl+Z")


def test_the_wheel_acts_on_the_part_under_the_cursor(person, band):
    before, cursor = person.editor.selected.mask, np.add(band, (30, 10))
    with one_step(person):
        person.scroll(cursor, 1)
    gained = person.editor.selected.mask - before
    assert np.linalg.norm(gained.points - cursor, axis=1).max() < 26


def test_split_merge_extend_and_trace(person):
    whole, count = person.editor.selected, len(person.filaments)
    spine, (middle, across) = whole.spine, bare_side(whole)
    person.press("W")
    with one_step(person):
        person.drag(middle - 30 * across, middle + 30 * across)
    assert len(person.filaments) == count + 1
    person.drag(spine[2], spine[-3])
    assert len(person.filaments) == count
    assert person.editor.selected.mask == whole.mask
    half = len(spine) // 2
    person.press("E", *"]]]]]]")
    person.drag(*spine[half:])
    assert person.editor.selected.mask.iou(whole.mask) < 0.55
    person.press("W")
    with one_step(person):
        person.drag(*spine[half - 12 :])
    assert person.editor.selected.mask.iou(whole.mask) > 0.7
    person.press("Delete")
    with one_step(person):
        person.drag(*spine)
    assert person.editor.selected.mask.iou(whole.mask) > 0.65


def test_a_stroke_along_a_proposal_traces_it_anew(begin, project):
    person = begin(project)
    person.press("Down", "W")
    whole = person.editor.selected
    swollen = whole.reshaped(whole.mask.grown(6)).updated(outline_by=whole.outline_by)
    person.editor.update("swell", whole, swollen)
    with one_step(person):
        person.drag(*whole.spine)
    assert person.editor.history.now.action == "retrace"
    assert person.editor.selected.mask.iou(whole.mask) > swollen.mask.iou(whole.mask) + 0.1


def test_a_click_takes_a_faint_candidate(person):
    gone = person.editor.selected
    person.press("Delete")
    person.editor.commit("forget", type(person.editor.labels)(person.filaments))
    with one_step(person):
        person.click(gone.spine[len(gone.spine) // 3])
    assert person.editor.selected.mask.iou(gone.mask) > 0.6


def test_keys_step_to_a_faint_candidate_and_take_it(person):
    person.editor.commit("forget", type(person.editor.labels)())
    second = person.editor.faint[1]
    boxes = []
    person.state.looked_at.connect(boxes.append)
    person.press("Z", "Z")
    assert boxes[-1] == second.mask.box
    with one_step(person):
        person.press("B")
    assert person.editor.selected.mask == second.mask


def test_ghosts_appear_by_themselves_and_a_click_or_a_key_takes_one(person):
    whole = person.editor.selected
    person.editor.update("shave", whole, whole.reshaped(whole.mask.grown(-3).grown(3).pieces()[0]))
    person.wait_until(lambda: len(person.editor.ghosts) > 1)
    for take in (lambda ghost: person.click(ghost.tip), lambda _: person.press("Z", "B")):
        person.editor.find_ghosts()
        ghost = person.editor.ghosts[0]
        drawn = np.vstack([one.points for one in person.marks if one.colour == palette.SUGGESTED])
        assert curves.nearest(drawn, np.array(ghost.tip))[0] < 2
        with one_step(person):
            take(ghost)
        tips = np.array([barb.tip for barb in person.editor.selected.outline.barbs])
        assert curves.nearest(tips, np.array(ghost.tip))[0] < 6


def test_blind_mode_shows_where_a_ghost_is_but_not_its_bearing(begin, project):
    person = begin(project)
    person.press("Shift+H", "Down")
    old = person.editor.selected
    person.editor.update("shave", old, old.reshaped(old.mask.grown(-3).grown(3).pieces()[0]))
    person.wait_until(lambda: bool(person.editor.ghosts))
    filament, ghosts = person.editor.selected, person.editor.ghosts
    tips = np.array([ghost.tip for ghost in ghosts])
    drawn = np.vstack([one.points for one in drawing.ghosts(filament, ghosts, blind=True)])
    assert curves.nearest(tips, drawn)[0].max() < 2
    telling = {palette.BEARINGS[Chirality.LEFT], palette.BEARINGS[Chirality.RIGHT]}
    assert not telling & {one.colour for one in person.marks}
    person.press("Z")
    assert not {"left", "right"} & set(person.message.lower().split())


def test_spines_are_dragged_and_redrawn(person):
    old, (point, aside) = person.editor.selected, bare_side(person.editor.selected)
    person.press("S")
    with one_step(person):
        person.drag(point, point + 9 * aside)
    assert curves.nearest(person.editor.selected.spine, point + 9 * aside)[0] < 3
    with one_step(person):
        person.drag(*old.spine + 2)
    assert curves.distance_between(person.editor.selected.spine, old.spine + 2) < 1.5
    assert (person.editor.selected.spine_by, person.editor.selected.mask) == (
        Decider.CHOSEN,
        old.mask,
    )


def test_a_spine_drawn_by_hand_is_done_and_no_fix_discards_it(person, band):
    person.editor.commit("alone", type(person.editor.labels)((person.editor.selected,)))
    person.press("S")
    for stroke in ([[-62, 3], [0, -3], [62, 4]], [[-58, 0], [0, 30], [58, 0]]):
        person.press("D")  # reopens the finished frame
        person.drag(*np.add(band, stroke))
        spine = person.editor.selected.spine
        person.press("F", "D", "Down")
        assert person.editor.state.is_finished, person.message
        assert person.editor.selected.spine is spine
        assert person.editor.selected.spine_by is Decider.CHOSEN


def test_done_leaves_the_classes_that_nobody_looked_at_to_the_model(begin, project):
    person = begin(project)
    person.press("A", "A", "D")
    stored = project.load(person.editor.frame.name, "ada").record
    first, *rest = (one.class_by for one in stored.labels.filaments)
    assert stored.state.is_finished
    assert (first, set(rest)) == (Decider.ACCEPTED, {Decider.MODEL})


def test_keys_and_the_wheel_tighten_and_loosen(person):
    middle = person.editor.selected.spine[len(person.editor.selected.spine) // 2]
    steps = [lambda: person.press("="), lambda: person.scroll(middle, 1)]
    steps += [lambda: person.press("-"), lambda: person.scroll(middle, -1)]
    areas = [person.editor.selected.mask.area]
    for step in steps:
        with one_step(person):
            step()
        areas.append(person.editor.selected.mask.area)
    assert np.sign(np.diff(areas)).tolist() == [1, 1, -1, -1]


def test_escape_drops_a_stroke(person):
    before = person.editor.labels
    person.press("P")
    person.drag(*person.editor.selected.spine + 20, before_release=lambda: person.press("Escape"))
    assert person.editor.labels is before
