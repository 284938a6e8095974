"""What the pages of the Review dock share."""

from qtpy.QtWidgets import QPushButton, QVBoxLayout, QWidget

from napari_edgeattnet.review import Session
from napari_edgeattnet.ui.state import WindowState
from napari_edgeattnet.ui.widgets import CommandButton, follow


class Panel(QWidget):
    """It is redrawn when the state changes, but only while it can be seen."""

    def __init__(self, state: WindowState) -> None:
        super().__init__()
        self.state = state
        self.buttons: dict[str, QPushButton] = {}
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 8, 0, 0)
        self.column.setSpacing(6)
        follow(state.changed, self.refresh)

    def show_session(self, session: Session) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        if self.isVisible():
            for one in self.buttons.values():
                if isinstance(one, CommandButton):
                    one.refresh()
            if self.state.session:
                self.show_session(self.state.session)

    def showEvent(self, _event: object) -> None:  # noqa: N802
        self.refresh()

    def command(self, id_: str, text: str | None = None, role: str = "") -> CommandButton:
        """A button for a command of the table, which shows its key and whether it is on."""
        made = self.buttons[id_] = CommandButton(self.state, id_, text, role)
        return made
