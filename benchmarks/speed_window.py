"""The window. Each time runs until the result is saved and painted. This needs a display."""

import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import napari
import numpy as np
from qtpy.QtCore import QEventLoop, QTimer
from qtpy.QtWidgets import QApplication
from real_data import DATA
from timing import report, run, seconds

from napari_edgeattnet.cli import collect_garbage_less_often
from napari_edgeattnet.coco import Record, State
from napari_edgeattnet.editing import Editor, commands, gestures
from napari_edgeattnet.filaments import Chirality, Labels, curves, edits
from napari_edgeattnet.frames import find_frames, read_frame
from napari_edgeattnet.project import Project, add_files
from napari_edgeattnet.project.sources import open_paths
from napari_edgeattnet.synthetic import generate_filament, generate_sun
from napari_edgeattnet.ui.commands.table import perform
from napari_edgeattnet.ui.host import Host
from napari_edgeattnet.ui.pointer import Pointer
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
# The command itself, ended once the canvas has been painted while `{shows}` is there.
OURS = """import os, sys, multiprocessing
from napari_edgeattnet import cli
def watch(_):
    from napari_edgeattnet.ui.canvas.overlay import Overlay
    from qtpy.QtCore import QTimer
    def leave():
        [child.kill() for child in multiprocessing.active_children()]
        os._exit(0)
    def paint(overlay, event, paint=Overlay.paintEvent):
        paint(overlay, event)
        if overlay._state.editor.{shows}:
            QTimer.singleShot(0, leave)
    Overlay.paintEvent = paint
def hook(start=cli.projects.HeadStart):
    started = start()
    from napari_edgeattnet.ui import launch
    propose = launch.propose_early
    launch.propose_early = lambda state, early: watch(propose(state, early))
    return started
cli.projects.HeadStart = hook
cli.main()"""


def painted(viewer: napari.Viewer, work: Callable[[], object]) -> float:
    wait(0.15)
    canvas = viewer.window._qt_viewer.canvas.native
    return seconds(lambda: (work(), canvas.update(), QApplication.processEvents()))


def start_up(folder: Path) -> None:
    file = find_frames([DATA / "unlabelled"])[0]
    command = "review", file.parent, "--project", folder, "--annotator", "bench"
    scripts = [(OURS.format(shows=what), *command) for what in ("frame", "labels.filaments")]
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


def next_frame(host: Host, baseline: float) -> None:
    times = []
    for _ in range(9):
        wait(1.5)  # a person looks for longer than that
        times.append(painted(host.viewer, lambda: perform(host.state, "next_frame")))
    report("Next frame", statistics.median(times), baseline, "re-adding seven layers")


def wait(duration: float) -> None:
    """In an event loop, as the application does."""
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * duration), loop.quit)
    loop.exec()


def longest_holds(host: Host) -> None:
    """The longest that a 2 ms timer is kept waiting, by each command and all that follows it."""
    state, pointer, ticks = host.state, host.state.part(Pointer), []
    timer = QTimer(interval=2)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()

    def stroke(way: str) -> None:
        line = curves.resampled(state.selected.spine, 4)
        middle, aside = line[len(line) // 2], curves.tangents(line)[len(line) // 2, ::-1] * (-1, 1)
        if way == "trace":
            perform(state, "delete")
        points = line if way == "trace" else middle + np.outer(range(0, 30, 2), aside)
        pointer.press(points[0])
        for point in points[1:]:
            pointer.move(point)
            wait(0.01)
        pointer.release(points[-1])

    steps = "next_frame accept accept shape barb next_suggestion take_suggestion tighten trace undo"
    steps += " paint select" + " next_stage" * 11 + " side_by_side whole_sun blind blind done"
    steps += " layer_list layer_list sun_only sun_only next_frame next_frame next_frame"
    holds: dict[str, float] = {}
    for step in steps.split():
        ticks[:] = [time.perf_counter()]
        stroke(step) if step in ("barb", "trace") else perform(state, step)
        wait(0.8)
        holds[step] = max(holds.get(step, 0), np.diff([*ticks, time.perf_counter()]).max())
    timer.stop()
    worst = sorted(holds, key=holds.__getitem__, reverse=True)
    print("Longest holds, ms:", ", ".join(f"{step} {1000 * holds[step]:.0f}" for step in worst))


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


def gestures_on(host: Host, place: int, size: str, baseline: float) -> None:
    editor = host.state.open_editor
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
            host.state.visit(Editor.select, filament)
            times.append(painted(host.viewer, lambda g=gesture, s=saved: s.append(seconds(g))))
            editor.undo()
        report(
            f"{title}, {size} ({1000 * statistics.median(saved):.0f} ms before painting)",
            statistics.median(times),
            baseline,
            "a dab of napari's brush",
        )


def main(parts: list[str]) -> None:
    """The parts are "start" and "use"."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["EDGEATTNET_HOME"] = name
        if "start" in parts:
            start_up(folder / "start")
        if "use" not in parts:
            return
        collect_garbage_less_often()
        swap, dab = stock_napari()
        viewer = open_window(
            open_paths([DATA / "unlabelled"], Project(folder / "real")), "bench", "cpu"
        )
        host = Host.of(viewer)
        host.state.settle()
        next_frame(host, swap)
        longest_holds(host)
        host.state.show(open_paths([crowded_project(folder / "crowded").folder]))
        host.state.settle()
        wait(1)
        gestures_on(host, 20, "of 50", dab)
        gestures_on(host, 0, "600 px", dab)
        viewer.close()


if __name__ == "__main__":
    main(sys.argv[1:] or ["start", "use"])
