import os
from functools import partial

import pytest
import torch

import napari_edgeattnet as ea
from napari_edgeattnet.evaluation import scores, tally
from napari_edgeattnet.model.batch import segment_family
from napari_edgeattnet.model.device import Device, choose_device
from napari_edgeattnet.model.workers import on_this_machine
from napari_edgeattnet.training.job import Job
from napari_edgeattnet.training.recipe import FINE_TUNING
from napari_edgeattnet.training.run import Run

DEVICE = os.environ.get("EDGEATTNET_TEST_DEVICE", "auto")  # "cpu" rehearses these tests
COPIES = 1 if DEVICE == "cpu" else 20
pytestmark = [
    pytest.mark.gpu,
    pytest.mark.skipif(DEVICE != "cpu" and not choose_device(DEVICE).is_gpu, reason="needs a GPU"),
]


@pytest.fixture(autouse=True)
def no_giving_way(monkeypatch):
    """Or a GPU that fails would pass every test, by the CPU's work."""

    def fail(_device, error):
        raise error

    monkeypatch.setattr(Device, "giving_way", fail)


def memory_in_use():
    return 0 if DEVICE == "cpu" else torch.accelerator.memory_allocated()


def test_proposals_agree_with_the_cpu(frame):
    sides = ([one.mask for one in ea.propose(frame, device=name)] for name in ("cpu", DEVICE))
    assert scores([tally(*sides)])["pq"] > 0.95


def test_a_long_batch_gives_the_same_filaments_in_order(files):
    alone = [len(one.labels.filaments) for one in ea.segment(files, device=DEVICE)]
    work = partial(segment_family, model="default", device=DEVICE, north_up=False)
    results = on_this_machine(work, [(file.stem, [file]) for file in files] * COPIES, DEVICE)
    entries = [entry for result in results for entry in result.results]
    assert [entry.frame for entry in entries] == [file.stem for file in files] * COPIES
    assert [len(entry.annotations) for entry in entries] == alone * COPIES


def test_traces_agree_with_the_cpu(sun, frame):
    cpu, gpu = (ea.trace(frame, sun.filaments[0].spine, device=name) for name in ("cpu", DEVICE))
    assert cpu.mask.iou(gpu.mask) > 0.95


def test_training_agrees_with_the_cpu_and_gives_its_memory_back(labels_file, files, tmp_path):
    recipe, losses = FINE_TUNING.but(steps=1, validation=0), []
    before = memory_in_use()
    for number, device in enumerate(("cpu", DEVICE)):
        output = tmp_path / f"{number}.safetensors"
        job = Job(labels_file, (files[0].parent,), output, recipe, "default", device=device)
        losses += [event.loss for event in Run(job).events() if event.kind == "stepped"]
    assert losses[0] == pytest.approx(losses[1], abs=0.05)
    assert memory_in_use() - before < 100e6
