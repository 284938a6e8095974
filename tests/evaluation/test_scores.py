from dataclasses import replace

import numpy as np
import pytest

from napari_edgeattnet.coco import read_records
from napari_edgeattnet.coco.pictures import Images
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.evaluation import paired, scores, tally
from napari_edgeattnet.evaluation.metrics import multiscale_iou
from napari_edgeattnet.evaluation.model_comparison import Recommendation, compare
from napari_edgeattnet.evaluation.report import all_scores, write_report
from napari_edgeattnet.filaments import Box, Mask


def bar(x0, x1, y=0):
    box = Box(x0, y, x1, y + 10)
    return Mask.of(np.ones(box.shape), box)


def test_a_case_worked_by_hand():
    truth = [bar(0, 10), bar(20, 40), bar(60, 70)]
    # IoU 0.8; two halves, of IoU 0.5 and 0.25, that match nothing; and a false one.
    predicted = [bar(0, 8), bar(20, 30), bar(35, 40), bar(90, 100)]
    second_frame = tally([bar(0, 10)], [bar(0, 6)])
    result = scores([tally(truth, predicted), second_frame])
    assert result["pq"] == pytest.approx((0.8 + 0.6) / (2 + 3 / 2 + 2 / 2))
    assert result["dice"] == pytest.approx(2 * (230 + 60) / (400 + 330 + 160))
    assert result["miou_pairwise"] == pytest.approx(((0.8 + 0.5 + 0.25) / 3 + 0.6) / 2)
    assert (result["found"], result["missed"], result["false"]) == (3 / 4, 2, 3)


@pytest.mark.parametrize(
    ("shift", "widening", "expected"),
    [
        (0, 0, 0.5145897666668606),
        (3, 0, 0.496396566823744),
        (9, 6, 0.5132553751358053),
        (40, 20, 0.5426029856476902),
    ],
)
def test_multiscale_iou_agrees_with_pysodmetrics_1_6_2(shift, widening, expected):
    y, x = np.mgrid[:1024, :1024]
    truth = ((x - 500) / 180) ** 2 + ((y - 300 - 20 * np.sin(x / 15)) / 25) ** 2 < 1
    guess = ((x - 500 - shift) / (180 - widening)) ** 2 + ((y - 300) / (25 + widening)) ** 2 < 1
    assert multiscale_iou(Mask.of(truth), Mask.of(guess)) == pytest.approx(expected, abs=1e-9)


def test_records_are_paired_by_frame_whatever_the_ids(labels_file):
    truth = read_records(labels_file)
    others = [replace(one, annotator="x", image=one.image | {"id": 7}) for one in truth[:0:-1]]
    pairs = paired(truth, others)
    assert [scores([pair.tally])["pq"] for pair in pairs] == [0, 1, 1]
    with pytest.raises(InputError, match="no frame in common"):
        paired(truth[:1], others)


def test_the_report_stands_alone_and_keeps_text_as_text(labels_file, files, tmp_path):
    records = read_records(labels_file)[:1]
    pairs = paired(records, records)
    perfect = all_scores(pairs)
    assert perfect["COCO AP"] == pytest.approx(1)
    assert (perfect["Barb recall"], perfect["Spine distance (px)"]) == (1, 0)
    sides = {"<b>$\\nonsense$": pairs}
    page = write_report(sides, Images.of(files[:1]), tmp_path).read_text("utf-8")
    assert "<b>" not in page
    assert page.count('src="data:image/png') == page.count("src=") == 2


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ([60, 62, 61, 63], [90, 91, 93, 92], Recommendation.SWITCH),
        ([90, 91, 93, 92], [60, 62, 61, 63], Recommendation.KEEP),
        ([60, 90, 60, 90], [95, 60, 95, 60], Recommendation.KEEP),
        ([60, 62], [90, 91], Recommendation.UNSURE),
        ([1, 1, 1], [9, 9, 9], Recommendation.KEEP),
    ],
)
def test_a_switch_must_be_earned(old, new, verdict):
    before, after = ([tally([bar(0, 100)], [bar(0, end)]) for end in ends] for ends in (old, new))
    assert compare(before, after, range(len(old))).verdict is verdict
