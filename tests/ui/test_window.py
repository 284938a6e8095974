import shutil

import numpy as np
import pytest
from napari.utils.shortcuts import default_shortcuts
from qtpy.QtCore import Qt
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QFileDialog, QInputDialog

from napari_edgeattnet.coco import State, read_records
from napari_edgeattnet.filaments import Chirality, Decider, Labels, Mask, edits
from napari_edgeattnet.ui.actions import ACTIONS
from napari_edgeattnet.ui.canvas import drawing
from napari_edgeattnet.ui.canvas.layers import ANATOMY, FILAMENTS, OUTLINES
from napari_edgeattnet.ui.canvas.stages import STAGES
from napari_edgeattnet.ui.canvas.view import View
from napari_edgeattnet.ui.window import PLUGIN, show_dock


def test_a_frame_is_reviewed_from_the_keyboard_and_is_there_on_reopening(
    sit_down, project, tmp_path
):
    person = sit_down(project)
    count = len(person.filaments)
    person.press("A", "A", "2", "A", "Del", "O", "D", "Right")
    person.leave()
    person = sit_down(project)
    assert person.workspace.session.index == 1
    person.press("Left")
    accepted, chosen, _, *rest = person.filaments
    assert (accepted.class_by, chosen.class_by) == (Decider.ACCEPTED, Decider.CHOSEN)
    assert (chosen.chirality, len(rest)) == (Chirality.RIGHT, count - 4)
    assert person.editor.state is State.DONE
    assert [one.in_scope for one in person.filaments].count(False) == 1
    person.viewer.layers.save(str(tmp_path / "out.json"), plugin=PLUGIN)
    (record,) = read_records(tmp_path / "out.json")
    assert [one.mask for one in record.labels.in_scope] == [
        one.mask for one in person.editor.labels.in_scope
    ]


def test_one_key_steps_through_stages_that_are_computed_when_shown(person):
    layers = person.viewer.layers
    for stage in STAGES[1:]:
        assert layers[stage.name].data.size == 1
        person.press("G")
        assert layers[stage.name].visible
        assert np.ptp(layers[stage.name].data) > 0
        if stage.name == "Model input":
            assert np.array_equal(
                layers[stage.name].data, person.editor.analysis.output.model_input
            )


def test_the_sun_is_shown_before_the_overlays_are_made(sit_down, project, monkeypatch):
    shown, show_frame = [], View.show_frame

    def noting(view, editor):
        shown.append([layer.data.shape for layer in view.layers])
        show_frame(view, editor)

    monkeypatch.setattr(View, "show_frame", noting)
    sit_down(project)
    assert shown[0] == [(2048, 2048)]


def test_a_mask_with_a_hole_and_a_stray_pixel_is_drawn_without_polygons(person):
    ring = Mask.of_stroke(drawing.circle((1000, 1000), 30), 1) | Mask.of_stroke([[900, 900]], 1)
    person.editor.commit("paint", Labels((edits.draw(ring, person.editor.frame.shape),)))
    person.canvas.repaint()
    assert Mask.of(person.viewer.layers[FILAMENTS].data) == ring
    assert {type(layer).__name__ for layer in person.viewer.layers} == {
        "Image",
        "Labels",
        "Vectors",
    }


def test_the_next_frames_list_starts_at_its_first_filament(person):
    table = person.dock.editing.filaments
    table.setFixedHeight(70)
    person.press("Up")
    assert table.rowAt(0) > 0
    person.press("Right")
    assert table.rowAt(0) == 0


def test_the_selected_filament_is_zoomed_to_with_lockable_contrast(person):
    frame = person.viewer.layers["Frame"]
    person.choose_row(person.dock.editing.filaments, 2)
    box, limits = person.filaments[2].mask.box, list(frame.contrast_limits)
    assert person.viewer.scene.camera.center[-1] == pytest.approx((box.x0 + box.x1) / 2, abs=1)
    assert 40 < limits[0] < limits[1] < 220
    person.press("K", "Down", "Esc")
    assert frame.contrast_limits == limits
    person.press("K")
    assert frame.contrast_limits == [0, 255]
    QTest.keyPress(person.canvas, Qt.Key.Key_H)
    assert not person.viewer.layers[OUTLINES].visible
    QTest.keyRelease(person.canvas, Qt.Key.Key_H)
    assert person.viewer.layers[OUTLINES].visible


