"""A viewer's fine-tuning run. It belongs to the workspace, so it outlasts a closed dock."""

from collections.abc import Callable
from contextlib import suppress

from qtpy.QtCore import QObject, Signal

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.training.events import Event
from napari_edgeattnet.training.process import Plan, TrainingProcess
from napari_edgeattnet.ui.workspace import Workspace


class TrainingRun(QObject):
    changed = Signal()
    _heard = Signal(object)  # carries a worker's report to the GUI thread

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.events: list[Event] = []
        self.status = "Mark about a dozen frames done, then press Fine-tune and keep working."
        self.has_failed = False
        self.progress = 0.0
        self.newest: str | None = None
        self.run: TrainingProcess | None = None
        self._heading = ""
        self._workspace = workspace
        self._heard.connect(self._hear)
        workspace.closing.connect(self.stop)

    @property
    def is_running(self) -> bool:
        return self.run is not None

    def start(self, plan: Callable[[], Plan]) -> None:
        self.events, self.progress = [], 0.0
        self._launch(plan)

    def resume(self) -> None:
        if plan := Plan.unfinished():
            self._launch(lambda: plan)

    def stop(self) -> None:
        if self.run:
            self.run.stop()
            self._heading = "Stopping, and keeping the best so far…"
            self.tell(self._heading)

    def tell(self, message: object) -> None:
        self.status, self.has_failed = str(message), isinstance(message, InputError)
        self.changed.emit()

    def _launch(self, plan: Callable[[], Plan]) -> None:
        self.run = TrainingProcess(plan, self._report)
        self.tell("Starting…")

    def _report(self, event: Event | InputError) -> None:
        with suppress(RuntimeError):  # the window has closed, and the run is saving its work
            self._heard.emit(event)

    def _hear(self, event: Event | InputError) -> None:
        if isinstance(event, InputError):
            self.run = None
            self.tell(event)
            self._workspace.say("Fine-tuning failed: see its dock.")
        elif event.kind == "ended":
            self.run, self.newest = None, event.model.stem
            self.tell(event.summary)
            self._workspace.say(f"Fine-tuning: {event.advice}")
        elif event.kind == "started":
            self._heading = str(event)
            self.tell(self._heading)
        else:
            self.events.append(event)
            self.progress = event.progress
            if event.kind == "stepped":
                minutes, seconds = divmod(round(event.seconds_left), 60)
                self.status = f"{self._heading}\n{minutes}:{seconds:02} left."
            self.changed.emit()
