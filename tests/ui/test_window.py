"""What only the real window can show. Behaviour is tested without one, in the other files."""

import shutil

import napari
import numpy as np
import pytest
import tifffile
from napari._app_model import get_app_model
from qtpy.QtCore import QEvent, QMimeData, QPointF, Qt, QUrl
from qtpy.QtGui import QColor, QDragEnterEvent, QDropEvent, QKeyEvent
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QApplication, QDockWidget

from napari_edgeattnet.coco import read_records
from napari_edgeattnet.filaments import Chirality, Mask
from napari_edgeattnet.ui import palette
from napari_edgeattnet.ui.docks.keys import KeysWindow
from napari_edgeattnet.ui.docks.review import ReviewDock
from napari_edgeattnet.ui.host import PLUGIN
from napari_edgeattnet.ui.stages import STAGES
from napari_edgeattnet.ui.state import Tool

NONE = Qt.KeyboardModifier.NoModifier


def count_of(colour, widget):
    image = widget.grab().toImage().convertToFormat(widget.grab().toImage().Format.Format_RGB32)
    pixels = np.frombuffer(image.bits().asstring(4 * image.width() * image.height()), np.uint8)
    apart = np.abs(pixels.reshape(-1, 4)[:, 2::-1].astype(int) - QColor(colour).getRgb()[:3])
    return int(np.sum(apart.max(axis=1) < 25))


def test_a_first_run_asks_for_a_name_and_labels_and_exports_a_frame(sit_down, project, tmp_path):
    user = sit_down(project, name=None)
    user.press("A")
    assert "name first" in user.dock.message.text()
    QTest.keyClicks(user.dock.welcome.name, "Ada L")
    user.press("Return", on=user.dock.welcome.name)
    page, window = user.page("Label"), user.canvas.window()
    assert (window.width(), window.height()) == (1366, 768)
    assert user.canvas.width() >= 0.7 * 1366
    places = set()
    for _ in range(len(user.filaments) + 2):  # to the first, through all, and done
        places.add((page.next.pos().y(), page.filaments.pos().y(), user.canvas.width()))
        user.push(page.next)
    assert len(places) == 1, "the dock jumped"
    assert (user.editor.state, page.next.text()) == ("done", "Next frame")
    user.viewer.layers.save(str(tmp_path / "out.json"), plugin=PLUGIN)
    (record,) = read_records(tmp_path / "out.json")
    assert (record.annotator, len(record.labels.filaments)) == ("Ada L", len(user.filaments))
    user.press("Tab")
    user.wait_until(lambda: user.canvas.width() > 1350)
    user.press("Right", "Right", "Right")
    assert user.host.canvas.message.label.text() == "This is the last frame."
    user.press("Tab")
    for name in ("Fine-tune", "Fetch", "Review"):
        user.host.show_dock(name)
        QTest.qWait(60)
        assert window.minimumSizeHint().height() <= 700
        assert user.canvas.width() >= 0.7 * 1366


def test_strokes_land_on_the_right_pixels_however_the_view_is_turned(user):
    viewer, notice = user.viewer, user.host.canvas.notice
    start = user.editor.selected.spine[5] + 0.25
    zigzag = start + np.array([[0, 0], [15, 20], [30, 0], [45, 20], [60, 0]])
    turns = (
        (False, lambda: None),
        (True, viewer.dims.transpose),
        (False, lambda: setattr(viewer.scene.camera, "orientation2d", ("up", "left"))),
        (True, lambda: setattr(viewer.layers["Frame"], "scale", (2.5, -0.8))),
    )
    for is_mirrored, turn in turns:
        turn()
        user.state.look_at_selection()
        assert (notice.isVisible() and "mirrored" in notice.label.text()) == is_mirrored
        user.press("N")
        for kind, point in zip(
            ["press", *["move"] * 4, "release"], [*zigzag, zigzag[-1]], strict=True
        ):
            user.mouse(kind, point)
        user.settle()
        assert user.editor.selected.mask.iou(Mask.of_stroke(zigzag, 8)) > 0.95
        user.press("Ctrl+Z", "Esc", "Down")
        assert not notice.isVisible()
    area, zoom = user.editor.selected.mask.area, viewer.scene.camera.zoom
    user.scroll(start, 1)
    assert user.editor.selected.mask.area > area
    assert viewer.scene.camera.zoom == zoom
    user.press("Q", "Esc")
    user.click(user.filaments[2].spine[8])
    assert user.editor.selected is user.filaments[2]


