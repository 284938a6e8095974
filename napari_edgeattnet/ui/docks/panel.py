"""What the tabs of the Review dock share."""

from collections.abc import Iterable

from qtpy.QtWidgets import QPushButton, QVBoxLayout, QWidget

from napari_edgeattnet.review import Session
from napari_edgeattnet.ui.actions import ACTIONS
from napari_edgeattnet.ui.docks.widgets import button
from napari_edgeattnet.ui.workspace import Workspace


class Panel(QWidget):
    """It is refreshed only while it can be seen."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.buttons: dict[str, QPushButton] = {}
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(4, 4, 4, 2)
        self.column.setSpacing(3)
        workspace.changed.connect(self.refresh)

    def show_session(self, session: Session) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        session = self.workspace.session
        self.setEnabled(session is not None)
        if session and self.isVisible():
            self.show_session(session)

    def showEvent(self, _event: object) -> None:  # noqa: N802
        self.refresh()

    def key(self, name: str, text: str | None = None, checkable: bool = False) -> QPushButton:
        """A button that does what an action's key does, and shows that key."""
        action = ACTIONS[name]

        def press() -> None:
            self.workspace.canvas.take_keys()
            self.workspace.perform(action)
            self.refresh()

        caption = f"{name if text is None else text} ({action.key})" if text != "" else action.key
        made = self.buttons[name] = button(caption, press, checkable)
        made.setToolTip(action.help)
        return made

    def check(self, names: Iterable[object]) -> None:
        """Show these buttons as pressed, and no others."""
        pressed = set(names)
        for name, widget in self.buttons.items():
            widget.setChecked(name in pressed)
