import gc

import numpy as np
import pytest
from qtpy.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from qtpy.QtGui import QKeySequence, QMouseEvent, QWheelEvent
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QApplication

from napari_edgeattnet.filaments import curves
from napari_edgeattnet.project.sources import Opened
from napari_edgeattnet.ui.canvas.layers import FILAMENTS
from napari_edgeattnet.ui.window import open_window, show_dock
from napari_edgeattnet.ui.workspace import Workspace

NONE, LEFT = Qt.KeyboardModifier.NoModifier, Qt.MouseButton.LeftButton
MODIFIERS = {
    "": NONE,
    "Ctrl": Qt.KeyboardModifier.ControlModifier,
    "Shift": Qt.KeyboardModifier.ShiftModifier,
}


class Person:
    """Works the real window with Qt's own mouse and key events."""

    def __init__(self, project, name):
        self.viewer = open_window(Opened(project, set(), ""), name, None)
        self.workspace = Workspace.of(self.viewer)
        self.dock = self.open_dock("Review")
        self.canvas = self.viewer.window._qt_viewer.canvas.native
        QTest.qWaitForWindowExposed(self.canvas.window())
        self.workspace.session.wait()
        while self.workspace.view.layers.make_another():
            pass

    def open_dock(self, name):
        return show_dock(self.viewer, name).widget()

    @property
    def editor(self):
        return self.workspace.editor

    @property
    def filaments(self):
        return self.editor.labels.filaments

    def press(self, *keys, on=None):
        for text in keys:
            *held, name = text.split("+")
            modifiers = NONE
            for modifier in held:
                modifiers |= MODIFIERS[modifier]
            key = QKeySequence(name)[0]
            key = key.key() if hasattr(key, "key") else Qt.Key(key)
            QTest.keyClick(on or self.canvas, key, modifiers)
            QApplication.processEvents()

    def on_screen(self, point):
        """Through vispy's own transform, so that our arithmetic is not checked against itself."""
        world = self.workspace.view.layers[FILAMENTS].data_to_world(np.subtract(point, 0.5)[::-1])
        scene = self.viewer.window._qt_viewer.canvas.view.scene
        x, y, _, w = scene.transform.map([*world[::-1], 0, 1])
        return QPointF(x / w, y / w)

    def mouse(self, kind, point, modifier=""):
        place, nothing = self.on_screen(point), Qt.MouseButton.NoButton
        changed = nothing if kind == "MouseMove" else LEFT
        held = nothing if kind == "MouseButtonRelease" else LEFT
        event = QMouseEvent(
            getattr(QEvent.Type, kind), place, place, changed, held, MODIFIERS[modifier]
        )
        QApplication.sendEvent(self.canvas, event)
        QTest.qWait(12)  # vispy drops moves that come faster

    def click(self, point, modifier=""):
        self.mouse("MouseButtonPress", point, modifier)
        self.mouse("MouseButtonRelease", point, modifier)

    def drag(self, *points, before_release=lambda: None):
        line = np.array(points, float)
        line = curves.resampled(line, curves.length(line) / 12)
        self.mouse("MouseButtonPress", line[0])
        for point in line[1:]:
            self.mouse("MouseMove", point)
        before_release()
        self.mouse("MouseButtonRelease", line[-1])

    def scroll(self, notches, modifier):
        place, turn = QPointF(self.canvas.rect().center()), QPoint(0, 120 * notches)
        rest = Qt.MouseButton.NoButton, MODIFIERS[modifier], Qt.ScrollPhase.NoScrollPhase, False
        QApplication.sendEvent(self.canvas, QWheelEvent(place, place, QPoint(), turn, *rest))
        QTest.qWait(12)

    def push(self, button):
        assert button.isEnabled()
        QTest.mouseClick(button, LEFT)

    def choose_row(self, table, row):
        place = table.visualRect(table.model().index(row, 0)).center()
        QTest.mouseClick(table.viewport(), LEFT, NONE, place)

    def type_into_next_dialog(self, text):
        def answer():
            dialog = QApplication.activeModalWidget()
            dialog.setTextValue(text)
            dialog.accept()

        QTimer.singleShot(0, answer)

    def leave(self):
        self.viewer.close()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def sit_down(qtbot):
    """Opens windows, and closes them afterwards. qtbot fails a test on any error in a slot."""
    people = []

    def open_for(project, name="ada"):
        people.append(Person(project, name))
        return people[-1]

    yield open_for
    for person in people:
        if person.workspace.session:
            person.leave()
        assert person.workspace.session is None, "the closed window left its session running"
    gc.collect()  # a window is 200 MB of circular references


@pytest.fixture
def person(sit_down, labelled):
    """At the first frame's true labels, zoomed to the first filament."""
    person = sit_down(labelled)
    person.press("Down")
    return person
