from dataclasses import replace

import cv2
import numpy as np
import pytest

import napari_edgeattnet as ea
from napari_edgeattnet.filaments import Box, Mask, curves, edits
from napari_edgeattnet.filaments.clues import Clues, Streak, gather_clues
from napari_edgeattnet.filaments.evidence import BY_THREADS, class_odds, weigh_evidence
from napari_edgeattnet.filaments.spine import find_spine
from napari_edgeattnet.synthetic import generate_sun

LEFT, RIGHT, UNIDENTIFIABLE = ea.Chirality


def full(mask):
    return mask.within(Box(0, 0, 2048, 2048))


@pytest.fixture(scope="module")
def crowded():
    return generate_sun(5, filaments=30, farthest=0.85)


def test_an_exit_to_the_right_is_dextral(frame):
    # Heading east with y down, the right-hand side is south.
    road = Mask.of_stroke([[900, 1000], [1100, 1000]], 12)
    exits = Mask.union(Mask.of_stroke([[x, 1000], [x + 22, 1022]], 5) for x in (940, 990, 1040))
    filament = ea.describe(frame, full(road | exits))
    assert [barb.bearing for barb in filament.barbs] == [RIGHT] * 3
    assert filament.chirality == RIGHT == 2
    assert filament.handedness > 0.5


def test_generated_barbs_and_spines_are_found(crowded):
    frame, right, found, known_count = crowded.frame(), 0, 0, 0
    for known in crowded.filaments:
        filament = ea.describe(frame, full(known.mask))
        tips = np.array([barb.tip for barb in filament.barbs])
        right += sum(np.linalg.norm(tips - barb.tip, axis=1).min() < 6 for barb in known.barbs)
        found, known_count = found + len(tips), known_count + len(known.barbs)
        assert curves.distance_between(filament.spine, known.spine) < 2
        assert filament.chirality.sign * known.chirality.sign >= 0
    assert right / found >= 0.85
    assert right / known_count >= 0.85


@pytest.mark.parametrize(
    ("turn", "sign"),
    # A half turn takes each filament to the other hemisphere.
    [(np.fliplr, -1), (np.flipud, -1), (np.transpose, -1), (np.rot90, 1), (np.flip, 1)],
)
def test_a_mirror_swaps_chirality_and_a_turn_keeps_it(crowded, turn, sign):
    frame = crowded.frame()
    turned = replace(frame, image=turn(frame.image))
    for known in crowded.filaments[:12]:
        before, after = (
            ea.describe(frame, full(known.mask)),
            ea.describe(turned, turn(full(known.mask))),
        )
        assert after.chirality.sign == sign * before.chirality.sign
        assert after.handedness == pytest.approx(sign * before.handedness, abs=0.02)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_square_barbs_are_unidentifiable_anywhere_on_the_disk(seed):
    sun = generate_sun(seed, filaments=30, chirality=UNIDENTIFIABLE, farthest=0.96)
    frame = sun.frame()
    filaments = [ea.describe(frame, full(known.mask)) for known in sun.filaments]
    assert max(abs(one.handedness) for one in filaments) > 0.5  # foreshortening does fake a slant
    assert {one.chirality for one in filaments} == {UNIDENTIFIABLE}


def test_no_class_is_suggested_without_evidence_that_can_be_seen(data):
    frame = ea.read_frame(next((data / "labelled" / "images").glob("20141027224834Lh.*")))
    decided = [one for one in ea.propose(frame) if one.chirality.sign]
    assert len(decided) >= 3
    for one in decided:
        clues = gather_clues(one.mask, one.spine, one.barbs, frame)
        assert one.evidence.confidence == class_odds(clues, BY_THREADS).max()
        assert any(clue.bearing is one.chirality for clue in (*one.barbs, *one.evidence.streaks))
        for streak in one.evidence.streaks:
            assert one.mask.distance_to(streak.line.mean(axis=0)) < 4


def test_a_slant_that_nothing_on_show_bears_out_gives_no_class():
    strong = np.array([0, 0, 3, 3, 0])
    streak = Streak(np.zeros((2, 2)), RIGHT)
    for streaks, expected in (((), UNIDENTIFIABLE), ((streak, streak), RIGHT)):
        clues = Clues(strong, strong, streaks, length=200, mu=1)
        assert weigh_evidence(clues, [], BY_THREADS).suggestion is expected


def test_a_smear_over_the_whole_frame_is_mostly_discounted(random):
    sun = generate_sun(3, filaments=0)
    smear = np.eye(5) / 5  # as wind gives, at 45° to the filaments
    mottled = sun.frame().image + random.normal(0, 20, sun.counts.shape)
    frame = replace(sun.frame(), image=cv2.filter2D(mottled, -1, smear).clip(0, 255).astype("u1"))
    for y in range(800, 1300, 100):
        band = Mask.of_stroke([[900, y], [1100, y]], 12)
        clues = gather_clues(band, np.array([[900.0, y], [1100, y]]), [], frame)
        edges, ridges, grain = clues.slants[2:] * BY_THREADS[2:5]
        assert abs(edges + ridges + grain) < abs(edges + ridges) / 2


@pytest.mark.parametrize("mask", [np.zeros((2048, 2048), bool), np.ones((5, 5), bool)])
def test_a_useless_mask_is_refused(frame, mask):
    with pytest.raises(ea.InputError, match="the mask is"):
        ea.describe(frame, mask)


def test_a_spine_does_not_depend_on_where_its_mask_lies_in_memory(crowded):
    spacers = []
    for known in crowded.filaments:
        spines = set()
        for size in range(8):
            spacers.append(np.zeros(1 + 1337 * size, np.uint8))
            spines.add(find_spine(known.mask).tobytes())
        assert len(spines) == 1


def test_a_long_barb_near_an_end_does_not_become_the_spine(frame):
    body = ea.describe(frame, full(Mask.of_stroke([[900, 1000], [1100, 1000]], 10)))
    barbed = edits.add_barb(body, [1085, 1000], [1100, 1045], np.zeros(frame.shape, np.float32))
    assert curves.distance_between(barbed.spine, body.spine) < 1
    assert len(barbed.barbs) == 1
