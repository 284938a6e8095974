"""A person at the state alone, which is quick, or at the real window."""

import gc
import threading
import time
import zlib

import numpy as np
import pytest
from qtpy.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from qtpy.QtGui import QKeySequence, QMouseEvent, QWheelEvent
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QApplication

from napari_edgeattnet.editing.analysis import analyse
from napari_edgeattnet.filaments import curves
from napari_edgeattnet.project.sources import Opened
from napari_edgeattnet.tasks import DEVICE_THREAD
from napari_edgeattnet.ui import scene
from napari_edgeattnet.ui.commands.table import perform
from napari_edgeattnet.ui.host import Host
from napari_edgeattnet.ui.keymap import Keymap, spelled
from napari_edgeattnet.ui.pointer import Pointer
from napari_edgeattnet.ui.state import WindowState
from napari_edgeattnet.ui.window import open_window

NONE, LEFT = Qt.KeyboardModifier.NoModifier, Qt.MouseButton.LeftButton
MODIFIERS = {
    "Ctrl": Qt.KeyboardModifier.ControlModifier,
    "Shift": Qt.KeyboardModifier.ShiftModifier,
}
PATIENCE = 180  # seconds
_analyses = {}


class Answers:
    """Dialogs that give the answers in a list, and are cancelled once it is empty."""

    def __init__(self):
        self.next, self.asked = [], []

    def text(self, title, *_):
        self.asked.append(title)
        return self.next.pop(0) if self.next else None

    folder = new_file = text

    def files(self, title, _):
        return self.text(title) or []


class Person:
    """Presses keys and draws strokes with no window."""

    def __init__(self, opened, name):
        self.state = WindowState.on(opened, name, None)
        self.state.dialogs = Answers()
        self.state.part(Pointer).pixel = 0.25
        self.settle()

    @property
    def editor(self):
        return self.state.editor

    @property
    def filaments(self):
        return self.editor.labels.filaments

    @property
    def message(self):
        return self.state.part(Keymap).worded(self.state.message.text)

    @property
    def marks(self):
        return scene.marks(self.state)

    def settle(self):
        self.state.settle()

    def wait_until(self, condition):
        end = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < end, self.message
            self.idle()

    def idle(self):
        self.state.poll(0.02)

    def answer(self, *answers):
        self.state.dialogs.next = list(answers)

    def choose(self, command):
        perform(self.state, command)
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.choose(self.state.part(Keymap).command_of(spelled(key)))

    def mouse(self, kind, point, held=()):
        getattr(self.state.part(Pointer), kind)(np.array(point, float), held)

    def click(self, point, *held):
        self.mouse("press", point, held)
        self.mouse("release", point, held)
        self.settle()

    def drag(self, *points, held=(), before_release=lambda: None):
        """Keys go down only in mid-stroke, as they do when a person sees a wrong guess."""
        line = np.array(points, float)
        line = curves.resampled(line, curves.length(line) / 16)
        self.mouse("press", line[0])
        for point in line[1:]:
            self.mouse("move", point, held)
        before_release()
        self.mouse("release", line[-1], held)
        self.settle()

    def scroll(self, point, notches):
        self.state.part(Pointer).scroll(np.array(point, float), notches)

    def leave(self):
        self.state.close()


