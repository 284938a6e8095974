"""These also run against the built wheel, installed outside the checkout."""

import re
import subprocess
import sys
from pathlib import Path

import npe2

import napari_edgeattnet as ea
from napari_edgeattnet.model.library import model_path


def imported_by(code):
    report = "\nimport sys; print('\\n', *sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", code + report], text=True)
    return set(output.splitlines()[-1].split())


def test_help_needs_nothing_heavy():
    code = "from napari_edgeattnet.cli import app; app(['--help'], standalone_mode=False)"
    assert not imported_by(code) & {"torch", "qtpy", "napari", "sunpy", "astropy", "numpy"}


def test_jpeg_work_needs_no_astronomy_or_qt(files):
    code = "import napari_edgeattnet as ea, napari_edgeattnet.training.run\n"
    modules = imported_by(f"{code}ea.propose(ea.read_frame({str(files[0])!r}))")
    assert "torch" in modules
    assert not modules & {"qtpy", "napari", "sunpy", "astropy"}


def test_napari_finds_the_plugin():
    manifest = npe2.PluginManifest.from_distribution("napari-edgeattnet")
    contributions = manifest.contributions
    assert {"Review", "Fine-tune"} <= {widget.display_name for widget in contributions.widgets}
    assert all([contributions.readers, contributions.writers, contributions.sample_data])
    manifest.validate_imports()


def test_the_shipped_model_is_small():
    assert model_path("default").stat().st_size < 10_000_000


def test_a_real_frame_is_segmented(data):
    frame = ea.read_frame(next((data / "labelled" / "images").glob("20140323020654Uh.*")))
    filaments = ea.propose(frame)
    assert 5 <= len(filaments) <= 30
    assert all(one.to_mask().shape == frame.shape and len(one.spine) > 1 for one in filaments)


def test_the_python_page_runs(files):
    page = (Path(__file__).parents[1] / "docs" / "python.md").read_text("utf-8")
    names = {"path": files[0]}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert names["accepted"].marked_barbs
    assert names["traced"].mask.iou(names["described"].mask) > 0.7
