from datetime import datetime

import numpy as np
import pytest
from astropy.table import Table
from qtpy.QtWidgets import QFileDialog

from napari_edgeattnet.project import Project, add_files, import_records
from napari_edgeattnet.synthetic.magnetogram import field_under, gong_disk
from napari_edgeattnet.ui.commands import field

PATIENCE = 60_000


@pytest.fixture
def observer(sit_down, turning, tmp_path):
    project = Project(tmp_path / "turning")
    import_records(project, [turning[0][2]], [turning[0][1]])
    add_files(project, [turning[1][1]])
    person = sit_down(project)
    person.page("Sun")
    return person


def test_measures_the_grid_and_the_loop(observer, qtbot):
    sun, layers = observer.page("Sun").measuring, observer.viewer.layers
    observer.press("Down", "I", "T")
    qtbot.waitUntil(lambda: "Stonyhurst" in sun.measures.text(), timeout=PATIENCE)
    qtbot.waitUntil(lambda: len(observer.state.marks.get("grid", ())) > 10, timeout=PATIENCE)
    observer.state.pointed.emit(np.array([1024 - 450, 1024.0]))
    assert sun.cursor_place.text().endswith("29.9° E")
    qtbot.waitUntil(
        lambda: layers["Frame"].data is not observer.editor.frame.image, timeout=PATIENCE
    )
    observer.press("T")
    assert layers["Frame"].data is observer.editor.frame.image


def test_tracks_are_corrected_and_a_catalogue_made(observer, qtbot, tmp_path, monkeypatch):
    sun = observer.page("Sun").measuring

    def track_is(length):
        qtbot.waitUntil(lambda: sun.track.model().rowCount() == length, timeout=PATIENCE)

    observer.press("Down", "M")
    earlier = observer.editor.selected
    observer.press("Right")
    observer.editor.select(
        min(
            observer.filaments, key=lambda one: abs(one.spine.mean(0) - earlier.spine.mean(0)).sum()
        )
    )
    track_is(2)
    observer.press("Shift+M")
    track_is(1)
    observer.press("M", "1")
    qtbot.waitUntil(sun.warning.isVisible, timeout=PATIENCE)
    sun.type.activated.emit(3)
    observer.press("Shift+D")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "c.ecsv"), ""))
    observer.choose("export_catalogue")
    qtbot.waitUntil(lambda: "flips in" in observer.dock.message.text(), timeout=PATIENCE)
    table = Table.read(tmp_path / "c.ecsv")
    assert table["track_flips"][table["type"].filled("") == "quiescent"].tolist() == [True]
    assert len(Table.read(tmp_path / "c-tracks.ecsv")) == len(set(table["track"]))


def test_frames_and_context_are_fetched(observer, archive, qtbot, files, sun, tmp_path):
    sun.write_fits(tmp_path / "context.fits")
    archive.files = {
        "20200606060500Lh.fits.fz": (tmp_path / "context.fits").read_bytes(),
        "20141022000034Lh.jpg": files[0].read_bytes(),
    }
    observer.choose("context")
    qtbot.waitUntil(lambda: "Fetched 1 frame" in observer.dock.message.text(), timeout=PATIENCE)
    assert len(list(observer.state.session.project.context.iterdir())) == 1
    dock = observer.host.show_dock("Fetch")
    dock.form["kind"].value, dock.form["field"].value = "JPEG", "Nearest magnetograms"
    gong_disk(field_under(sun), datetime(2014, 10, 22, 0, 4)).writeto(
        packed := tmp_path / "b.fits.gz"
    )
    archive.files["/oQR/zqa/201410/lezqa141022/lezqa141022t0004.fits.gz"] = packed.read_bytes()
    observer.push(dock.buttons["Fetch"])
    qtbot.waitUntil(lambda: observer.editor.frame.name == "20141022000034Lh", timeout=PATIENCE)
    assert len(observer.state.session.names) == 3
    observer.press("Shift+I")
    observer.wait_until(lambda: "3 min after" in field.caption(observer.state))
