import gzip
from datetime import datetime

import cv2
import numpy as np
import pytest
from astropy.io import fits
from PIL import Image
from sunpy.data.test import get_test_filepath

import napari_edgeattnet as ea
from napari_edgeattnet.frames import find_frames

NAME = "20240216000002Bh"


def write_gong_fits(path, counts):
    """With the real GONG header that ships in sunpy."""
    header = fits.Header.fromtextfile(get_test_filepath("gong_halpha.header"))
    rows = np.rint(counts[::-1]).astype(np.int16)
    if path.name.lower().endswith(".fz"):
        fits.HDUList([fits.PrimaryHDU(), fits.CompImageHDU(rows, header)]).writeto(path)
    else:
        fits.writeto(
            path,
            rows,
            fits.Header([card for card in header.cards if card.keyword != "XTENSION"]),
            output_verify="ignore",
        )
    return path


@pytest.mark.filterwarnings("ignore::astropy.utils.exceptions.AstropyWarning")
@pytest.mark.parametrize("suffix", [".fits.fz", ".fits", ".fts", ".fits.gz", ".FITS"])
def test_fits_is_read_into_the_pixel_frame_of_the_jpeg(sun, frame, tmp_path, suffix):
    read = ea.read_frame(write_gong_fits(tmp_path / f"{NAME}{suffix}", sun.counts))
    assert (read.name, read.time, read.caution) == (NAME, datetime(2024, 2, 16, 0, 0, 2), None)
    assert np.abs(read.image.astype(int) - frame.image).mean() < 0.5


@pytest.mark.filterwarnings("ignore::astropy.utils.exceptions.AstropyWarning")
def test_one_scene_as_fits_and_jpeg_gives_the_same_filaments(sun, files, tmp_path):
    from_fits = ea.propose(ea.read_frame(write_gong_fits(tmp_path / f"{NAME}.fits.fz", sun.counts)))
    from_jpeg = ea.propose(ea.read_frame(files[0]))
    assert len(from_fits) == len(from_jpeg) >= len(sun.filaments)
    for one in from_fits:
        twin = max(from_jpeg, key=lambda other: other.mask.iou(one.mask))
        assert twin.mask.iou(one.mask) > 0.9
        assert twin.chirality.sign * one.chirality.sign >= 0
    assert sum(one.chirality.sign != 0 for one in from_fits) >= 3


def test_disk_is_found_to_a_pixel_off_centre_and_without_a_rim(sun, frame, tmp_path):
    plain = np.clip(sun.counts / 20, 0, 255).astype(np.uint8)
    for image in (frame.image, plain):
        Image.fromarray(np.pad(image, ((30, 0), (300, 50)))).save(tmp_path / "moved.tif")
        disk = ea.read_frame(tmp_path / "moved.tif").disk
        assert (disk.x, disk.y, disk.radius) == pytest.approx((1324, 1054, 900), abs=1.5)


@pytest.mark.parametrize("form", ["16-bit", "RGBA", "palette", "EXIF-rotated", "float"])
def test_pictures_as_people_save_them(frame, tmp_path, form):
    image, path, options = frame.image[::4, ::4], tmp_path / "sól é.PNG", {}
    picture = Image.fromarray(image)
    if form == "16-bit":
        picture = Image.fromarray(image.astype(np.uint16) * 257)
    elif form == "float":
        picture, path = Image.fromarray(image / np.float32(255)), tmp_path / "float.tiff"
    elif form == "EXIF-rotated":
        picture, options["exif"] = Image.fromarray(np.rot90(image)), Image.Exif()
        options["exif"][0x0112] = 6
    else:
        picture = picture.convert("RGBA" if form == "RGBA" else "P")
    picture.save(path, **options)
    assert np.corrcoef(ea.read_frame(path).image.ravel(), image.ravel())[0, 1] > 0.9999


