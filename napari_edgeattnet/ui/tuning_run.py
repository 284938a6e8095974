"""A window's fine-tuning run. It is part of the state, so it outlasts a closed dock."""

import time
from collections.abc import Callable
from functools import partial

from psygnal import Signal

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.tasks import Task
from napari_edgeattnet.training.events import Event
from napari_edgeattnet.training.process import Plan, TrainingProcess
from napari_edgeattnet.ui.state import Message, WindowState

_KEY = "fine-tuning"


class Countdown:
    """Time left by the clock, which also runs while the run checks itself on held-back frames."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._first: tuple[float, float] | None = None  # the time and progress of the first step
        self._latest = 0.0, 0.0
        self._check = 0.0  # seconds that a check takes

    def hear(self, event: Event) -> None:
        now = self._clock()
        if event.kind == "stepped":
            self._first = self._first or (now, event.progress)
        if event.kind == "validated":
            self._check = now - self._latest[0]
        self._latest = now, getattr(event, "progress", 0.0)

    @property
    def seconds(self) -> float | None:
        """None until the pace is known."""
        (now, progress), (then, start) = self._latest, self._first or self._latest
        if progress - start < 0.02:
            return None
        training = (now - then) * (1 - progress) / (progress - start)
        return training + 3 * self._check  # the last check, and old and new compared

    def __str__(self) -> str:
        seconds = self.seconds
        if self._latest[1] >= 1:
            return "Comparing the old model and the new…"
        if seconds is None:
            return "Finding the pace…"
        if seconds < 55:
            return f"About {10 * round(seconds / 10) or 10} seconds left."
        return f"About {round(seconds / 60)} min left."


class TuningRun:
    changed = Signal()

    def __init__(self, state: WindowState) -> None:
        self._state = state
        self.events: list[Event] = []
        self.status = Message(
            "Mark about a dozen frames done, then fine-tune. You can go on working."
        )
        self.progress = 0.0
        self.newest: str | None = None
        self._heading, self._countdown = "", Countdown()

    @property
    def is_running(self) -> bool:
        return _KEY in self._state.tasks

    def start(self, plan: Callable[[], Plan]) -> None:
        self.events, self.progress = [], 0.0
        self._launch(plan)

    def resume(self) -> None:
        if plan := Plan.unfinished():
            self._launch(lambda: plan)

    def stop(self) -> None:
        if self.is_running:
            self._state.tasks[_KEY].stop()
            self.tell("Stopping, and keeping the best so far…")

    def tell(self, message: object) -> None:
        self.status = Message(str(message), isinstance(message, InputError))
        self.changed.emit()

    def _launch(self, plan: Callable[[], Plan]) -> None:
        def follow(task: Task[Event]) -> Event:
            ends: list[Event | InputError] = []

            def report(event: Event | InputError) -> None:
                if isinstance(event, InputError) or event.kind == "ended":
                    ends.append(event)
                    task.stop()
                else:
                    task.post(partial(self._hear, event))
                    task.report(getattr(event, "progress", 0))

            run = TrainingProcess(plan, report)
            task.stopped.wait()
            run.stop()
            run.wait()
            if isinstance(ends[0], InputError):
                raise ends[0]
            return ends[0]

        self._countdown = Countdown()
        self._state.tasks.start(
            follow, self._hear, failed=self._fail, title="Fine-tuning", key=_KEY, can_stop=True
        )
        self.tell("Starting…")

    def _fail(self, error: InputError) -> None:
        self.tell(error)
        self._state.complain(f"Fine-tuning failed: {error}")

    def _hear(self, event: Event) -> None:
        self._countdown.hear(event)
        if event.kind == "ended":
            self.newest = event.model.stem
            self.tell(event.summary)
            self._state.say(f"Fine-tuning: {event.advice}")
        elif event.kind == "started":
            self._heading = str(event)
            self.tell(self._heading)
        else:
            self.events.append(event)
            self.progress = event.progress
            if self._state.tasks[_KEY].stopped.is_set():
                self.changed.emit()
            else:
                self.tell(f"{self._heading}\n{self._countdown}")
