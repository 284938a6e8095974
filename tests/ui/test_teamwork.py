import shutil

import numpy as np
import pytest
from qtpy.QtCore import QEvent, QPoint, QPointF, Qt
from qtpy.QtGui import QMouseEvent
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QApplication, QFileDialog

from napari_edgeattnet.coco import State, read_records
from napari_edgeattnet.editing import Editor, commands
from napari_edgeattnet.filaments import Chirality
from napari_edgeattnet.project import Project
from napari_edgeattnet.ui import palette
from napari_edgeattnet.ui.docks.conflict import ConflictBanner
from napari_edgeattnet.ui.docks.gallery import GalleryWindow
from napari_edgeattnet.ui.docks.team import TeamWindow
from napari_edgeattnet.ui.drawing import Line
from napari_edgeattnet.ui.keymap import Keymap
from napari_edgeattnet.ui.versions import panes


def cells(table):
    model = table.model()
    return [
        [model.index(row, column).data() for column in range(model.columnCount())]
        for row in range(model.rowCount())
    ]


def test_a_reviewer_sends_back_resolves_approves_and_exports(
    sit_down, team, qtbot, tmp_path, monkeypatch
):
    person = sit_down(team, "vera")
    compare = person.dock.pages["Compare"]
    person.press("C")
    assert [row[0] for row in cells(compare.records)] == ["grace", "truth", "Your version"]
    kinds = [row[0] for row in cells(compare.disagreements)]
    person.choose_row(compare.disagreements, kinds.index("Class"))
    versions = person.host.canvas.versions
    assert [pane.title.partition(",")[0] for pane in versions.panes] == [
        "[4] grace: Left",
        "[5] truth: Right",
    ]
    camera, middle = person.viewer.scene.camera, versions.cells()[0].center().toPoint()
    assert versions.centre == pytest.approx(np.add(camera.center[:0:-1], 0.5), abs=0.5)
    before = camera.center
    QTest.mousePress(versions, Qt.MouseButton.LeftButton, pos=middle)
    place = QPointF(middle + QPoint(40, 0))  # Qt 5's QTest.mouseMove only moves the cursor
    held = Qt.MouseButton.NoButton, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(versions, QMouseEvent(QEvent.Type.MouseMove, place, place, *held))
    QTest.mouseRelease(versions, Qt.MouseButton.LeftButton, pos=middle)
    assert camera.center[2] < before[2] - 5
    QTest.mouseDClick(versions, Qt.MouseButton.LeftButton, pos=middle)
    assert cells(compare.disagreements)[kinds.index("Class")] == ["✓ Class", "L / R", "grace"]
    person.choose_row(compare.records, 0)
    person.answer("<b>Surely</b> Right?")
    person.press("Shift+B")
    person.state.work_as("grace")
    person.settle()
    assert cells(person.dock.pages["Label"].checks)[0][0] == "#1 vera: <b>Surely</b> Right?"
    person.choose_row(person.dock.pages["Label"].checks, 0)
    person.press("2", "Shift+D")
    person.state.work_as("vera")
    person.settle()
    assert len(cells(compare.disagreements)) == 3
    person.press(".", "4", ".", "4", ".", "4", "0", "Ctrl+Z", "Shift+A")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "out.json"), ""))
    person.choose("only_approved")
    person.choose("export")
    qtbot.waitUntil(lambda: "Exported 1 approved frame" in person.dock.message.text())
    (record,) = read_records(tmp_path / "out.json")
    hers = team.load(record.frame, "grace").record.labels
    assert sorted(one.mask.area for one in record.labels.filaments) == sorted(
        one.mask.area for one in hers.filaments
    )


def test_the_frames_page_filters_and_a_frame_is_skipped(sit_down, team, qtbot):
    person = sit_down(team)
    queue, session = person.page("Frames"), person.state.session
    person.push(queue.buttons["filter"])
    QTest.keyClicks(queue.first, "2020-02-01")
    person.press("Return", on=queue.first)
    assert len(cells(queue.frames)) == 2
    person.answer("haze")
    person.press("Shift+K")
    assert cells(queue.frames)[0][1] == "skipped, truth: done"
    assert (person.editor.state, person.editor.comments[0].text) == (
        State.SKIPPED,
        "haze",
    )
    queue.first.clear()
    queue.order.setCurrentIndex(2)
    queue.order.activated.emit(2)
    person.wait_until(lambda: "survey" not in person.state.tasks)
    person.settle()
    assert session.queue.surveys[session.name].disagreement > 0