@pytest.mark.parametrize("side", [512, 1024, 3000])
def test_other_sizes_give_results_in_their_own_pixels(sun, frame, tmp_path, side):
    small = cv2.resize(frame.image, (side, side), interpolation=cv2.INTER_AREA)
    colour = cv2.applyColorMap(small, cv2.COLORMAP_HOT)
    cv2.putText(colour, "GONG 2024", (4, 14), cv2.FONT_HERSHEY_PLAIN, 1, (255, 255, 255))
    cv2.imwrite(str(tmp_path / f"{NAME}.jpg"), colour)
    found = np.any(
        [one.to_mask() for one in ea.propose(ea.read_frame(tmp_path / f"{NAME}.jpg"))], axis=0
    )
    assert found.shape == (side, side)
    for known in sun.filaments:
        x, y = (known.spine * side / 2048).astype(int).T
        assert found[y, x].mean() > 0.6


def test_a_frame_that_may_be_mirrored_gets_no_chirality(frame, tmp_path):
    cv2.imwrite(str(tmp_path / "backyard.png"), frame.image)
    read = ea.read_frame(tmp_path / "backyard.png")
    assert "untested" in read.caution
    assert read.time is None
    assert {one.chirality for one in ea.propose(read)} == {ea.Chirality.UNIDENTIFIABLE}


def test_a_mirror_that_the_header_declares_is_undone(sun, frame, tmp_path):
    cards = {"CTYPE1": "HPLN-TAN", "CDELT1": -1.0, "CDELT2": 1.0, "TELESCOP": "Other"}
    fits.writeto(tmp_path / "other.fits", sun.counts[::-1, ::-1], fits.Header(cards))
    read = ea.read_frame(tmp_path / "other.fits")
    assert not read.may_be_mirrored
    assert np.array_equal(read.image, frame.image)


BAD = {
    "empty.jpeg": (lambda path, good: path.touch(), "not a FITS, JPEG"),
    "page.jpg": (lambda path, good: path.write_text("<html>429</html>"), "not a FITS, JPEG"),
    "cut.jpeg": (lambda path, good: path.write_bytes(good.read_bytes()[:90_000]), "truncated"),
    "absent.jpeg": (lambda path, good: None, "No such file"),
    "black.png": (lambda path, good: Image.new("L", (600, 600)).save(path), "no round solar disk"),
    "dot.png": (lambda path, good: Image.new("L", (1, 1)).save(path), "no round solar disk"),
    "noise.png": (lambda path, good: Image.effect_noise((700, 500), 60).save(path), "no round"),
    "huge.png": (lambda path, good: Image.new("1", (9000, 9000)).save(path), "limit of 8192"),
    "empty.fits": (lambda path, good: path.touch(), "damaged"),
    "text.fits.gz": (lambda path, good: path.write_bytes(gzip.compress(b"hello")), "damaged"),
    "nan.fits": (lambda path, good: fits.writeto(path, np.full((300, 300), np.nan)), "blank"),
    "cube.fits": (lambda path, good: fits.writeto(path, np.ones((3, 64, 64))), "cube"),
    "table.fits": (lambda path, good: fits.PrimaryHDU().writeto(path), "no image"),
}


@pytest.mark.parametrize("name", BAD)
def test_bad_files_are_refused_by_name_and_cause(files, tmp_path, name):
    make, cause = BAD[name]
    make(tmp_path / name, files[0])
    with pytest.raises(ea.InputError, match=f"{name}: .*{cause}"):
        ea.read_frame(tmp_path / name)


def test_finding_frames(tmp_path):
    for name in (
        "a/x.PNG",
        "b/x.png",
        "a/._x.png",
        "a/notes.txt",
        f"a/{NAME}.jpg",
        f"b/{NAME}.fits.fz",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [path.name for path in find_frames([tmp_path / "a"])] == [f"{NAME}.jpg", "x.PNG"]
    assert len(find_frames([tmp_path / "*" / "2*"])) == 2


def test_the_disk_of_every_good_real_frame(data):
    files = find_frames([data / "labelled", data / "unlabelled"])
    assert len(files) == 77
    for disk in (ea.read_frame(path).disk for path in files):
        assert (disk.x, disk.y, disk.radius) == pytest.approx((1024, 1024, 899), abs=3)


def test_spoiled_real_frames_give_a_result_or_a_refusal(data):
    outcomes = []
    for path in find_frames([data / "spoiled"]):
        try:
            outcomes.append(all(one.mask for one in ea.propose(ea.read_frame(path))))
        except ea.InputError as error:
            outcomes.append(path.name in str(error))
    assert outcomes == [True] * 32
