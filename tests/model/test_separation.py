"""Probability maps made by hand."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from napari_edgeattnet.filaments import Box
from napari_edgeattnet.frames import Stages
from napari_edgeattnet.model.card import UNTRAINED
from napari_edgeattnet.model.separate import Separation

THRESHOLDS = UNTRAINED["compact"].thresholds


@pytest.fixture(scope="module")
def areas(frame):
    """From bars of (x, length, probability), 10 px wide, to the proposals' and faint areas."""
    stages = Stages(frame)

    def separated(*bars):
        probability = np.zeros(frame.shape, np.float32)
        for x, length, value in bars:
            probability[1020:1030, x : x + length] = value
        found = Separation(probability, stages, THRESHOLDS)
        return [[one.mask.area for one in side] for side in (found.proposals, found.faint)]

    return separated


def test_an_empty_map_has_no_candidates(areas):
    assert areas() == [[], []]


def test_near_the_limb_only_large_filaments_are_proposed(areas):
    assert areas((1000, 40, 0.99), (1830, 40, 0.99)) == [[400], [400]]
    assert areas((1700, 200, 0.99)) == [[2000], []]


def test_a_doubtful_filament_is_faint_and_whole(areas):
    assert areas((1000, 100, 0.05), (1040, 15, 0.7)) == [[], [1000]]


def test_a_barely_trained_model_does_not_make_the_disk_a_candidate(frame, random):
    probability = random.uniform(0, 0.05, frame.shape).astype(np.float32)
    probability[1020:1030, 1000:1050] = 0.5
    (faint,) = Separation(probability, Stages(frame), THRESHOLDS).faint
    assert faint.mask.area == 500


def test_pieces_join_only_where_the_model_half_sees_a_link(areas):
    pieces = (900, 100, 0.99), (1050, 80, 0.99)
    assert areas(*pieces) == [[1000, 800], []]
    (joined,), faint = areas(*pieces, (1000, 50, 0.2))
    assert (1800 < joined <= 2300, faint) == (True, [])


def test_a_wisp_in_the_clear_part_of_a_cloudy_frame_is_not_proposed(sun, frame):
    known = max(sun.filaments, key=lambda one: one.mask.box.x0).mask
    y, x = np.ogrid[:2048, :2048]
    wisp = np.exp(-((x - 1100) ** 2 + (y - 1100) ** 2) / (2 * 45**2))
    light = (1 - 0.06 * wisp) * np.where(np.hypot(x - 350, y - 1024) < 250, 0.5, 1)
    stages = Stages(replace(frame, image=(frame.image * light).astype(np.uint8)))
    probability = np.float32((wisp > 0.6) | known.within(Box.of_frame(frame.shape)))
    found = Separation(probability, stages, THRESHOLDS)
    (proposal,), (faint,) = found.proposals, found.faint
    assert stages.quality.is_clear_at(faint.mask.rim)
    assert proposal.mask.iou(known) > 0.9


def test_what_only_the_limb_costs_is_out_of_scope(frame):
    probability = np.zeros(frame.shape, np.float32)
    probability[1020:1030, 1000:1040] = probability[1020:1030, 1830:1870] = 0.99
    probability[800:810, 1000:1011] = 0.99  # too small anywhere
    found = Separation(probability, Stages(frame), THRESHOLDS)
    assert [one.mask.box.origin[0] for one in found.proposals] == [1000]
    assert [one.mask.box.origin[0] for one in found.out_of_scope] == [1830]


@pytest.mark.parametrize(("flood", "left"), [(0.4, [3000]), (0.95, [])])
def test_a_flooded_map_gives_only_what_stands_above_the_flood(frame, random, flood, left):
    stages = Stages(frame)
    specks = cv2.GaussianBlur(random.standard_normal(frame.shape, np.float32), (0, 0), 3)
    probability = np.float32(flood) * (specks > 0.5 * specks.std()) * stages.on_disk
    probability[1020:1030, 900:1200] = 0.99
    found = Separation(probability, stages, THRESHOLDS)
    assert ([one.mask.area for one in found.proposals], found.faint) == (left, [])
