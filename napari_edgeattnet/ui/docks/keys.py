"""The window that lists the keys, gestures and colours, and in which keys are changed."""

from qtpy.QtCore import QEvent, Qt
from qtpy.QtGui import QKeyEvent
from qtpy.QtWidgets import QDialog, QHBoxLayout, QVBoxLayout, QWidget

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.ui import palette
from napari_edgeattnet.ui.commands.table import COMMANDS, GESTURES, MENUS
from napari_edgeattnet.ui.keyboard import keys_of
from napari_edgeattnet.ui.keymap import Keymap
from napari_edgeattnet.ui.state import WindowState
from napari_edgeattnet.ui.widgets import Table, button, label, row, stack

_LEGEND = {
    "Dashed outline: a proposal to check": palette.PENDING,
    "Solid outline and ✓: accepted": palette.ACCEPTED,
    "Dotted outline and ×: out of scope": palette.MUTED,
    "Dotted outline or small ring: a suggestion": palette.SUGGESTED,
    "Corners: annotators disagree here": palette.DISPUTED,
    **{f"Barb or spine: {one.word}": colour for one, colour in palette.BEARINGS.items()},
}
_INVITATION = "To change a key, click its row and press the new one."
_MODIFIERS = Qt.Key.Key_Shift, Qt.Key.Key_Control, Qt.Key.Key_Alt, Qt.Key.Key_Meta


class KeysWindow(QDialog):
    def __init__(self, state: WindowState, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Keys and gestures")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._keymap = state.part(Keymap)
        rows = [(menu, one) for menu, groups in MENUS.items() for all_ in groups for one in all_]
        self.rows = sorted(rows, key=lambda entry: (not entry[1].keys, entry[0] == "Export"))
        self._chosen: int | None = None
        self.keys, self.status = Table({"Menu": 70, "Command": 0, "Key": 110}), label(_INVITATION)
        self.keys.chosen.connect(self.choose)
        self.clear = button("No key", lambda: self._assign(None))
        gestures, legend = Table({"Mouse": 170, "Does": 0}), Table({" ": 1, "Colour": 0})
        gestures.fill(len(GESTURES), list(GESTURES.items()).__getitem__, None)
        legend.swatches = list(_LEGEND.values())
        legend.fill(len(_LEGEND), lambda place: ("", list(_LEGEND)[place]), None)
        buttons = self.clear, button("Usual keys", self._reset), button("Close", self.close)
        left, right, both = QVBoxLayout(), QVBoxLayout(), QHBoxLayout(self)
        stack(left, self.keys, self.status, row(*buttons))
        right.addWidget(gestures, len(GESTURES) + 1)
        right.addWidget(legend, len(_LEGEND) + 1)
        both.addLayout(left, 9)
        both.addLayout(right, 10)
        self.resize(1000, 540)
        self.finished.connect(lambda: state.summoned.emit("Canvas"))
        self._show(_INVITATION)

    def choose(self, place: int) -> None:
        self._chosen = place
        self.setFocus()
        self._show(f"Press the new key for “{self.rows[place][1].title}”.")

    def event(self, event: QEvent) -> bool:
        """Here, since Tab and Escape never get as far as `keyPressEvent`."""
        is_key = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
        if not (is_key and self._chosen is not None):
            return super().event(event)
        if event.key() not in _MODIFIERS and (keys := keys_of(event)):
            self._assign(keys[0])
        return True

    def _assign(self, key: str | None) -> None:
        place, self._chosen = self._chosen, None
        if place is not None:
            try:
                self._show(self._keymap.assign(self.rows[place][1].id, key))
            except InputError as error:
                self._show(str(error))

    def _reset(self) -> None:
        self._chosen = None
        self._keymap.reset()
        self._show("The keys are the usual ones again.")

    def _show(self, status: str) -> None:
        def cells(place: int) -> tuple[str, ...]:
            menu, command = self.rows[place]
            key = self._keymap.shown(command.id)
            return menu, command.title, f"Hold {key}" if key and command.release else key

        self.keys.fill(len(COMMANDS), cells, self._chosen)
        self.clear.setEnabled(self._chosen is not None)
        self.status.setText(status)
