"""The Fetch dock: frames from the GONG archive, opened once they are here."""

from pathlib import Path

import napari
from magicgui.widgets import ComboBox, FileEdit, LineEdit
from qtpy.compat import isalive
from qtpy.QtWidgets import QProgressBar, QVBoxLayout, QWidget

from napari_edgeattnet.archive.period import Period
from napari_edgeattnet.coco import read_records
from napari_edgeattnet.files import user_folder
from napari_edgeattnet.frames.names import SITES
from napari_edgeattnet.tasks import Task
from napari_edgeattnet.ui.docks.form import Form
from napari_edgeattnet.ui.host import Host
from napari_edgeattnet.ui.widgets import WARNING_STYLE, button, follow, label, row
lazy from napari_edgeattnet.archive.fetch import Fetch, Fetched

_ANY, _MAGNETOGRAMS, _TASK = "Any", "Nearest magnetograms", "fetching"


class FetchDock(QWidget):
    def __init__(self, napari_viewer: napari.Viewer) -> None:
        super().__init__()
        host = Host.of(napari_viewer)
        host.add("Fetch", self)
        self.state = host.state
        self.form = Form(
            LineEdit(name="start", label="From (UTC)", value="2014-10-20"),
            LineEdit(name="end", label="To", value="2014-10-26"),
            LineEdit(name="every", label="Every", value="1d", tooltip="As 1d, 6h or 10min"),
            ComboBox(name="site", label="Site", choices=[_ANY, *SITES.values()]),
            ComboBox(name="kind", label="As", choices=["FITS", "JPEG"]),
            ComboBox(name="field", label="With", choices=["No magnetograms", _MAGNETOGRAMS]),
            FileEdit(name="folder", label="Into", mode="d", value=user_folder() / "frames"),
        )
        self.bar, self.status = (
            QProgressBar(textVisible=False),
            label("Frames that are already there are kept."),
        )
        self.buttons = {
            "Fetch": button("Fetch", lambda: self._start(None)),
            "Labels": button("A label file's frames…", self._choose_labels),
            "Stop": button("Stop", lambda: self.state.tasks[_TASK].stop()),
        }
        column = QVBoxLayout(self)
        column.setContentsMargins(4, 4, 6, 4)
        column.addWidget(self.form)
        self.buttons["Fetch"].setProperty("role", "primary")
        column.addWidget(self.buttons["Fetch"])
        column.addLayout(row(self.buttons["Labels"], self.buttons["Stop"]))
        column.addWidget(self.bar)
        column.addWidget(self.status)
        column.addStretch()
        follow(self.state.tasks.changed, self._show_running)
        self._show_running()

    def _choose_labels(self) -> None:
        if chosen := self.state.dialogs.files("Fetch the frames of", "Labels (*.json)"):
            self._start(chosen[0])

    def _start(self, labels: Path | None) -> None:
        asked = self.form.values()

        def fetch(task: Task[Fetched]) -> Fetched:
            def report(share: float) -> None:
                task.report(share)

            run = Fetch(asked["folder"], asked["kind"] == "JPEG", report, task.stopped)
            if labels:
                frames = run.named(record.frame for record in read_records(labels))
            else:
                sites = {asked["site"]} - {_ANY}
                frames = run.period(Period.of(asked["start"], asked["end"], asked["every"], sites))
            return run.with_magnetograms() if asked["field"] == _MAGNETOGRAMS else frames

        self.state.tasks.start(
            fetch,
            lambda outcome: self._finish(outcome, labels),
            failed=lambda error: self._tell(str(error), True),
            title="Fetching",
            key=_TASK,
            can_stop=True,
        )
        self.state.summoned.emit("Canvas")
        self._tell("Fetching…", False)
        self._show_running()

    def _finish(self, outcome: Fetched, labels: Path | None) -> None:
        files = outcome.files
        self._tell(
            "\n".join(map(str, [outcome, *outcome.failed[:5]])), bool(outcome.failed or not files)
        )
        if files:
            self.state.open([*files, *filter(None, [labels])])
            if not outcome.failed:
                self.state.summoned.emit("Review")
                self.state.attempt(lambda: str(outcome))

    def _tell(self, text: str, is_complaint: bool) -> None:
        if isalive(self):  # a fetch outlasts its dock
            self.status.setText(text)
            self.status.setStyleSheet(WARNING_STYLE if is_complaint else "")

    def _show_running(self) -> None:
        is_running = _TASK in self.state.tasks
        self.bar.setValue(round(100 * (self.state.tasks[_TASK].progress or 0)) if is_running else 0)
        for name, widget in self.buttons.items():
            widget.setEnabled(is_running == (name == "Stop"))
