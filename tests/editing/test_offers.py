"""Ghosts and faint candidates: what the model offers, and a person takes or passes over."""

import threading
from concurrent.futures import wait
from contextlib import closing

import numpy as np
import pytest

from napari_edgeattnet.editing import commands, gestures, stepping
from napari_edgeattnet.editing.analysis import Analysis, analyse
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Chirality, Labels, Mask, curves, edits
from napari_edgeattnet.tasks import Tasks


@pytest.fixture
def shaved(editor):
    """The editor, with its largest filament selected and its barbs shaved off."""
    editor.receive(analyse(editor.stages, None, "cpu"), renew=False)
    whole = max(editor.labels.filaments, key=lambda one: one.mask.area)
    editor.update("shave", whole, whole.reshaped(whole.mask.grown(-3).grown(3).pieces()[0]))
    return editor


def tips(barbs):
    return np.reshape([barb.tip for barb in barbs], (-1, 2))


def test_a_ghost_that_is_taken_is_in_the_polygon_and_the_others_hold_still(shaved):
    stepping.step_offer(shaved, 1)
    first, second, *_ = before = shaved.ghosts
    assert shaved.ringed == first
    stepping.take_offer(shaved)
    assert curves.nearest(tips(shaved.selected.outline.barbs), tips([first]))[0] < 6
    assert (shaved.ghosts, shaved.ringed) == (before[1:], second)
    shaved.undo()
    shaved.find_ghosts()
    assert shaved.ghosts == before


def test_stepping_goes_round_the_ghosts_both_ways_and_saves_nothing(shaved):
    shaved.find_ghosts()
    ghosts, revision, seen = shaved.ghosts, shaved.revision, []
    for step in [1] * (len(ghosts) + 1) + [-1]:
        stepping.step_offer(shaved, step)
        seen.append(shaved.ringed)
    assert seen == [*ghosts, ghosts[0], ghosts[-1]]
    assert shaved.revision == revision


def test_a_ghost_that_was_taken_and_removed_is_not_offered_again(shaved):
    shaved.find_ghosts()
    ghost = shaved.ghosts[0]
    commands.take_ghost(shaved, ghost)
    commands.remove_barb(shaved, shaved.selected, shaved.selected.marked_barbs[0])
    shaved.find_ghosts()
    assert curves.nearest(tips(shaved.ghosts), tips([ghost]))[0] > 4


def test_no_ghost_reaches_into_another_filament(shaved):
    shaved.find_ghosts()
    filament, (first, *rest) = shaved.selected, shaved.ghosts
    neighbour = edits.draw(Mask.of_stroke([first.tip], 3), shaved.frame.shape)
    shaved.commit("new", shaved.labels.adding(neighbour), filament)
    assert shaved.ghosts == rest


def test_each_key_acts_only_on_its_own_kind_of_ring(shaved):
    with pytest.raises(InputError, match="to a suggestion first"):
        stepping.take_offer(shaved)
    stepping.step_offer(shaved, 1)
    with pytest.raises(InputError, match="to a barb first"):
        stepping.on_barb(shaved, commands.remove_barb)
    stepping.take_offer(shaved)
    stepping.step_barb(shaved, 1)
    with pytest.raises(InputError, match="to a suggestion first"):
        stepping.take_offer(shaved)


def test_a_click_from_afar_takes_no_ghost(shaved):
    shaved.find_ghosts()
    tip, before = np.array(shaved.ghosts[0].tip), shaved.labels
    gestures.click(shaved, tip, reach=20)
    assert shaved.labels is before
    gestures.click(shaved, tip, reach=3)
    assert shaved.history.now.action == "take barb"


def test_ghosts_are_sought_on_the_worker_and_only_once(shaved, monkeypatch):
    threads, suggest = [], Analysis.suggest_barbs
    monkeypatch.setattr(
        Analysis,
        "suggest_barbs",
        lambda *given: threads.append(threading.current_thread()) or suggest(*given),
    )
    with closing(Tasks()) as worker:
        for chirality in Chirality:
            shaved.poll_ghosts(worker)
            wait([task.future for task in worker.running])
            commands.set_class(shaved, chirality)
    assert shaved.ghosts
    assert len(threads) == 1
    assert threads[0] is not threading.current_thread()


def test_faint_candidates_are_stepped_through_likeliest_first_from_the_last_one(shaved):
    shaved.commit("forget", Labels())
    first, second, third, *rest = shaved.faint
    assert first.confidence >= second.confidence >= third.confidence
    for _ in range(2):
        stepping.step_offer(shaved, 1)
    stepping.take_offer(shaved)
    assert (shaved.selected.mask, shaved.ringed) == (second.mask, None)
    commands.accept(shaved)
    stepping.step_offer(shaved, 1)
    assert shaved.ringed is third
    stepping.step_offer(shaved, -1)
    assert shaved.ringed is first
    assert shaved.faint == [first, third, *rest]