def test_only_the_place_in_dispute_is_marked(begin, team):
    person = begin(team, "vera")

    def corners():
        return [one for one in person.marks if one.colour == palette.DISPUTED]

    person.press("C")
    comparison, keymap = person.state.session.comparison, person.state.part(Keymap)
    assert len(corners()) == 4 * len(comparison.disagreements) == 16
    for place in comparison.disagreements:
        person.press(".")
        assert len(corners()) == 4
        for pane, name in zip(panes(comparison, None, keymap), place.versions, strict=True):
            lines = [one.points for one in pane.marks if isinstance(one, Line)]
            assert bool(lines) == bool(place.versions[name])
            assert all(place.mask.box.grown(3).contains(line).all() for line in lines)
        person.press("5")
        assert comparison.whose(place) == "truth"
        person.press("Ctrl+Z", "4")
        assert comparison.whose(place) == "grace"


def test_an_annotator_starts_at_the_frames_assigned_to_them(begin, project, files):
    project.assignments.share_out([file.stem for file in files], ["bo", "Ada"])
    assert begin(project, "ada").state.session.names == [files[2].stem]
    assert len(begin(project, "vera").state.session.names) == 3


def test_a_lead_assigns_frames_and_works_the_gallery_from_the_keyboard(sit_down, team, qtbot):
    person = sit_down(team, "vera")
    person.choose("team")
    lead = person.dock.findChild(TeamWindow)
    qtbot.waitUntil(lambda: len(cells(lead.frames)) == 3)
    QTest.keyClicks(lead.names, "bo, <i>cy")
    lead.twice.setValue(0)
    person.push(lead.buttons["assign"])
    qtbot.waitUntil(lambda: lead.status.text() == "Frames assigned: bo 1, <i>cy 1.")
    assert cells(lead.people)[0][:3] == ["<i>cy", "1", "1"]
    assert cells(lead.frames)[1][1].split() == ["bo:", "not", "begun", "truth:", "done"]
    lead.close()

    person.choose("gallery")
    window = person.dock.findChild(GalleryWindow)
    grid = window.grid
    qtbot.waitUntil(lambda: len(grid.items) == 24 and bool(grid.crops.get(grid.items[1])))
    qtbot.waitUntil(window.isActiveWindow)
    items, second = grid.items, grid.visualRect(grid.model().index(1)).adjusted(6, 30, -6, -30)
    assert not grid.viewport().grab(second).toImage().allGray()
    QTest.keyPress(grid, Qt.Key.Key_H)
    assert grid.viewport().grab(second).toImage().allGray()
    QTest.keyRelease(grid, Qt.Key.Key_H)
    person.press("3", "A", "Right", "A", "Ctrl+Z", on=grid)
    person.answer("A fibril?")
    person.press("Shift+B", on=grid)
    assert [one.is_approved for one in items[:5]] == [True, True, False, False, False]
    saved = team.load(items[0].frame, "grace")
    assert saved.reviewed.labels.filaments[0].chirality is Chirality.UNIDENTIFIABLE
    assert [(one.text, one.filament) for one in saved.record.comments] == [
        ("A fibril?", items[4].id)
    ]
    person.press("Down", "Down", "Return", on=grid)
    (item,) = grid.chosen
    assert person.editor.frame.name == item.frame != items[0].frame
    assert person.editor.selected.mask.area == item.area
    assert not window.isVisible()
    person.choose("gallery")
    assert [one.id for one in grid.chosen] == [item.id]
    window.close()


@pytest.mark.parametrize("take", [False, True])
def test_the_banner_offers_a_conflicted_copy(sit_down, labelled, files, tmp_path, take):
    laptop = Project(shutil.copytree(labelled.folder, tmp_path / "laptop"))
    for project, chirality in ((labelled, Chirality.LEFT), (laptop, Chirality.UNIDENTIFIABLE)):
        editor = Editor(project, files[0], "ada")
        commands.select_next(editor)
        commands.set_class(editor, chirality)
    own, theirs = (one.records(files[0].stem).path_of("ada") for one in (labelled, laptop))
    shutil.copy(theirs, own.with_stem(f"{own.stem} (conflicted copy)"))
    person = sit_down(labelled)
    banner = person.dock.findChild(ConflictBanner)
    assert (banner.isVisible(), "6 filaments, done" in banner.text.text()) == (True, True)
    person.push(banner.take if take else banner.keep)
    saved = labelled.load(files[0].stem, "ada").record.labels.filaments[0]
    assert (saved.chirality, banner.isVisible()) == (3 if take else 1, False)
    if take:
        person.press("Ctrl+Z")
    assert person.filaments[0].chirality is Chirality.LEFT
