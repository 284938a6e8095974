"""Each way in which a GPU fails must end in the CPU's own filaments, with the reason shown."""

import threading

import pytest
import torch

import napari_edgeattnet as ea
from napari_edgeattnet.frames import Stages
from napari_edgeattnet.model.device import Device, choose_device
from napari_edgeattnet.model.inference import Model
from napari_edgeattnet.model.library import model_path
from napari_edgeattnet.model.weights import Weights
from napari_edgeattnet.prefetch import prefetch
from napari_edgeattnet.training.fit import Fit
from napari_edgeattnet.training.job import Job
from napari_edgeattnet.training.recipe import FINE_TUNING
from napari_edgeattnet.training.run import Run


class StandIn(Device):
    """A GPU that computes on the CPU."""

    is_gpu = True

    def release_memory(self):
        pass


@pytest.fixture(scope="module")
def true_masks(frame):
    return [one.mask for one in ea.propose(frame, device="cpu")]


def masks_from(device, frame):
    model = Model(Weights.read(model_path(None)), device)
    return [one.mask for one in model.predict(Stages(frame)).proposals], str(model.device)


def test_a_card_that_is_found_but_runs_nothing_is_passed_over(monkeypatch):
    def too_old(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    monkeypatch.setattr("torch.cuda.get_device_name", lambda: "an old card")
    monkeypatch.setattr("torch.cuda.is_bf16_supported", lambda **_: False)
    monkeypatch.setattr("torch.ones", too_old)
    assert str(choose_device()).startswith("CPU (the GPU failed: CUDA error: no kernel image")


def test_an_unusable_device_is_named():
    with pytest.raises(ea.InputError, match="device cuda:99"):
        choose_device("cuda:99")


@pytest.mark.parametrize("name", ["cuda:99", "meta"], ids=["at loading", "at the answer"])
def test_a_failing_gpu_gives_way(frame, true_masks, name):
    masks, device = masks_from(Device(torch.device(name), "a stand-in"), frame)
    assert masks == true_masks != []
    assert device.startswith("CPU (the GPU failed: ")


def test_a_full_gpu_gives_way(frame, true_masks):
    class Full(StandIn):
        def place(self, network):
            raise RuntimeError("MPS backend out of memory (MPS allocated: 8.9 GB)")

    found = masks_from(Full(torch.device("cpu"), "a stand-in"), frame)
    assert found == (true_masks, "CPU (the GPU ran out of memory)")


def test_only_one_thread_uses_a_gpu(frame):
    class Watched(StandIn):
        @property
        def precision(self):
            threads.add(threading.get_ident())
            return torch.float32

    threads, planes = set(), torch.zeros(1, 1, 64, 64).numpy()
    model = Model(Weights.read(model_path(None)), Watched(torch.device("cpu"), "a stand-in"))
    for done in prefetch(lambda _: model.run("network", planes), range(6), 3):
        done.result()
    model.run("network", planes)
    assert len(threads) == 1


def test_training_goes_on_from_its_checkpoint_on_the_cpu(labels_file, files, tmp_path, monkeypatch):
    def step(fit):
        taken.append(fit.steps)
        if len(taken) == 2:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return real_step(fit)

    taken, real_step, output = [], Fit.step, tmp_path / "model.safetensors"
    monkeypatch.setattr(Fit, "step", step)
    gpu = StandIn(torch.device("cpu"), "a stand-in")
    monkeypatch.setattr("napari_edgeattnet.training.run.choose_device", lambda _: gpu)
    recipe = FINE_TUNING.but(steps=3, validation=0, batch=2)
    job = Job(labels_file, (files[0].parent,), output, recipe, "default", tracer=True)
    devices = [event.device for event in Run(job).events() if event.kind == "started"]
    assert devices == ["CPU (a stand-in)", "CPU (the GPU ran out of memory)"]
    assert taken == [0, 1, 1, 2]
    assert Weights.read(output).card.recipes[-1]["steps"] == 3
