"""The baseline: the paper's steps, with its (untrained) network at 512² in fp32."""

import sys
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import torch

from napari_edgeattnet.model.card import UNTRAINED
from napari_edgeattnet.model.network import build_network


@cache
def _network() -> torch.nn.Module:
    return build_network(UNTRAINED["paper"].architecture).eval()


def paper_pipeline(file: Path) -> np.ndarray:
    image = cv2.imread(str(file), cv2.IMREAD_GRAYSCALE)
    small = cv2.medianBlur(cv2.resize(image, (512, 512), interpolation=cv2.INTER_AREA), 5)
    circles = cv2.HoughCircles(
        small, cv2.HOUGH_GRADIENT, 1, 512, param1=100, param2=20, minRadius=200, maxRadius=250
    )
    x, y, radius = circles[0, 0] * len(image) / 512
    rows, columns = (axis.astype(np.float32) for axis in np.ogrid[: len(image), : len(image)])
    ring = np.hypot(columns - x, rows - y).astype(np.int32)
    profile = np.bincount(ring.ravel(), image.ravel()) / np.bincount(ring.ravel()).clip(min=1)
    flat = image / np.maximum(profile, 1).astype(np.float32)[ring] * (ring < radius)
    grey = cv2.convertScaleAbs(cv2.GaussianBlur(flat, (3, 3), 0.7), alpha=128)
    seen = cv2.resize(
        cv2.createCLAHE(2.0, (8, 8)).apply(grey), (512, 512), interpolation=cv2.INTER_AREA
    )
    with torch.inference_mode():
        logits = _network()(torch.from_numpy(seen)[None, None] / 127.5 - 1).filament[0, 0].numpy()
    return cv2.connectedComponents((cv2.resize(logits, image.shape[::-1]) > 0).view(np.uint8))[1]


if __name__ == "__main__":
    for name in sys.argv[1:]:
        paper_pipeline(Path(name))
