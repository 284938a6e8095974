import subprocess
import sys
import time
from functools import partial

import psutil
import pytest

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.model.library import known_models
from napari_edgeattnet.model.weights import Weights
from napari_edgeattnet.project.exporting import snapshot
from napari_edgeattnet.training.process import Plan, Request, TrainingProcess

WINDOW = """
import sys, time
from functools import partial
from napari_edgeattnet.project.exporting import snapshot
from napari_edgeattnet.project import Project
from napari_edgeattnet.training.process import Plan, Request, TrainingProcess
report = lambda event: event.kind == "stepped" and print(run.process.pid, flush=True)
run = TrainingProcess(lambda: Plan.of(Request(), partial(snapshot, Project(sys.argv[1]))), report)
time.sleep(300)
"""


def test_a_killed_window_leaves_no_orphan_and_a_whole_model(labelled):
    command = [sys.executable, "-c", WINDOW, labelled.folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as window:
        child = psutil.Process(int(window.stdout.readline()))
        window.kill()
    deadline = time.monotonic() + 90
    with pytest.raises(psutil.NoSuchProcess):  # noqa: PT012
        while time.monotonic() < deadline:
            if child.status() == psutil.STATUS_ZOMBIE:
                raise psutil.ZombieProcess(child.pid)
            time.sleep(0.1)
    _, stopped = known_models().values()
    assert Weights.read(stopped).card.parent == "default"
    assert Plan.unfinished()


def test_a_killed_run_is_reported(labelled):
    heard = []

    def report(event):
        heard.append(event)
        run.process.kill()

    run = TrainingProcess(lambda: Plan.of(Request(), partial(snapshot, labelled)), report)
    run.wait()
    assert "killed" in str(heard[-1])
    assert list(known_models()) == ["default"]


def test_no_done_frame_is_a_clear_message(project):
    with pytest.raises(InputError, match="no frame is marked done"):
        Plan.of(Request(), partial(snapshot, project))
