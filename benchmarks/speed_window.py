"""The window. Each time runs until the result is saved and painted. This needs a display."""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import napari
import numpy as np
from napari_edgeattnet.ui.actions import ACTIONS
from napari_edgeattnet.ui.workspace import Workspace
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QApplication
from real_data import DATA
from timing import report, run, seconds

from napari_edgeattnet.coco import Record, State
from napari_edgeattnet.editing import Editor, commands, gestures
from napari_edgeattnet.filaments import Chirality, Labels, curves, edits
from napari_edgeattnet.frames import find_frames, read_frame
from napari_edgeattnet.project import Project, add_files
from napari_edgeattnet.project.sources import open_paths
from napari_edgeattnet.synthetic import generate_filament, generate_sun
from napari_edgeattnet.ui.window import open_window

_SHOWN = """
import os, qtpy.QtTest as test
test.QTest.qWaitForWindowExposed(viewer.window._qt_window)
test.QTest.qWait(1)
os._exit(0)"""
BARE = "import napari; viewer = napari.Viewer(); viewer.window._qt_window.showMaximized()" + _SHOWN
ONE_IMAGE = BARE.replace(
    "Viewer();", "Viewer(); import sys; viewer.open(sys.argv[1], plugin='napari');"
)
# The command itself, ended by the first painting that lights the canvas while `{shows}` is there.
OURS = """import os, sys
from napari_edgeattnet import cli
from vispy import gloo
from vispy.scene import SceneCanvas
draw = SceneCanvas.on_draw
def on_draw(canvas, event):
    draw(canvas, event)
    for work in sys.modules["napari_edgeattnet.ui.workspace"].Workspace._open.values():
        if work.editor and work.editor.{shows} and gloo.read_pixels()[..., :3].mean() > 50:
            os._exit(0)
SceneCanvas.on_draw = on_draw
cli.main()"""


def painted(viewer: napari.Viewer, work: Callable[[], object]) -> float:
    QTest.qWait(150)
    canvas = viewer.window._qt_viewer.canvas.native
    return seconds(lambda: (work(), canvas.update(), QApplication.processEvents()))


def start_up(folder: Path) -> None:
    file = find_frames([DATA / "unlabelled"])[0]
    command = "review", file.parent, "--project", folder
    scripts = [(OURS.format(shows=what), *command) for what in ("frame", "analysis")]
    scripts += [(BARE,), (ONE_IMAGE, file)]
    rounds = [[run(sys.executable, "-c", *script)[0] for script in scripts] for _ in range(5)]
    ours, proposals, bare, one_image = np.median(rounds, axis=0)
    report("First frame on screen", ours, bare, "bare napari")
    report("", ours, one_image, "napari opening that frame")
    report("Its proposals on screen", proposals, bare, "bare napari")


def stock_napari() -> tuple[float, float]:
    """Seconds to swap seven layers by removing and adding them, and to paint a dab in one."""
    viewer = napari.Viewer()
    viewer.window._qt_window.showMaximized()
    image = read_frame(find_frames([DATA / "unlabelled"])[0]).image

    def re_add() -> None:
        viewer.layers.clear()
        for number in range(6):
            viewer.add_image(image, visible=not number)
        viewer.add_labels(np.zeros(image.shape, np.uint16))

    swap = statistics.median(painted(viewer, re_add) for _ in range(5))
    dab = statistics.median(
        painted(viewer, lambda n=n: viewer.layers[-1].paint((900, 900), n)) for n in range(1, 6)
    )
    viewer.close()
    return swap, dab


def next_frame(work: Workspace, baseline: float) -> None:
    times = []
    for _ in range(9):
        QTest.qWait(900)  # a person looks for longer than that
        times.append(painted(work.viewer, lambda: work.perform(ACTIONS["Next frame"])))
    report("Next frame", statistics.median(times), baseline, "re-adding seven layers")
    stages = [painted(work.viewer, lambda: work.perform(ACTIONS["Next stage"])) for _ in range(11)]
    report("Next stage, the slowest", max(stages), baseline, "re-adding seven layers")


def crowded_project(folder: Path) -> Project:
    """50 filaments, the first of them 600 px long."""
    sun, project = generate_sun(7, filaments=49, farthest=0.9), Project(folder)
    sun.write_fits(file := folder / "crowded.fits")
    long = generate_filament(
        sun.disk, np.array([1024.0, 1024]), 600, Chirality.RIGHT, np.random.default_rng(0)
    )
    filaments = tuple(edits.draw(one.mask, sun.counts.shape) for one in (long, *sun.filaments))
    assert len(filaments) == 50
    add_files(project, [file])
    project.save(
        Record.of_frame(read_frame(file), file.name, "bench", Labels(filaments), State.IN_PROGRESS),
        0,
    )
    return project


def gestures_on(work: Workspace, place: int, size: str, baseline: float) -> None:
    editor = work.open_editor
    filament = editor.labels.filaments[place]
    line = curves.resampled(filament.spine)
    point, aside = line[len(line) // 3], curves.tangents(line)[len(line) // 3, ::-1] * (-1, 1)
    shape = gestures.shape
    made: dict[str, Callable[[], object]] = {
        "Add a barb": lambda: shape(editor, np.array([point, point + 28 * aside]), 2).apply(editor),
        "Remove a barb": lambda: commands.remove_barb(editor, filament, filament.barbs[0]),
        "Paint": lambda: gestures.brush(editor, line[:60] + 9, 8, "paint").apply(editor),
        "Split": lambda: gestures.Gesture(
            "split",
            (filament,),
            lambda: edits.split(filament, np.array([point - 30 * aside, point + 30 * aside])),
        ).apply(editor),
        "Tighten": lambda: commands.refit(editor, looser=False),
        "Move the spine": lambda: gestures.spine(
            editor, np.array([point, point + 6 * aside]), 2
        ).apply(editor),
        "Set the class": lambda: commands.set_class(editor, Chirality.LEFT),
        "Trace": lambda: gestures.Gesture(
            "trace",
            (),
            lambda: [
                edits.draw(
                    editor.analysis.trace(line, filament.mask - filament.mask), editor.frame.shape
                )
            ],
        ).apply(editor),
    }
    for title, gesture in made.items():
        times, saved = [], []
        for _ in range(5):
            work.visit(Editor.select, filament)
            times.append(painted(work.viewer, lambda g=gesture, s=saved: s.append(seconds(g))))
            editor.undo()
        report(
            f"{title}, {size} ({1000 * statistics.median(saved):.0f} ms before painting)",
            statistics.median(times),
            baseline,
            "a dab of napari's brush",
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        start_up(folder / "start")
        swap, dab = stock_napari()
        viewer = open_window(
            open_paths([DATA / "unlabelled"], Project(folder / "real")), "bench", "cpu"
        )
        work = Workspace.of(viewer)
        work.open_session.wait()
        next_frame(work, swap)
        work.show(open_paths([crowded_project(folder / "crowded").folder]))
        work.open_session.wait()
        time.sleep(0.5)
        gestures_on(work, 20, "of 50", dab)
        gestures_on(work, 0, "600 px", dab)
        viewer.close()


if __name__ == "__main__":
    main()
