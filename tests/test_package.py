"""These also run against the built wheel, installed outside the checkout."""

import subprocess
import sys

import npe2
import pytest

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
    code = "import napari_edgeattnet as ea, napari_edgeattnet.model.training.run\n"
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


@pytest.mark.parametrize("name", ["20140323020654Uh"])
def test_a_real_frame_is_segmented(data, name):
    frame = ea.read_frame(next((data / "labelled" / "images").glob(f"{name}.*")))
    filaments = ea.propose(frame)
    assert 5 <= len(filaments) <= 30
    assert all(one.to_mask().shape == frame.shape and len(one.spine) > 1 for one in filaments)
