"""The Fetch dock: frames from the GONG archive, opened once they are here."""

import threading
from contextlib import suppress
from pathlib import Path

import napari
from magicgui.widgets import ComboBox, Container, FileEdit, LineEdit
from qtpy.QtCore import Signal
from qtpy.QtWidgets import QFileDialog, QProgressBar, QVBoxLayout, QWidget

from napari_edgeattnet.archive.period import Period
from napari_edgeattnet.coco import read_records
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.files import user_folder
from napari_edgeattnet.frames.names import SITES
from napari_edgeattnet.ui.docks.widgets import WARNING_STYLE, button, label, row
from napari_edgeattnet.ui.window import show_dock
from napari_edgeattnet.ui.workspace import Workspace
lazy from napari_edgeattnet.archive.fetch import Fetch, Fetched

_ANY = "Any"


class FetchDock(QWidget):
    _progressed = Signal(int)

    def __init__(self, napari_viewer: napari.Viewer) -> None:
        super().__init__()
        self.workspace = Workspace.of(napari_viewer)
        self.form = Container(
            widgets=[
                LineEdit(name="start", label="From (UTC)", value="2014-10-20"),
                LineEdit(name="end", label="To", value="2014-10-26"),
                LineEdit(name="every", label="Every", value="1d", tooltip="As 1d, 6h or 10min"),
                ComboBox(name="site", label="Site", choices=[_ANY, *SITES.values()]),
                ComboBox(name="kind", label="As", choices=["FITS", "JPEG"]),
                FileEdit(name="folder", label="Into", mode="d", value=user_folder() / "frames"),
            ]
        )
        self.form.margins = (0, 0, 0, 0)
        self.bar, self.status = QProgressBar(), label("Frames that are already there are kept.")
        self._stop = threading.Event()
        self.buttons = {
            "Fetch": button("Fetch", lambda: self._start(None)),
            "Labels": button("A label file's frames…", self._choose_labels),
            "Stop": button("Stop", self._stop.set),
        }
        column = QVBoxLayout(self)
        column.addWidget(self.form.native)
        column.addLayout(row(*self.buttons.values()))
        column.addWidget(self.bar)
        column.addWidget(self.status, 1)
        self._progressed.connect(self.bar.setValue)
        self.workspace.closing.connect(self._stop.set)
        self._show_running(False)

    def _choose_labels(self) -> None:
        if chosen := QFileDialog.getOpenFileName(self, "Fetch the frames of", "", "*.json")[0]:
            self._start(Path(chosen))

    def _start(self, labels: Path | None) -> None:
        asked = self.form.asdict()

        def report(share: float) -> None:
            with suppress(RuntimeError):  # the dock was closed
                self._progressed.emit(round(100 * share))

        def fetch() -> Fetched | InputError:

            run = Fetch(asked["folder"], asked["kind"] == "JPEG", report, self._stop)
            try:
                if labels:
                    return run.named(record.frame for record in read_records(labels))
                return run.period(
                    Period.of(
                        asked["start"], asked["end"], asked["every"], {asked["site"]} - {_ANY}
                    )
                )
            except InputError as error:
                return error

        self._stop.clear()
        self._show_running(True)
        self._tell("Fetching…", False)
        self.workspace.later(fetch, lambda outcome: self._finish(outcome, labels), owner=self)

    def _finish(self, outcome: Fetched | InputError, labels: Path | None) -> None:
        self._show_running(False)
        if isinstance(outcome, InputError):
            self._tell(str(outcome), True)
            return
        files = [*outcome.new, *outcome.present]
        self._tell(
            "\n".join(map(str, [outcome, *outcome.failed[:5]])), bool(outcome.failed or not files)
        )
        if files:
            self.workspace.open([*files, *filter(None, [labels])])
            if not outcome.failed:
                show_dock(self.workspace.viewer, "Review")
                self.workspace.say(str(outcome))

    def _tell(self, text: str, is_complaint: bool) -> None:
        self.status.setText(text)
        self.status.setStyleSheet(WARNING_STYLE if is_complaint else "")

    def _show_running(self, is_running: bool) -> None:
        for name, widget in self.buttons.items():
            widget.setEnabled(is_running == (name == "Stop"))
