import threading

import pytest

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.tasks import Tasks, on_device


@pytest.fixture
def tasks():
    tasks = Tasks()
    yield tasks
    tasks.close(wait=True)


def finish(tasks):
    while tasks.running:
        tasks.deliver(0.05)


def refuse(_task):
    raise InputError("no")


def test_results_come_on_the_owners_thread_and_a_newer_task_replaces_an_older(tasks):
    heard = []

    def hear(what):
        heard.append((what, threading.current_thread()))

    tasks.start(lambda task: task.stopped.wait() and "old", hear, key="same")
    tasks.start(lambda _: "new", hear, key="same")
    finish(tasks)
    assert heard == [("new", threading.current_thread())]


def test_a_task_that_fails_frees_its_key_and_the_input(tasks):
    errors = []
    tasks.start(refuse, print, failed=errors.append, key="a", holds_input=True)
    finish(tasks)
    tasks.start(lambda _: 1 / 0, print, failed=errors.append, key="a", holds_input=True)
    with pytest.raises(ZeroDivisionError):
        finish(tasks)
    assert (list(map(str, errors)), "a" in tasks, tasks.holds_input) == (["no"], False, False)


def test_a_stopped_task_gives_what_it_has(tasks):
    def count(task):
        while task.report(0.5):
            task.stop()
        return task.progress

    heard = []
    tasks.start(count, heard.append)
    finish(tasks)
    assert heard == [0.5]


def test_the_device_has_one_thread_whoever_calls(tasks):
    heard, where = [], on_device(lambda: on_device(threading.current_thread)())
    for _ in range(4):
        tasks.start(lambda _: where(), heard.append)
    finish(tasks)
    assert set(heard) == {where()} != {threading.current_thread()}
