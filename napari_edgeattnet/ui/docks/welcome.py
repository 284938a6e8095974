"""What the Review dock shows until it has a name and some frames."""

import getpass
from collections.abc import Callable

from qtpy.QtWidgets import QLineEdit, QVBoxLayout, QWidget

from napari_edgeattnet.ui.commands import files
from napari_edgeattnet.ui.state import WindowState
from napari_edgeattnet.ui.widgets import CommandButton, button, card, label, stack


class Welcome(QWidget):
    def __init__(self, state: WindowState, open_image: Callable[[], str | None]) -> None:
        """`open_image` names the image layer that could be labelled."""
        super().__init__()
        self._state, self._open_image = state, open_image
        self.name, self.start = QLineEdit(getpass.getuser()), button("Start", self._give_name)
        self.name.returnPressed.connect(self._give_name)
        self.start.setProperty("role", "primary")
        self._asking = card(
            label("Who is labelling?", role="title"),
            label("Your labels are saved under this name, and exports and reviewers show it."),
            self.name,
            self.start,
        )
        self.buttons = {
            id_: CommandButton(state, id_, text, role)
            for id_, text, role in (
                ("open_layer", None, "primary"),
                ("open_last", None, ""),
                ("open_folder", None, ""),
                ("fetch", None, ""),
                ("lesson", "Learn on the sample, in two minutes", ""),
            )
        }
        self._opening = card(
            label("Label solar filaments", role="title"),
            label("Open H-alpha frames, or drop them here. Every edit is saved as you make it."),
            *self.buttons.values(),
        )
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 8, 0, 0)
        stack(column, self._asking, self._opening)
        column.addStretch()

    def _give_name(self) -> None:
        self._state.attempt(lambda: files.give_name(self._state, self.name.text()))
        if self.name.text().strip():
            self._state.summoned.emit("Canvas")

    def refresh(self) -> None:
        is_named, image = self._state.annotator is not None, self._open_image()
        self._asking.setVisible(not is_named)
        self._opening.setVisible(is_named)
        self.buttons["open_layer"].setVisible(image is not None)
        self.buttons["open_layer"].assign(
            "open_layer", f"Label “{(image or '')[:24]}”".replace("&", "&&")
        )
        self.buttons["open_last"].setVisible(self._state.settings.last_project is not None)
        if not is_named and not self.name.hasFocus():
            self.name.setFocus()
            self.name.selectAll()