class PersonAtWindow(Person):
    """Works the real window with Qt's own mouse and key events."""

    def __init__(self, opened, name, viewer=None):
        self.viewer = viewer or open_window(opened, name, None)
        self.host = Host.of(self.viewer)
        self.state, self.dock = self.host.state, self.host.show_dock("Review")
        self.canvas = self.viewer.window._qt_viewer.canvas.native
        QTest.qWaitForWindowExposed(self.canvas.window())
        self.settle()

    def settle(self):
        self.state.settle()
        QApplication.processEvents()

    def idle(self):
        QTest.qWait(20)

    def page(self, name):
        self.state.summoned.emit(name)
        return self.dock.pages[name]

    def layer(self, name):
        """Once it has this frame's picture."""
        layers = self.viewer.layers
        self.wait_until(lambda: name in layers and ("layer", name) not in self.state.tasks)
        return layers[name]

    def answer(self, text):
        def type_it():
            dialog = QApplication.activeModalWidget()
            dialog.setTextValue(text)
            dialog.accept()

        QTimer.singleShot(0, type_it)

    def press(self, *keys, on=None):
        for text in keys:
            *held, name = text.split("+")
            key = QKeySequence(name)[0]
            key = key.key() if hasattr(key, "key") else Qt.Key(key)
            QTest.keyClick(on or self.canvas, key, _modifiers(held))
            self.settle()

    def on_screen(self, point):
        """Through vispy's own transform, so that our arithmetic is not checked against itself."""
        world = self.viewer.layers["Frame"].data_to_world(np.subtract(point, 0.5)[::-1])
        shown = [world[axis] for axis in self.viewer.dims.displayed]
        view = self.viewer.window._qt_viewer.canvas.view
        x, y, _, w = view.scene.transform.map([*shown[::-1], 0, 1])
        return QPointF(x / w, y / w)

    def mouse(self, kind, point, held=()):
        place, nothing = self.on_screen(point), Qt.MouseButton.NoButton
        rest = {
            "press": (QEvent.Type.MouseButtonPress, LEFT, LEFT),
            "move": (QEvent.Type.MouseMove, nothing, LEFT),
            "release": (QEvent.Type.MouseButtonRelease, LEFT, nothing),
        }[kind]
        event = QMouseEvent(rest[0], place, place, *rest[1:], _modifiers(held))
        QApplication.sendEvent(self.canvas, event)

    def scroll(self, point, notches):
        place, turn = self.on_screen(point), QPoint(0, 120 * notches)
        rest = Qt.MouseButton.NoButton, MODIFIERS["Shift"], Qt.ScrollPhase.NoScrollPhase, False
        QApplication.sendEvent(self.canvas, QWheelEvent(place, place, QPoint(), turn, *rest))

    def push(self, button):
        assert button.isEnabled()
        QTest.mouseClick(button, LEFT)
        self.settle()

    def choose_row(self, table, row):
        place = table.visualRect(table.model().index(row, 0)).center()
        QTest.mouseClick(table.viewport(), LEFT, NONE, place)
        self.settle()

    def leave(self):
        if hasattr(self.viewer.window, "_qt_window"):
            self.viewer.close()
        for _ in range(2):  # deleting a window leaves more to delete
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def _modifiers(held):
    modifiers = NONE
    for name in held:
        modifiers |= MODIFIERS[name]
    return modifiers


@pytest.fixture(autouse=True)
def one_analysis_for_each_picture(monkeypatch):
    def remembered(stages, model, device):
        frame = stages.frame
        key = frame.name, zlib.crc32(frame.image.tobytes()), frame.orientation
        if model is not None:
            return analyse(stages, model, device)
        if key not in _analyses:
            _analyses[key] = analyse(stages, model, device)
        return _analyses[key]

    monkeypatch.setattr("napari_edgeattnet.review.session.analyse", remembered)


@pytest.fixture
def people():
    """Whoever is listed leaves when the test ends, and no thread may outlast them."""
    before, listed = set(threading.enumerate()), []
    yield listed
    for person in listed:
        person.leave()
        assert person.state.session is None, "the closed window left its session running"
    for thread in set(threading.enumerate()) - before:
        is_ours = thread.name.startswith("edgeattnet") or not thread.daemon
        if is_ours and not thread.name.startswith(DEVICE_THREAD):
            thread.join(20)
            assert not thread.is_alive(), f"leaked the thread {thread.name}"


def _opened(what):
    return what if what is None or isinstance(what, Opened) else Opened(what, set(), "")


@pytest.fixture
def begin(people):
    """Starts work on a project with no window."""

    def begin_for(project, name="ada"):
        people.append(Person(_opened(project), name))
        return people[-1]

    return begin_for


@pytest.fixture
def sit_down(qtbot, people):
    """Opens windows, which must leave no widget behind. qtbot fails on any error in a slot."""
    before = set(QApplication.topLevelWidgets())

    def open_for(project, name="ada", viewer=None):
        people.append(PersonAtWindow(_opened(project), name, viewer))
        return people[-1]

    yield open_for
    for person in people:
        person.leave()
    leaked = [one for one in QApplication.allWidgets() if "edgeattnet" in type(one).__module__]
    leaked += [one for one in set(QApplication.topLevelWidgets()) - before if one.isVisible()]
    assert not leaked, f"leaked widgets: {leaked}"
    gc.collect()  # a window is 200 MB of circular references


@pytest.fixture
def person(begin, labelled):
    """With no window, at the first frame's true labels, with the first filament selected."""
    person = begin(labelled)
    person.press("Down")
    return person


@pytest.fixture
def user(sit_down, labelled):
    """Like `person`, but at the window."""
    user = sit_down(labelled)
    user.press("Down")
    return user
