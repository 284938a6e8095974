import os
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import settings

from napari_edgeattnet.cli import main
from napari_edgeattnet.coco import Record, read_records, write_records
from napari_edgeattnet.filaments import Labels, State, edits
from napari_edgeattnet.frames import read_frame
from napari_edgeattnet.review import Project, import_records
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


@pytest.fixture(scope="session")
def labels_file(suns, files, tmp_path_factory):
    """The suns' true filaments, as finished labels by "truth"."""
    records = []
    for one, path in zip(suns, files, strict=True):
        frame = read_frame(path)
        filaments = tuple(
            edits.set_class(edits.draw(known.mask, frame.shape), known.chirality)
            for known in one.filaments
        )
        records.append(Record.of_frame(frame, path.name, "truth", Labels(filaments, State.DONE)))
    path = tmp_path_factory.mktemp("labels") / "labels.json"
    write_records(records, path)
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
    project.add_frames(files)
    return project


@pytest.fixture
def labelled(project, files, labels_file):
    """A project with the true labels imported."""
    import_records(project, read_records(labels_file), files)
    return project
