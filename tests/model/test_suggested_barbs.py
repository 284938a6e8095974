from dataclasses import replace

import numpy as np
import pytest

import napari_edgeattnet as ea
from napari_edgeattnet.editing.analysis import analyse
from napari_edgeattnet.evaluation.anatomy import missing_barbs
from napari_edgeattnet.filaments import BarbStatus, Mask, Outline
from napari_edgeattnet.frames import Stages
from napari_edgeattnet.frames.orientation import Orientation
from napari_edgeattnet.model.suggest import suggest_barbs


@pytest.fixture(scope="module")
def shaved(sun, frame):
    """Each generated filament without its barbs."""
    bodies = (known.mask.grown(-3).grown(3).pieces()[0] for known in sun.filaments)
    return [ea.Filament(Outline(body, frame.shape)).described(frame) for body in bodies]


@pytest.fixture(scope="module")
def largest(shaved):
    return max(shaved, key=lambda one: one.mask.area)


def test_barbs_that_were_shaved_off_are_offered(sun, frame, shaved):
    lacking, still_lacking, offered, bearings = 0, 0, 0, []
    for known, filament in zip(sun.filaments, shaved, strict=True):
        offers, gone = suggest_barbs(frame, filament), missing_barbs(known.barbs, filament.barbs)
        lacking, offered = lacking + len(gone), offered + len(offers)
        still_lacking += len(missing_barbs(gone, offers))
        bearings += [offer.bearing.sign * known.chirality.sign for offer in offers]
        assert all(filament.mask.contains(np.array(offer.root))[0] for offer in offers)
    assert still_lacking < lacking / 2
    assert offered < 4 * (lacking - still_lacking)
    assert bearings.count(1) > 2 * bearings.count(-1)


def test_a_barb_that_the_filament_has_is_not_offered(sun, frame):
    for known in sun.filaments:
        whole = ea.Filament(Outline(known.mask, frame.shape))
        for offer in suggest_barbs(frame, whole):
            assert all(np.hypot(*np.subtract(offer.tip, one.tip)) > 6 for one in whole.barbs)


@pytest.mark.parametrize("status", [BarbStatus.REMOVED, BarbStatus.ADDED])
def test_a_barb_that_a_person_decided_on_is_not_offered_again(frame, largest, status):
    first, *rest = suggest_barbs(frame, largest)
    marks = (replace(first, status=status),)
    offers = suggest_barbs(frame, replace(largest, marked_barbs=marks, given_spine=largest.spine))
    assert offers == [one for one in rest if not first.is_same_as(one)]


def test_bearings_are_the_suns_own_in_a_mirrored_frame(frame, largest):
    plain = [offer.bearing for offer in suggest_barbs(frame, largest)]
    mirrored = suggest_barbs(replace(frame, orientation=Orientation(is_mirrored=True)), largest)
    assert any(bearing.sign for bearing in plain)
    assert [offer.bearing.opposite for offer in mirrored] == plain


def test_the_window_gets_the_same_offers(frame, largest):
    analysis = analyse(Stages(frame), None, None)
    assert analysis.suggest_barbs(largest) == suggest_barbs(frame, largest) != []


@pytest.mark.parametrize("place", [(0.5, 0.5), (1024.5, 1024.5), (2047.5, 900.5)])
def test_a_dot_gets_no_offers(frame, place):
    dot = ea.Filament(Outline(Mask.of_stroke(np.array([place]), 1), frame.shape))
    assert suggest_barbs(frame, dot) == []


def test_a_filament_of_another_frame_is_refused(frame, largest):
    with pytest.raises(ea.InputError, match="4096"):
        suggest_barbs(frame, ea.Filament(Outline(largest.mask, (4096, 4096))))