def test_blind_mode_hides_every_hint_until_a_class_is_chosen(sit_down, project):
    person = sit_down(project)
    anatomy = person.viewer.layers[ANATOMY]
    person.press("Down", "Shift+H")
    assert len(np.unique(anatomy.edge_color, axis=0)) == 1
    assert "right" not in person.dock.editing.evidence.text().lower()
    assert not any(person.dock.editing.buttons[one.word].isChecked() for one in Chirality)
    person.press("1")
    assert len(np.unique(anatomy.edge_color, axis=0)) > 1
    assert "Barbs:" in person.dock.editing.evidence.text()


def test_the_threads_behind_a_suggested_class_show_until_it_is_decided(sit_down, project):
    person = sit_down(project)
    filament = next(one for one in person.filaments if one.chirality.sign)
    starts = np.array([one.line[0] for one in filament.evidence.streaks])

    def are_shown():
        drawn = person.viewer.layers[OUTLINES].data[:, 0, ::-1] + 0.5
        apart = np.linalg.norm(drawn - starts[:, None], axis=2)
        return (np.isclose(apart, 1, atol=0.01).sum(axis=1) >= 2).all()

    person.editor.select(filament)
    assert are_shown()
    person.press("3")
    assert not are_shown()


def test_the_tool_outlives_closed_docks_and_deleted_or_renamed_layers(person):
    person.viewer.layers[OUTLINES].name = "mine"
    for layer in list(person.viewer.layers)[:3]:
        layer.locked = False
        person.viewer.layers.remove(layer)
    for name in ("Review", "Fine-tune", "Fetch"):
        person.viewer.window.remove_dock_widget(show_dock(person.viewer, name))
    dock = person.open_dock("Review")
    person.open_dock("Fine-tune")
    person.open_dock("Fetch")
    person.open_dock("Review")
    person.push(dock.editing.buttons["Left"])
    person.press("Down", "2")
    assert [one.chirality for one in person.filaments[:2]] == [Chirality.LEFT, Chirality.RIGHT]
    assert person.viewer.layers["Frame"].data is person.editor.frame.image


def test_two_viewers_keep_apart(person, sit_down, labelled):
    other = sit_down(labelled, "grace")
    other.press("Down", "Del")
    other.leave()
    person.press("Right", "Left")
    assert (
        len(person.filaments)
        == len(labelled.load(person.editor.frame.name, "grace").record.labels.filaments) + 1
    )


def test_dropped_folders_and_label_files_and_the_sample_open(person, files, labels_file, tmp_path):
    (tmp_path / "más").mkdir()
    shutil.copy(files[0], tmp_path / "más" / "20210101000000Bh.JPG")
    person.viewer.open(tmp_path / "más", plugin=PLUGIN)
    assert person.editor.frame.name == "20210101000000Bh"
    person.viewer.open(labels_file, plugin=PLUGIN)
    assert "3 already in the project" in person.dock.message.text()
    person.viewer.open_sample(PLUGIN, "synthetic-sun")
    person.workspace.session.wait()
    assert "synthetic" in person.editor.frame.name
    assert len(person.filaments) >= 7


def test_every_dialog_can_be_cancelled(person, monkeypatch):
    asked, editor = [], person.editor
    answers = {
        "getExistingDirectory": "",
        "getOpenFileNames": ([], ""),
        "getSaveFileName": ("", ""),
    }
    for name, answer in answers.items():
        monkeypatch.setattr(QFileDialog, name, lambda *_, answer=answer: asked.append(1) or answer)
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: asked.append(1) or ("x", False))
    for name, count in (("Open", 5), ("Export", 4)):
        for action in person.dock.buttons[name].menu().actions()[:count]:
            action.trigger()
    person.press("Shift+K")
    assert (len(asked), person.editor, editor.revision) == (10, editor, 0)


def test_the_docks_fit_a_small_screen(person):
    person.open_dock("Fine-tune")
    window = person.canvas.window()
    assert window.minimumSizeHint().height() <= 730
    assert person.canvas.width() > 650


def test_no_key_shadows_one_that_annotators_need():
    needed = (
        "reset_view",
        "toggle_console_visibility",
        "toggle_theme",
        "toggle_selected_visibility",
        "show_shortcuts",
    )
    theirs = {str(key) for name in needed for key in default_shortcuts[f"napari:{name}"]}
    ours = [key for action in ACTIONS.values() for key in action.keys]
    assert len(ours) == len(set(ours))
    assert theirs.isdisjoint(ours)
