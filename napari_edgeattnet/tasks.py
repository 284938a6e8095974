"""The one way to run work in the background, and the one thread that owns the model's device."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial, wraps
from queue import Empty, SimpleQueue
from typing import Any

from psygnal import Signal

from napari_edgeattnet.errors import InputError

DEVICE_THREAD = "edgeattnet-device"
_device = ThreadPoolExecutor(1, DEVICE_THREAD)
_SIDE_BY_SIDE = 8  # tasks that are in no lane


def on_device[**Arguments, Result](
    function: Callable[Arguments, Result],
) -> Callable[Arguments, Result]:
    """Whichever thread calls the function, it runs on the device's thread, in its turn."""

    @wraps(function)
    def call(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        if threading.current_thread().name.startswith(DEVICE_THREAD):
            return function(*arguments, **options)
        return _device.submit(function, *arguments, **options).result()

    return call


class Task[Result]:
    """A piece of background work. The work is given its task, to report and to see a stop."""

    future: Future[Result]

    def __init__(self, tasks: Tasks, title: str, holds_input: bool, can_stop: bool) -> None:
        self.title, self.holds_input, self.can_stop = title, holds_input, can_stop
        self.progress: float | None = None
        self.stopped = threading.Event()
        self.is_cancelled = False
        self._tasks = tasks

    def report(self, share: float) -> bool:
        """Say how much is done. Gives whether to go on."""
        is_news = self.progress is None or round(share, 2) != round(self.progress, 2)
        self.progress = share
        if is_news:
            self.post(self._tasks.changed.emit)
        return not self.stopped.is_set()

    def post(self, call: Callable[[], object]) -> None:
        """Have something called on the owner's thread, unless the task is cancelled by then."""
        self._tasks.post(lambda: None if self.is_cancelled else call())

    def stop(self) -> None:
        """Ask the work to end early. What it then gives is delivered."""
        self.stopped.set()

    def cancel(self) -> None:
        """Like `stop`, but nothing more is delivered."""
        self.is_cancelled = True
        self.stop()
        self.future.cancel()


class Tasks:
    """Work runs on threads; what comes of it runs on the thread that calls `deliver`."""

    changed = Signal()  # a task with a title began, advanced or ended

    def __init__(self, attempt: Callable[[Callable[[], object]], object] = lambda call: call()):
        """`attempt` makes each delivery, and so sees its outcome or its error."""
        self.wake: Callable[[], object] = lambda: None  # from any thread: there is a delivery
        self._attempt = attempt
        self._running: dict[Hashable, Task[Any]] = {}
        self._lanes: dict[str, ThreadPoolExecutor] = {}
        self._deliveries: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._is_closed = False

    def start[Result](
        self,
        work: Callable[[Task[Result]], Result],
        then: Callable[[Result], object] | None = None,
        *,
        failed: Callable[[InputError], object] | None = None,
        title: str = "",
        key: Hashable = None,
        lane: str = "",
        holds_input: bool = False,
        can_stop: bool = False,
    ) -> Task[Result]:
        """Run `work` on a thread, and deliver its result to `then`.

        Parameters
        ----------
        work, then : callable
            Without `then`, the result or the error stays in the task's future.
        failed : callable, optional
            Takes an InputError of the work, which is otherwise raised in the delivery.
        title : str, optional
            Shown to the person while it runs.
        key : hashable, optional
            A task that runs under the same key is cancelled.
        lane : str, optional
            The tasks of a lane run one at a time, in order.
        holds_input : bool, optional
            The person's next commands wait until it has been delivered.
        can_stop : bool, optional
            The work looks at `Task.stopped`, so the person is offered a Stop button.
        """
        task: Task[Result] = Task(self, title, holds_input, can_stop)
        key = task if key is None else key
        self.cancel(key)
        if self._is_closed:
            task.future = Future()
            task.cancel()
            return task
        if lane not in self._lanes:
            self._lanes[lane] = ThreadPoolExecutor(1 if lane else _SIDE_BY_SIDE, "edgeattnet-task")
        task.future = self._lanes[lane].submit(work, task)
        self._running[key] = task
        finish = partial(self._finish, key, task, then, failed)
        task.future.add_done_callback(lambda _: self.post(finish))
        if title:
            self.post(self.changed.emit)
        return task

    def _finish[Result](
        self,
        key: Hashable,
        task: Task[Result],
        then: Callable[[Result], object] | None,
        failed: Callable[[InputError], object] | None,
    ) -> object:
        if self._running.get(key) is task:
            del self._running[key]
        if task.title:
            self.changed.emit()
        if task.is_cancelled or then is None:
            return None
        error = task.future.exception()
        if failed and isinstance(error, InputError):
            return failed(error)
        return then(task.future.result())

    def __getitem__(self, key: Hashable) -> Task[Any]:
        return self._running[key]

    def __contains__(self, key: Hashable) -> bool:
        return key in self._running

    @property
    def running(self) -> list[Task[Any]]:
        return [task for task in list(self._running.values()) if not task.is_cancelled]

    @property
    def holds_input(self) -> bool:
        return any(task.holds_input for task in self.running)

    def cancel(self, key: Hashable) -> None:
        if task := self._running.pop(key, None):
            task.cancel()

    def post(self, call: Callable[[], object]) -> None:
        """From any thread, have something called on the owner's."""
        if not self._is_closed:
            self._deliveries.put(call)
            self.wake()

    def deliver(self, patience: float = 0) -> None:
        """Make the deliveries that are due, waiting up to `patience` seconds for the first."""
        with suppress(Empty):
            call = self._deliveries.get(timeout=patience)
            while not self._is_closed:
                self._attempt(call)
                call = self._deliveries.get_nowait()

    def close(self, wait: bool = False) -> None:
        """Cancel everything. The threads end as soon as their work does."""
        self._is_closed = True
        for key in list(self._running):
            self.cancel(key)
        for pool in self._lanes.values():
            pool.shutdown(wait, cancel_futures=True)
