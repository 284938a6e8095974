from dataclasses import replace

import numpy as np
import pytest

from napari_edgeattnet.frames import Stages


@pytest.mark.parametrize("name", ["masked", "flattened", "smoothed", "equalised", "contrast"])
def test_stages_are_zero_off_the_disk(frame, name):
    picture = getattr(Stages(frame), name)
    assert picture.shape == frame.shape
    assert not picture[frame.disk.distances(frame.shape) > 900].any()
    assert picture[900:1100, 900:1100].std() > 0


def test_flattening_removes_limb_darkening(frame):
    radius = frame.disk.distances(frame.shape)
    centre, limb = radius < 200, (radius > 840) & (radius < 880)
    assert np.median(frame.image[limb]) < 0.7 * np.median(frame.image[centre])
    for ring in (centre, limb):
        assert np.median(Stages(frame).flattened[ring]) == pytest.approx(1, abs=0.02)


def test_contrast_hardly_minds_thin_cloud(frame):
    cloudy = replace(frame, image=(frame.image * np.linspace(0.6, 1, 2048)).astype(np.uint8))
    clear, dimmed = (Stages(one).contrast[500:1500, 500:1500] for one in (frame, cloudy))
    assert np.corrcoef(clear.ravel(), dimmed.ravel())[0, 1] > 0.97
