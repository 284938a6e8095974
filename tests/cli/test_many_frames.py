import os
import shutil
import subprocess
import sys
import threading
import time

import psutil
import pytest

from napari_edgeattnet.coco import read_records
from napari_edgeattnet.evaluation import paired, scores
from napari_edgeattnet.frames import read_frame

PATIENCE = 600  # seconds; it only ends a hang, so a busy machine must never reach it


@pytest.fixture
def frames(files, tmp_path):
    (tmp_path / "frames").mkdir()
    for day in range(1, 13):
        shutil.copy(files[day % 3], tmp_path / "frames" / f"202101{day:02}000000Bh.jpg")
    return tmp_path / "frames"


def wait_for_lines(journal, count):
    deadline = time.monotonic() + PATIENCE
    while not journal.exists() or journal.read_bytes().count(b"\n") < count:
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_killed_run_goes_on_without_redoing_frames(edgeattnet, files, frames, tmp_path):
    out, journal = tmp_path / "out" / "a.json", tmp_path / "out" / "a.json.journal"
    with subprocess.Popen(
        [sys.executable, "-m", "napari_edgeattnet", "segment", frames, "-o", out]
    ) as run:
        wait_for_lines(journal, 4)
        assert "another run" in edgeattnet("segment", frames, "-o", out)[2]
        run.kill()
    done = len(journal.read_bytes().split(b"\n")[1:-1])
    journal.write_bytes(journal.read_bytes() + b'["half a li')
    replaced, *kept = sorted(frames.iterdir())[:done]
    shutil.copy(files[2], replaced)
    for file in kept:  # so that redoing it would fail
        before = file.stat()
        file.write_bytes(bytes(before.st_size))
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert edgeattnet("segment", frames, "-o", out)[0] == 0
    read_records(out)[0].check_fits(read_frame(files[2]))
    assert [len(record.labels.filaments) > 3 for record in read_records(out)] == [True] * 12
    assert list(out.parent.iterdir()) == [out]


WITH_PROCESSES = """from napari_edgeattnet import cli
from napari_edgeattnet.model import workers
workers.process_count = lambda *_: 2  # as beside a GPU
cli.main()"""


@pytest.mark.parametrize("victim", ["run", "worker"])
def test_worker_processes_end_with_a_killed_run_and_a_run_outlives_them(
    edgeattnet, frames, tmp_path, victim
):
    out = tmp_path / "a.json"
    command = [sys.executable, "-c", WITH_PROCESSES, "segment", frames, "-o", out]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        wait_for_lines(tmp_path / "a.json.journal", 3)
        workers = sorted(run.children(), key=lambda one: one.memory_info().rss)[-2:]
        (run if victim == "run" else workers[0]).kill()
        told = run.communicate(timeout=PATIENCE)[1]  # which waits until every worker has gone
    if victim == "run":
        assert edgeattnet("segment", frames, "-o", out)[0] == 0
    else:
        assert (run.returncode, "Going on in one process" in told) == (0, True)
    assert [len(record.labels.filaments) > 3 for record in read_records(out)] == [True] * 12


def test_a_cluster_gives_the_same_filaments_though_a_worker_is_killed(edgeattnet, frames, tmp_path):
    distributed = pytest.importorskip("distributed")
    (frames / "broken.png").touch()
    edgeattnet("segment", frames, "-o", tmp_path / "one.json")
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        victim = psutil.Process(cluster.workers[0].pid)
        killer = threading.Thread(
            target=lambda: [wait_for_lines(tmp_path / "two.json.journal", 3), victim.kill()]
        )
        killer.start()
        status, _, told = edgeattnet(
            "segment", frames, "-o", tmp_path / "two.json", "--scheduler", cluster.scheduler_address
        )
        killer.join()
        assert not victim.is_running()
    assert (status, "broken.png: is not" in told) == (1, True)
    pairs = paired(*(read_records(tmp_path / name) for name in ("one.json", "two.json")))
    assert len(pairs) == 12
    assert scores([pair.tally for pair in pairs])["pq"] > 0.999
