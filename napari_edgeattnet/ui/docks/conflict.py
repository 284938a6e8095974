"""The offer of a conflicted copy that a sync tool left beside a person's labels."""

from qtpy.QtWidgets import QVBoxLayout, QWidget

from napari_edgeattnet.ui.state import WindowState
from napari_edgeattnet.ui.widgets import WARNING_STYLE, button, follow, label, row
from napari_edgeattnet.wording import counted


class ConflictBanner(QWidget):
    def __init__(self, state: WindowState) -> None:
        super().__init__()
        self._state, self.text = state, label(style=WARNING_STYLE)
        self.keep = button("Keep these", lambda: state.attempt(lambda: self._settle(False)))
        self.take = button("Take the copy", lambda: state.attempt(lambda: self._settle(True)))
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.text)
        column.addLayout(row(self.keep, self.take))
        follow(state.changed, self._refresh)
        self._refresh()

    def _settle(self, take_the_copy: bool) -> str:
        self._state.open_editor.settle_conflict(take_the_copy)
        if take_the_copy:
            return "Took the copy. <key:undo> brings the other labels back."
        return "Kept these. The copy is in the frame's set-aside folder."

    def _refresh(self) -> None:
        editor = self._state.editor
        copies = editor.work.conflicted_copies if editor else []
        self.setVisible(bool(copies))
        if copies:
            header = copies[0].header
            self.text.setText(
                "Your labels of this frame have a conflicted copy: "
                f"{counted(header.filaments, 'filament')}, {header.state}."
            )
