from dataclasses import replace

import cv2
import numpy as np
import pytest

from napari_edgeattnet.frames import Stages
from napari_edgeattnet.frames.quality import Quality

Y, X = np.ogrid[:2048, :2048]
SPOILERS = {
    "cloudy": lambda image: image * (1 - 0.5 * np.exp(-((X - 700) ** 2 + (Y - 900) ** 2) / 300**2)),
    "striped": lambda image: image + np.random.default_rng(0).normal(0, 3, (2048, 1)),
    "blurred": lambda image: cv2.GaussianBlur(image, (0, 0), 9),
    "cut": lambda image: image[:1800],
}


@pytest.mark.parametrize("reason", SPOILERS)
def test_a_spoiled_frame_is_flagged_with_its_reason(frame, reason):
    image = SPOILERS[reason](frame.image).clip(0, 255).astype(np.uint8)
    assert Quality(Stages(replace(frame, image=image))).flaw.startswith(reason)


def test_a_good_frame_is_not(frame):
    assert Quality(Stages(frame)).flaw is None
