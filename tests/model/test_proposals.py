import numpy as np
import pytest

import napari_edgeattnet as ea
from napari_edgeattnet.evaluation import scores, tally
from napari_edgeattnet.filaments import curves
from napari_edgeattnet.frames import Stages
from napari_edgeattnet.model.inference import load_model
from napari_edgeattnet.synthetic import generate_sun


def agreement(first, second):
    return scores([tally([one.mask for one in first], [one.mask for one in second])])


@pytest.fixture(scope="module")
def proposals(frame):
    return ea.propose(frame, device="cpu")


def test_filaments_are_found_and_sunspots_and_the_limb_are_not(sun, proposals):
    result = agreement(sun.filaments, proposals)
    assert result["found"] == 1
    assert result["pq"] > 0.6
    for one in proposals:
        assert not one.mask.contains(np.array(sun.sunspots)).any()
        assert sun.disk.radial(one.mask.rim).max() < 0.98
        assert 0.5 < one.confidence <= 1
        assert len(one.mask.pieces()) == 1
        assert one.is_pending


def test_a_quiet_sun_gets_no_filaments():
    assert ea.propose(generate_sun(4, filaments=0).frame()) == []


def test_a_rough_stroke_gives_the_filament(sun, frame, random):
    for known in sun.filaments[:3]:
        traced = ea.trace(frame, curves.shaken(known.spine, 3, random))
        assert traced.mask.iou(known.mask) > 0.65
        assert curves.distance_between(traced.spine, known.spine) < 4


@pytest.mark.parametrize("stroke", [[], [1, 2], [[0, 0], [9, 9]], [[np.nan, 1000]]])
def test_a_useless_stroke_is_refused(frame, stroke):
    with pytest.raises(ea.InputError, match="stroke"):
        ea.trace(frame, stroke)


def test_attention_is_shared_out_and_depends_on_who_asks(frame, proposals):
    model = load_model()
    output = model.predict(Stages(frame))
    first, second = (model.attention(output, one.mask) for one in proposals[:2])
    assert first.mean() == pytest.approx(1, abs=1e-3)
    assert not np.allclose(first, second)
