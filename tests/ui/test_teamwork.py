import shutil

import pytest
from qtpy.QtCore import Qt
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QFileDialog

from napari_edgeattnet.coco import State, read_records
from napari_edgeattnet.editing import Editor, commands
from napari_edgeattnet.filaments import Chirality
from napari_edgeattnet.project import Project
from napari_edgeattnet.ui.docks.conflict import ConflictBanner
from napari_edgeattnet.ui.docks.gallery import GalleryWindow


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
    assert [row[1] for row in cells(compare.records)] == ["grace", "truth", "vera (resolution)"]
    kinds = [row[1] for row in cells(compare.disagreements)]
    person.choose_row(compare.disagreements, kinds.index("class"))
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


def test_the_gallery_works_from_the_keyboard(sit_down, team, qtbot):
    person = sit_down(team, "vera")
    person.choose("gallery")
    window = person.dock.findChild(GalleryWindow)
    qtbot.waitUntil(lambda: window.model.rowCount() == 24, timeout=30_000)
    decoration = Qt.ItemDataRole.DecorationRole
    qtbot.waitUntil(
        lambda: not window.model.index(0).data(decoration).pixmap(99).toImage().allGray(),
        timeout=30_000,
    )
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    person.press("3", "A", "Right", "A", "Ctrl+Z", on=window.grid)
    items = window.model.items
    assert [one.is_approved for one in items[:5]] == [True, True, False, False, False]
    assert (
        team.load(items[0].frame, "grace").reviewed.labels.filaments[0].chirality
        is Chirality.UNIDENTIFIABLE
    )
    person.press("Down", "Down", "Return", on=window.grid)
    item = items[window.grid.currentIndex().row()]
    assert person.editor.frame.name == item.frame != items[0].frame
    assert person.editor.selected.mask.area == item.area
    assert not window.isVisible()
    person.choose("gallery")
    assert window.model.items[window.grid.currentIndex().row()].id == item.id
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
