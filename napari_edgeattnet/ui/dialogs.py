"""Qt's dialogs, as the window's state asks for them."""

from collections.abc import Callable
from pathlib import Path

from qtpy.QtWidgets import QFileDialog, QInputDialog, QWidget


class QtDialogs:
    def __init__(self, window: QWidget, afterwards: Callable[[], None]) -> None:
        self._window, self._afterwards = window, afterwards

    def text(self, title: str, question: str, suggestion: str = "") -> str | None:
        wide = question.ljust(90)  # the dialog is as wide as its question
        text, is_given = QInputDialog.getText(self._window, title, wide, text=suggestion)
        self._afterwards()
        return text.strip() if is_given else None

    def folder(self, title: str) -> Path | None:
        return self._path(QFileDialog.getExistingDirectory(self._window, title))

    def files(self, title: str, kinds: str) -> list[Path]:
        chosen, _ = QFileDialog.getOpenFileNames(self._window, title, "", kinds)
        self._afterwards()
        return list(map(Path, chosen))

    def new_file(self, title: str, name: str, kinds: str) -> Path | None:
        start = str(Path.home() / name)
        return self._path(QFileDialog.getSaveFileName(self._window, title, start, kinds)[0])

    def _path(self, chosen: str) -> Path | None:
        self._afterwards()
        return Path(chosen) if chosen else None