def test_stages_are_true_layers_that_follow_the_frame(user, tmp_path):
    layers = user.viewer.layers
    assert np.array_equal(user.layer("Edge map").data, user.editor.analysis.output.edge_map)
    assert len(layers) <= 3
    user.choose("all_layers")
    user.press("Right", "Down")
    for stage in STAGES:
        layer = user.layer(stage.name)
        assert np.array_equal(layer.data, stage.draw(user.editor).pixels), stage.name
        assert np.ptp(layer.thumbnail[..., :3]) > 20, stage.name
        assert layer.visible == (stage.name == "Frame")
    layers["CLAHE"].save(str(tmp_path / "clahe.tif"), plugin="napari")
    assert np.array_equal(tifffile.imread(tmp_path / "clahe.tif"), layers["CLAHE"].data)
    assert Mask.of(user.layer("Filaments").data == 2) == user.filaments[1].mask
    user.choose("stage_edge_map")
    assert [one.name for one in layers if one.visible] == ["Frame", "Edge map"]
    assert layers["Edge map"].colormap.map(np.zeros(1))[0, 3] == 0
    assert count_of(palette.EDGE_MAP, user.canvas) > 100
    layers.remove("Edge map")
    layers["Frame"].name = "mine"
    layers.remove("mine")
    user.press("Left")
    assert user.layer("Frame").data is user.editor.frame.image
    assert "Edge map" not in layers
    user.press("R")
    user.wait_until(user.host.canvas.panes.isVisible)
    assert len(user.host.canvas.panes.cells()) == 11
    assert not user.canvas.grab().isNull()


def test_contrast_follows_the_filament_until_a_person_sets_it(user):
    frame, orange = user.viewer.layers["Frame"], palette.BEARINGS[user.filaments[0].chirality]
    low, high = frame.contrast_limits
    assert 40 < low < high < 220
    user.host.canvas.contrast.sliders["brightness"].setValue(40)
    assert frame.contrast_limits == pytest.approx(np.subtract([low, high], 0.2 * (high - low)))
    frame.contrast_limits = 30, 200
    user.press("Down", "Up")
    assert frame.contrast_limits == [30, 200]
    assert count_of(orange, user.canvas) > 200
    QTest.keyPress(user.canvas, Qt.Key.Key_H)
    assert count_of(palette.BEARINGS[Chirality.RIGHT], user.canvas) == 0
    QTest.keyRelease(user.canvas, Qt.Key.Key_H)
    assert not user.state.view.hides_overlays
    user.press("K", "Esc")
    assert frame.contrast_limits == [0, 255]


def test_naparis_controls_work_or_are_plainly_off(user):
    user.choose("all_layers")
    viewer, notice, masks = user.viewer, user.host.canvas.notice, user.layer("Filaments")
    masks.visible, viewer.layers.selection.active = True, masks
    user.press("=")
    user.layer("Filaments").mode = "paint"
    assert (masks.editable, masks.mode, viewer.help) == (False, "pan_zoom", "")
    for owner, name, value in ((viewer.dims, "ndisplay", 3), (viewer.canvas.grid, "enabled", True)):
        setattr(owner, name, value)
        user.press("W", "Down", "Right")
        user.drag((900, 900), (960, 940))
        assert (user.editor.revision, "Labelling is off" in notice.label.text()) == (0, True)
        user.press("Esc")
        assert getattr(owner, name) != value
    points = viewer.add_points()
    user.press("2")
    assert (points.mode, user.editor.revision) == ("add", 0)
    user.push(user.host.canvas.toolbar.buttons["select"])
    user.press("Down", "3")
    assert user.editor.revision == 1


