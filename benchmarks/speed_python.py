"""The Python interface, on frames that nothing was tuned on."""

import tempfile
from pathlib import Path
from unittest.mock import patch

import cv2
import torch
from astropy.io import fits
from paper_pipeline import paper_pipeline
from real_data import DATA
from timing import median_seconds, report

import napari_edgeattnet as ea
from napari_edgeattnet.frames import Stages, find_frames
from napari_edgeattnet.model.device import Device, choose_device
from napari_edgeattnet.model.inference import Model
from napari_edgeattnet.model.library import model_path
from napari_edgeattnet.model.weights import Weights
from napari_edgeattnet.synthetic import generate_sun

PAPER = "the paper's pipeline"


def proposals(file: Path) -> list[ea.Filament]:
    return ea.propose(ea.read_frame(file), device="cpu")


files = find_frames([DATA / "unlabelled"])[::5]
paper_pipeline(files[0]), proposals(files[0])
baseline = median_seconds(paper_pipeline, files)
report("JPEG to described filaments", median_seconds(proposals, files), baseline, PAPER)
with patch.object(Device, "precision", torch.float32):
    model = Model(Weights.read(model_path(None)), choose_device("cpu"))
    without = median_seconds(lambda file: model.propose(Stages(ea.read_frame(file))), files)
report("The same without bfloat16", without, baseline, PAPER)
with tempfile.TemporaryDirectory() as folder:
    crowded = generate_sun(7, filaments=50, farthest=0.9)
    made = {"FITS with 50 filaments": Path(folder, "20200101000000Bh.fits.fz")}
    fits.CompImageHDU(crowded.counts[::-1].astype("int16")).writeto(*made.values())
    for side in (512, 4096):
        made[f"{side}² JPEG"] = Path(folder, f"{side}.jpg")
        cv2.imwrite(
            made[f"{side}² JPEG"],
            cv2.resize(cv2.imread(files[0], 0), (side, side), interpolation=cv2.INTER_AREA),
        )
    for title, file in made.items():
        report(title, median_seconds(proposals, [file] * 5), baseline, PAPER)
frame = ea.read_frame(files[0])
found = ea.propose(frame)
masks, strokes = [one.to_mask() for one in found], [one.spine for one in found]
report("ea.describe", median_seconds(lambda mask: ea.describe(frame, mask), masks), baseline, PAPER)
report("ea.trace", median_seconds(lambda stroke: ea.trace(frame, stroke), strokes), baseline, PAPER)
