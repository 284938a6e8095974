import os
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import settings

from napari_edgeattnet.cli import main
from napari_edgeattnet.coco import Record, State, read_records, write_records
from napari_edgeattnet.editing import Editor
from napari_edgeattnet.filaments import Chirality, Labels, edits
from napari_edgeattnet.frames import frame_name, read_frame
from napari_edgeattnet.frames.names import archive_url
from napari_edgeattnet.project import Project, add_files, import_records
from napari_edgeattnet.review import Session
from napari_edgeattnet.synthetic import generate_sun

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the real user's models or projects."""
    monkeypatch.setenv("EDGEATTNET_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("EDGEATTNET_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("needs real GONG frames: set EDGEATTNET_DATA")
    return folder


@pytest.fixture(scope="session")
def suns():
    return [generate_sun(seed, filaments=6) for seed in (11, 12, 13)]


@pytest.fixture(scope="session")
def sun(suns):
    return suns[0]


@pytest.fixture(scope="session")
def frame(sun):
    return sun.frame()


@pytest.fixture(scope="session")
def files(suns, tmp_path_factory):
    """The suns as JPEGs under GONG names, a month apart."""
    folder = tmp_path_factory.mktemp("frames")
    paths = [folder / f"20200{month}01120000Bh.jpeg" for month in (1, 2, 3)]
    for path, one in zip(paths, suns, strict=True):
        cv2.imwrite(str(path), one.frame().image)
    return paths


def true_record(sun, path):
    frame = read_frame(path)
    filaments = tuple(
        edits.set_class(edits.draw(known.mask, frame.shape), known.chirality)
        for known in sun.filaments
    )
    return Record.of_frame(frame, path.name, "truth", Labels(filaments), State.DONE)


@pytest.fixture(scope="session")
def labels_file(suns, files, tmp_path_factory):
    """The suns' true filaments, as finished labels by "truth"."""
    path = tmp_path_factory.mktemp("labels") / "labels.json"
    write_records(map(true_record, suns, files), path)
    return path


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def edgeattnet(capsys, monkeypatch):
    """Run the command; gives its exit status, its output and what it told the person."""

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["edgeattnet", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return int(ended.value.code or 0), *capsys.readouterr()

    return run


@pytest.fixture
def project(tmp_path, files):
    project = Project(tmp_path / "project")
    add_files(project, files)
    return project


@pytest.fixture
def labelled(project, files, labels_file):
    """A project with the true labels imported."""
    import_records(project, read_records(labels_file), files)
    return project


@pytest.fixture(scope="session")
def turning(tmp_path_factory):
    """One Sun at three times, with its true labels: (Sun, file, record) for each."""
    folder, found = tmp_path_factory.mktemp("turning"), []
    for hours, name in ((0, "20200606060000"), (8, "20200606140000"), (30, "20200607120000")):
        one, path = (
            generate_sun(21, filaments=6, farthest=0.6, hours=hours),
            folder / f"{name}Bh.png",
        )
        cv2.imwrite(str(path), one.frame().image)
        found.append((one, path, true_record(one, path)))
    return found


@pytest.fixture
def archive(monkeypatch):
    """A GONG archive on this machine, to which tests add files and mishaps."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _ArchiveHandler)
    server.files, server.mishaps, server.asked = {}, {}, []
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    monkeypatch.setenv("EDGEATTNET_ARCHIVE", f"http://127.0.0.1:{server.server_port}/HA")
    for name in ("http_proxy", "HTTP_PROXY"):
        monkeypatch.delenv(name, raising=False)
    yield server
    server.shutdown()
    server.server_close()


class _ArchiveHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        files = {
            archive_url(frame_name(name), name.endswith("jpg"), "/HA") or name: body
            for name, body in self.server.files.items()
        }
        listed = [url.removeprefix(self.path) for url in files if url.startswith(self.path)]
        links = ["?C=N;O=D", "../", "/HA/decoy/do-not-follow.fits.fz", *listed]
        listing = "".join(f'<a href="{link}">{link}</a>' for link in links).encode()
        status, body = (200, files.get(self.path, listing)) if listed else (404, b"")
        length, name = len(body), self.path.rstrip("/").rpartition("/")[2]
        mishaps = self.server.mishaps.get(name)
        if self.command == "GET":
            self.server.asked.append(name)
            mishap = mishaps.pop(0) if mishaps else None
            if mishap == "drop":
                body = body[: length // 2]
            elif mishap == "page":
                body = b"<html>Service unavailable</html>"
                length = len(body)
            elif mishap:
                status = mishap
        self.send_response(status)
        self.send_header("Content-Length", str(length))
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    do_HEAD = do_GET  # noqa: N815

    def log_message(self, *_):
        pass


@pytest.fixture
def team(labelled, files):
    """Beside "truth", "grace" has finished the first frame, and differs in each way once."""
    record = labelled.load(files[0].stem, "truth").record
    other_class, _missed, halved, wide, *same = record.labels.filaments
    middle = len(halved.spine) // 2
    across = (halved.spine[middle + 1] - halved.spine[middle])[::-1] * (-12, 12)
    filaments = (
        edits.set_class(other_class, Chirality.LEFT),
        *edits.split(halved, halved.spine[middle] + [across, -across]),
        wide.reshaped(wide.mask.grown(5)),
        *same,
    )
    labelled.save(replace(record.under("grace"), labels=Labels(filaments), state=State.DONE), 0)
    return labelled


@pytest.fixture
def editor(labelled, files):
    """On the first frame, starting from its true labels."""
    return Editor(labelled, files[0], "ada")


@pytest.fixture
def session(project):
    session = Session(project, "ada")
    session.wait()
    yield session
    session.close()