def test_keys_work_under_other_layouts_and_can_be_changed(user):
    def send(code, scan_code):
        for kind in (QEvent.Type.KeyPress, QEvent.Type.KeyRelease):
            QApplication.sendEvent(user.canvas, QKeyEvent(kind, code, NONE, scan_code, 0, 0))

    send(ord("Ц"), 25)  # Russian, in the place of W
    assert user.state.view.tool is Tool.SHAPE
    send(ord("Q"), 38)  # French, in the place of A
    assert user.state.view.tool is Tool.SELECT
    send(ord('"'), 12)  # French, in the place of 3
    assert user.editor.selected.chirality is Chirality.UNIDENTIFIABLE
    user.press("F1")
    keys = user.dock.findChild(KeysWindow)
    keys.choose([one.id for _, one in keys.rows].index("left"))
    user.press("V", on=keys)
    keys.close()
    user.press("V")
    assert user.editor.selected.chirality is Chirality.LEFT
    assert user.viewer.layers["Frame"].visible  # which napari's V would have hidden
    app, menu = get_app_model(), user.dock.menus["More"].menu()
    assert str(app.keybindings.get_keybinding("EdgeAttNet.left").keybinding) == "V"
    menu.aboutToShow.emit()
    (filament,) = (one.menu() for one in menu.actions() if one.text() == "Filament")
    assert filament.findAction("EdgeAttNet.left").isChecked()
    filament.findAction("EdgeAttNet.right").trigger()
    assert user.editor.selected.chirality is Chirality.RIGHT
    listed = {item.command.id for item in app.menus.get_menu(app.menus.COMMAND_PALETTE_ID)}
    assert "EdgeAttNet.accept" in listed


def test_an_open_image_is_labelled_and_closing_leaves_the_viewer_as_it_was(sit_down, frame):
    viewer = napari.Viewer()
    mine = viewer.add_image(np.array(frame.image), name="my sun")
    viewer.scene.camera.zoom = 0.5
    window, app = viewer.window._qt_window, get_app_model()

    def looks():
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        return (
            [(one.name, one.visible) for one in viewer.layers],
            viewer.layers.selection.active is mine,
            (tuple(viewer.scene.camera.center), viewer.scene.camera.zoom),
            [one.text() for one in viewer.window.main_menu.actions()],
            {one.objectName() for one in window.findChildren(QDockWidget) if one.isVisible()},
            [name for name, _ in app.commands if "EdgeAttNet." in name],
            len(viewer.window._qt_viewer.canvas.native.children()),
        )

    QTest.qWait(100)
    before = looks()
    for _ in range(2):
        user = sit_down(None, viewer=viewer)
        user.state.work_as("ada")
        _, user.dock = viewer.window.add_plugin_dock_widget(PLUGIN, "Review")
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        assert window.findChildren(ReviewDock) == [user.dock]
        user.push(user.dock.welcome.buttons["open_layer"])
        assert np.array_equal(user.editor.frame.image, frame.image)
        user.host.show_dock("Fine-tune")
        user.press("Down", "Del", "L")
        user.dock.parentWidget().destroyOnClose()
        assert looks() == before


def test_files_open_by_reader_and_by_drop_and_two_viewers_keep_apart(
    user, sit_down, labelled, files, labels_file, tmp_path
):
    other = sit_down(labelled, "grace")
    other.press("Down", "Del")
    other.leave()
    user.press("Right", "Left")
    hers = labelled.load(user.editor.frame.name, "grace").record.labels.filaments
    assert len(user.filaments) == len(hers) + 1
    (tmp_path / "más").mkdir()
    shutil.copy(files[0], tmp_path / "más" / "20210101000000Bh.JPG")
    user.viewer.open(tmp_path / "más", plugin=PLUGIN)
    user.settle()
    assert user.editor.frame.name == "20210101000000Bh"
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(str(shutil.copy(labels_file, tmp_path / "any.json")))])
    rest = Qt.DropAction.CopyAction, dropped, Qt.MouseButton.LeftButton, NONE
    QApplication.sendEvent(user.dock, QDragEnterEvent(QPointF(9, 9).toPoint(), *rest))
    QApplication.sendEvent(user.dock, QDropEvent(QPointF(9, 9), *rest))
    user.settle()
    assert "3 already in the project" in user.dock.message.text()
