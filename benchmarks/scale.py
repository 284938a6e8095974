"""A project of MAGFiLO's size, and one ten times that. This needs a display, and about 6 GB."""

import json
import statistics
import sys
import tempfile
from pathlib import Path

from generated import magfilo_sized
from qtpy.QtTest import QTest
from speed_window import painted
from timing import EDGEATTNET, report, run, seconds

from napari_edgeattnet.editing import commands
from napari_edgeattnet.project import Project
from napari_edgeattnet.project.sources import Opened
from napari_edgeattnet.review import Session
from napari_edgeattnet.ui.docks.gallery import GalleryWindow
from napari_edgeattnet.ui.host import Host
from napari_edgeattnet.ui.window import open_window

LOAD = "import sys; from pycocotools.coco import COCO; COCO(sys.argv[1])"
AGAINST = "loading it with pycocotools"


def in_the_window(project: Project, times: int, baseline: float) -> None:
    sessions: list[Session] = []
    report(
        f"{times}×: reopen",
        seconds(lambda: sessions.append(Session(project, "bench"))),
        baseline,
        AGAINST,
    )
    sessions[0].close()
    viewer = open_window(Opened(project, set(), ""), "bench", "cpu")
    dock = Host.of(viewer).show_dock("Review")
    QTest.qWait(4000)
    editor = dock.state.editor
    commands.select_next(editor)
    edit = statistics.median(
        painted(viewer, lambda n=n: commands.refit(editor, looser=n % 2)) for n in range(9)
    )
    report(f"{times}×: an edit", edit, baseline, AGAINST)
    dock.state.summoned.emit("Frames")
    dock.state.summoned.emit("Gallery")
    gallery = dock.findChild(GalleryWindow)
    while gallery.model.rowCount() < 10244 * times:
        QTest.qWait(100)
    for title, view in (("the frames", dock.pages["Frames"].frames), ("the gallery", gallery.grid)):
        bar, steps = view.verticalScrollBar(), []
        for page in range(30):
            bar.setValue(bar.maximum() * page // 30)
            steps.append(seconds(view.viewport().repaint))
            QTest.qWait(20)
        report(f"{times}×: scrolling {title}, the slowest page", max(steps), baseline, AGAINST)
    gallery.close()
    viewer.close()


def main(times: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        labels, project = magfilo_sized(folder, times), ("--project", folder / "project")
        baseline, memory = run(sys.executable, "-c", LOAD, labels)
        print(f"{times}×: {labels.stat().st_size / 1e6:.0f} MB; pycocotools takes {memory:.0f} MB")
        for command in (
            ["import", labels, "--images", folder / "images"],
            ["export", "-o", folder / "out.json"],
        ):
            taken, memory = run(*EDGEATTNET, *command, *project)
            report(f"{times}×: {command[0]} ({memory:.0f} MB)", taken, baseline, AGAINST)
        if times == 1:
            before, after = (json.loads(path.read_text()) for path in (labels, folder / "out.json"))
            for content in (before, after):
                for key in ("images", "annotations"):
                    content[key].sort(key=lambda entry: entry["id"])
            print("Every value kept:", all(after[key] == before[key] for key in before))
            del before, after, content
        in_the_window(Project(folder / "project"), times, baseline)


if __name__ == "__main__":
    for size in sys.argv[1:] or ["1", "10"]:
        main(int(size))
