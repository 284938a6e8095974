import gzip
import io
import socket
from datetime import datetime

import numpy as np
import pytest
from astropy.io import fits

import napari_edgeattnet as ea
from napari_edgeattnet.archive.period import Period
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.frames import find_frames
from napari_edgeattnet.synthetic.magnetogram import gong_disk

NAMES = [
    "20141021235934Lh",
    "20141022000034Lh",
    "20141022000054Bh",
    "20141022130014Th",
    "20141024100014Uh",
]


@pytest.fixture
def stocked(archive):
    counts = np.random.default_rng(0).integers(0, 4000, (200, 200), np.int16)
    fits.HDUList([fits.PrimaryHDU(), fits.CompImageHDU(counts)]).writeto(stream := io.BytesIO())
    archive.files = {f"{name}.fits.fz": stream.getvalue() for name in NAMES}
    return archive


@pytest.fixture
def fetch(edgeattnet, tmp_path):
    def run(*arguments):
        status, _, told = edgeattnet("fetch", *arguments, "-o", tmp_path / "got")
        return status, told, sorted(path.name[:16] for path in tmp_path.glob("got/*"))

    return run


def test_a_range_with_an_empty_day_is_fetched_once(stocked, fetch, tmp_path):
    status, told, names = fetch("2014-10-22", "2014-10-24", "--every", "12h")
    assert (status, names) == (0, [NAMES[1], NAMES[3], NAMES[4]])
    assert "none in the archive for 2014-10-23" in told
    assert {file.read_bytes() for file in find_frames([tmp_path])} == set(stocked.files.values())
    stocked.asked.clear()
    assert "3 already there" in fetch("2014-10-22", "2014-10-24", "--every", "12h")[1]
    assert not [name for name in stocked.asked if name.endswith(".fz")]


def test_a_site_is_waited_for_into_the_next_day(stocked, fetch):
    assert fetch("2014-10-21T18:00", "2014-10-22T17:00", "--site", "el teide")[2] == [NAMES[3]]


@pytest.mark.parametrize(
    "mishaps",
    [
        {f"{NAMES[4]}.fits.fz": ["drop"]},
        {f"{NAMES[4]}.fits.fz": [429]},
        {"20141024": [429]},
        {"20141024": [503, 503]},
        {"20141024": ["drop"]},
    ],
)
def test_passing_trouble_is_waited_out(stocked, fetch, mishaps):
    stocked.mishaps = mishaps
    assert fetch("2014-10-24")[::2] == (0, NAMES[4:])
    assert not any(mishaps.values())


@pytest.mark.parametrize(
    ("mishaps", "message"),
    [
        (
            {f"{NAMES[4]}.fits.fz": ["page"]},
            f"{NAMES[4]}.fits.fz: what the archive sent is not a whole",
        ),
        ({f"{NAMES[4]}.fits.fz": [403]}, "the archive answered 403"),
        ({"20141024": [500] * 9}, "20141024/: HTTP Error 500"),
    ],
)
def test_lasting_trouble_is_named_and_the_rest_arrives(stocked, fetch, mishaps, message):
    stocked.mishaps = mishaps
    status, told, names = fetch("2014-10-22", "2014-10-24")
    assert (status, names) == (1, NAMES[1:2])
    assert message in told


def test_the_frames_of_a_label_file(archive, fetch, files, labels_file):
    archive.files = {f"{file.stem}.jpg": file.read_bytes() for file in files[:2]}
    status, told, names = fetch("--labels", labels_file, "--jpeg")
    assert (status, names) == (1, [file.stem for file in files[:2]])
    assert f"{files[2].stem}.jpg: the archive answered 404" in told


def test_offline_is_said(archive, fetch, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("EDGEATTNET_ARCHIVE", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        status, told, _ = fetch("2014-10-22")
    assert (status, told.count("\n")) == (1, 1)
    assert "offline" in told


@pytest.mark.parametrize(
    "typed",
    [
        ("01/02/2014", "2014-03-01"),
        ("2014-03-02", "2014-03-01"),
        ("2014-03-01", "2014-03-01", "1M"),
        ("2014-03-01", "2014-03-01", "0d"),
        ("2014-03-01", "2014-03-01", "1d", ["X"]),
        ("1999-01-01", "1999-01-02"),
    ],
)
def test_a_request_that_is_unclear_is_refused(typed):
    with pytest.raises(InputError):
        Period.of(*typed)


def stock_magnetograms(archive, *names):
    for name in names:
        time = datetime.strptime(name[5:], "%y%m%dt%H%M")
        gong_disk(np.eye(200) - np.eye(200, k=9), time).writeto(stream := io.BytesIO())
        path = f"/oQR/{name[2:5]}/20{name[5:9]}/{name[:11]}/{name}.fits.gz"
        archive.files[path] = gzip.compress(stream.getvalue())


def test_each_frame_gets_the_nearest_magnetogram_of_any_site(stocked, edgeattnet, tmp_path):
    nearest = ["lezqa141021t2354", "tdzqa141022t1304", "udbqa141024t0904"]
    others = ["lezqa141022t0024", "ctzqa141022t1244", "tdbqa141022t1300", "udbqa141024t0404"]
    stock_magnetograms(stocked, *nearest, *others)
    stocked.mishaps = {"tdzqa141022": [429], f"{nearest[0]}.fits.gz": ["drop"]}
    asked = "fetch", "2014-10-22", "2014-10-24", "--every", "12h", "--magnetograms", "-o", tmp_path
    status, _, told = edgeattnet(*asked)
    files = sorted((tmp_path / "magnetograms").iterdir())
    assert (status, [file.name[:16] for file in files]) == (0, nearest)
    assert "Fetched 3 magnetograms" in told
    assert ea.read_magnetogram(files[1]).time == datetime(2014, 10, 22, 13, 4)
    assert len(find_frames([tmp_path])) == 3
    stocked.asked.clear()
    assert "0 magnetograms; 3 already there" in edgeattnet(*asked)[2]
    assert not [name for name in stocked.asked if name.endswith(".gz")]


def test_a_missing_or_broken_magnetogram_is_said(stocked, edgeattnet, tmp_path):
    asked = "fetch", "2014-10-24", "--magnetograms", "-o", tmp_path
    status, _, told = edgeattnet(*asked)
    assert (status, "0 magnetograms; none in the archive for 2014-10-24" in told) == (1, True)
    stock_magnetograms(stocked, "udzqa141024t1004")
    stocked.mishaps = {"udzqa141024t1004.fits.gz": ["page"]}
    status, _, told = edgeattnet(*asked)
    assert (status, "is not a whole image" in told) == (1, True)
    assert not list((tmp_path / "magnetograms").iterdir())
