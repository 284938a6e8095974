"""From Qt's key events to commands, under any keyboard layout."""

import sys
from collections.abc import Callable

from app_model.backends.qt import qkey2modelkey
from qtpy.QtCore import QEvent, QObject, Qt
from qtpy.QtGui import QKeyEvent

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.ui.commands.command import Command, Needs
from napari_edgeattnet.ui.commands.table import COMMANDS, perform
from napari_edgeattnet.ui.keymap import Keymap, spelled
from napari_edgeattnet.ui.state import WindowState

# What each key of the main block is on a US keyboard, by the code of its place.
_ROWS = {2: "1234567890-=", 16: "QWERTYUIOP[]", 30: "ASDFGHJKL;'`", 44: "ZXCVBNM,./"}
_BY_SCAN_CODE = {first + n: key for first, row in _ROWS.items() for n, key in enumerate(row)}
_BY_MAC_CODE = dict(enumerate("ASDFHGZXCV BQWERYT123465=97-80]OU[IP LJ'K;\\,/NM."))
_MODIFIERS = {
    "Ctrl": Qt.KeyboardModifier.ControlModifier,
    "Shift": Qt.KeyboardModifier.ShiftModifier,
    "Alt": Qt.KeyboardModifier.AltModifier,
    "Meta": Qt.KeyboardModifier.MetaModifier,
}
_FIRST_SPECIAL, _FIRST_DEAD, _LAST_DEAD = 0x01000000, 0x01001250, 0x010012FF  # of Qt's key codes


def _place(event: QKeyEvent) -> str:
    if sys.platform == "darwin":
        return _BY_MAC_CODE.get(event.nativeVirtualKey(), "").strip()
    return _BY_SCAN_CODE.get(event.nativeScanCode() - 8 * (sys.platform != "win32"), "")


def keys_of(event: QKeyEvent) -> list[str]:
    """What a key may mean, the likeliest first.

    A Latin letter is the one printed on it. Other alphabets, and the row of digits, go by place.
    """
    code, names = event.key(), []
    if code == Qt.Key.Key_Space or (
        code >= _FIRST_SPECIAL and not _FIRST_DEAD <= code <= _LAST_DEAD
    ):
        is_enter = code in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        names = ["Enter" if is_enter else str(qkey2modelkey(code))]
    elif code < 128 and chr(code).isalpha():
        names = [chr(code)]
    else:
        printed, place = chr(code) if 32 < code < 128 else "", _place(event)
        names = [place, printed] if place.isdigit() else [printed, place]
        names = [printed] if printed and place.isalpha() and printed in ",.;'/-" else names
    held = [name for name, modifier in _MODIFIERS.items() if event.modifiers() & modifier]
    keys = []
    for name in filter(None, names):
        try:
            keys.append(spelled("+".join([*held, name])))
        except InputError:
            continue
    return keys


class Keyboard(QObject):
    """Takes our keys before napari sees them, and lets all others pass."""

    def __init__(self, parent: QObject, state: WindowState, is_ours: Callable[[], bool]) -> None:
        super().__init__(parent)
        self._state, self._is_ours = state, is_ours
        self._held: dict[int, Command] = {}

    def eventFilter(self, _widget: QObject, event: QEvent) -> bool:  # noqa: N802
        kind = event.type()
        if kind in (QEvent.Type.FocusOut, QEvent.Type.WindowDeactivate):
            for key in list(self._held):  # its release will go elsewhere
                self._release(key)
        if not isinstance(event, QKeyEvent):
            return False
        if kind == QEvent.Type.KeyRelease:
            return event.key() in self._held and (
                event.isAutoRepeat() or self._release(event.key())
            )
        command = self._command(event)
        if command is None:
            return False
        event.accept()  # so that no shortcut of napari's takes it
        is_again = event.isAutoRepeat() and not command.repeats
        if kind == QEvent.Type.KeyPress and not is_again:
            if command.release:
                self._held[event.key()] = command
            perform(self._state, command.id)
        return True

    def _command(self, event: QKeyEvent) -> Command | None:
        found = map(self._state.part(Keymap).command_of, keys_of(event))
        command = COMMANDS.get(next(filter(None, found), ""))
        is_ours = self._is_ours() and Needs.PROJECT.is_met(self._state)
        return command if is_ours else None

    def _release(self, key: int) -> bool:
        release = self._held.pop(key).release
        assert release is not None
        release(self._state)
        return True
