from functools import partial

import pytest
import torch

import napari_edgeattnet as ea
from napari_edgeattnet.evaluation import scores, tally
from napari_edgeattnet.model.batch import segment_family
from napari_edgeattnet.model.device import choose_device
from napari_edgeattnet.model.workers import on_this_machine
from napari_edgeattnet.training.job import Job
from napari_edgeattnet.training.recipe import FINE_TUNING
from napari_edgeattnet.training.run import Run

pytestmark = [
    pytest.mark.gpu,
    pytest.mark.skipif(choose_device().torch_device.type == "cpu", reason="needs a GPU"),
]


def test_proposals_agree_with_the_cpu(frame):
    sides = ([one.mask for one in ea.propose(frame, device=name)] for name in ("cpu", "auto"))
    assert scores([tally(*sides)])["pq"] > 0.95


def test_a_long_batch_gives_the_same_filaments_in_order(files):
    alone = [len(ea.propose(ea.read_frame(file))) for file in files]
    work = partial(segment_family, model="default", device=None, north_up=False)
    results = on_this_machine(work, [(file.stem, [file]) for file in files] * 20, None)
    entries = [entry for result in results for entry in result.entries]
    assert [entry.frame for entry in entries] == [file.stem for file in files] * 20
    assert [len(entry.annotations) for entry in entries] == alone * 20


def test_traces_agree_with_the_cpu(sun, frame):
    cpu, gpu = (ea.trace(frame, sun.filaments[0].spine, device=name) for name in ("cpu", "auto"))
    assert cpu.mask.iou(gpu.mask) > 0.95


def test_training_agrees_with_the_cpu_and_gives_its_memory_back(labels_file, files, tmp_path):
    recipe, losses = FINE_TUNING.but(steps=1, validation=0), []
    before = torch.accelerator.memory_allocated()
    for device in ("cpu", "auto"):
        output = tmp_path / f"{device}.safetensors"
        job = Job(labels_file, (files[0].parent,), output, recipe, "default", device=device)
        losses += [event.loss for event in Run(job).events() if event.kind == "stepped"]
    assert losses[0] == pytest.approx(losses[1], abs=0.05)
    assert torch.accelerator.memory_allocated() - before < 100e6
