"""From the key to the painted field, with its arrows, in a fresh window. This needs a display."""

import sys
import tempfile
import time

from astropy.io import fits
from qtpy.QtTest import QTest
from real_data import DATA, IMAGES
from timing import report, seconds

from napari_edgeattnet.frames import read_frame
from napari_edgeattnet.project import Project
from napari_edgeattnet.project.magnetograms import link_magnetograms
from napari_edgeattnet.project.sources import open_paths
from napari_edgeattnet.ui.commands import field
from napari_edgeattnet.ui.commands.table import perform
from napari_edgeattnet.ui.host import Host
from napari_edgeattnet.ui.window import open_window

FILES = [*IMAGES.glob("20150314*"), *IMAGES.glob("20150527082*")]


def until_painted(command):
    started, part = time.perf_counter(), state.part(field.MagneticField)
    perform(state, command)
    state.settle()
    names = field.POLARITY, field.LINES
    while not (
        part.polarity_of(state.editor.labels.filaments[0])
        and all(name in viewer.layers and ("layer", name) not in state.tasks for name in names)
    ):
        QTest.qWait(2)
        if part.problem:
            sys.exit(part.problem)
    viewer.window._qt_viewer.canvas.native.repaint()
    return time.perf_counter() - started


with tempfile.TemporaryDirectory() as folder:
    with fits.open(DATA / "magnetic" / "bbzqa100608t2004.fits.gz") as disk:
        disk[0].header["DATE-OBS"] = "2015/05/26"
        disk.writeto(moved := Project(folder).folder / "disk.fits.gz")
    link_magnetograms(Project(folder), [DATA / "magnetic" / "ADAPT_GONG_CR2161.fts", moved])
    viewer = open_window(open_paths(FILES, Project(folder)), "bench", None)
    state = Host.of(viewer).state
    state.settle()
    QTest.qWait(6000)  # as a person looks at the proposals
    baseline = seconds(lambda: read_frame(FILES[0]))
    report(
        "The field, first key, from a Carrington map",
        until_painted("field"),
        baseline,
        "reading a frame",
    )
    perform(state, "field")
    perform(state, "next_frame")
    state.settle()
    QTest.qWait(2000)
    report("The field, from a full disk", until_painted("field"), baseline, "reading a frame")
    viewer.close()
