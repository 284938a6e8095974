"""These also run against the built wheel, installed outside the checkout."""

import re
import shutil
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import npe2
import numpy as np
import pytest
import sunpy.data.test
import sunpy.map
from matplotlib import pyplot

import napari_edgeattnet as ea
from napari_edgeattnet.coco import read_records, write_records
from napari_edgeattnet.model.library import model_path
from napari_edgeattnet.synthetic.magnetogram import field_under, gong_disk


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


def test_the_python_page_runs(files, labels_file, sun, tmp_path):
    page = (Path(__file__).parents[1] / "docs" / "python.md").read_text("utf-8")
    shutil.copy(files[0], tmp_path)
    time = datetime(2020, 1, 1, 12)
    (tmp_path / "magnetograms").mkdir()
    gong_disk(field_under(sun), time).writeto(magnetogram := tmp_path / "magnetograms/disk.fits")
    aia = sunpy.map.Map(Path(sunpy.data.test.__file__).with_name("aia_171_level1.fits"))
    view = ea.read_frame(files[0]).to_map().meta
    cards = {key: view[key] for key in ("date-obs", "hgln_obs", "hglt_obs", "dsun_obs")}
    cards = {key: value for key, value in aia.meta.items() if not key.startswith("hae")} | cards
    names = {"path": files[0], "folder": tmp_path, "magnetogram_path": magnetogram}
    names |= {
        "aia_path": (aia.data, cards | {"t_obs": time.isoformat()}),
        "labels_path": tmp_path / "labels.json",
    }
    write_records(read_records(labels_file)[:1], names["labels_path"])
    pyplot.switch_backend("agg")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert names["accepted"].marked_barbs
    assert names["traced"].mask.iou(names["described"].mask) > 0.7
    assert names["axes"].lines[-1].get_xydata()[:, 1] == pytest.approx(
        names["spine"].Ty.deg, abs=1e-3
    )
    assert np.nanmedian(names["sound"]["pil_distance"].value) < 1
    assert (len(names["theirs"]), len(names["vanished"])) == (6, 0)
    pyplot.close("all")
