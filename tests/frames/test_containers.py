"""Finding the one frame in a file, and its size."""

import numpy as np
import pytest
from astropy.io import fits
from PIL import Image

import napari_edgeattnet as ea
from napari_edgeattnet.frames.frame import frame_size, read_image


@pytest.fixture(scope="module")
def wide(frame):
    return np.pad(frame.image[::4, ::4], ((0, 0), (40, 0)))


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
@pytest.mark.parametrize("turn", [1, 3, 6, 7])
def test_size_and_image_are_those_of_the_frame(wide, tmp_path, suffix, turn):
    path, exif = tmp_path / f"sun{suffix}", Image.Exif()
    exif[0x0112] = turn
    Image.fromarray(wide).save(path, exif=exif)
    image = ea.read_frame(path).image
    assert frame_size(path) == image.shape == (wide.shape if turn < 5 else wide.T.shape)
    assert np.array_equal(read_image(path), image)


def test_size_of_fits_and_of_a_bad_file(wide, tmp_path):
    fits.writeto(tmp_path / "sun.fits", wide[None])
    assert (
        frame_size(tmp_path / "sun.fits") == read_image(tmp_path / "sun.fits").shape == wide.shape
    )
    (tmp_path / "bad.png").touch()
    with pytest.raises(ea.InputError, match=r"bad\.png: is not"):
        frame_size(tmp_path / "bad.png")


@pytest.fixture(scope="module")
def counts(sun):
    return np.pad(sun.counts[::-4, ::4], ((0, 0), (40, 0)))


@pytest.fixture
def plain(counts, tmp_path):
    """The image of those counts, saved alone."""
    fits.writeto(tmp_path / "plain.fits", 3 * counts)
    return ea.read_frame(tmp_path / "plain.fits").image


def assert_shows(path, image):
    found = ea.read_frame(path).image
    assert frame_size(path) == found.shape == image.shape
    assert np.abs(found.astype(int) - image).max() <= 2


@pytest.mark.parametrize("axis", [1, 2, 3])
@pytest.mark.parametrize("is_labelled", [True, False])
def test_a_cube_of_wavelengths_gives_the_line_centre(counts, plain, tmp_path, axis, is_labelled):
    other = np.roll(counts, 9, axis=1)
    cube = np.stack([9 * other, 5 * other, 3 * counts, 4 * other, 6 * other, 8 * other], 3 - axis)
    x, y = (number for number in (1, 2, 3) if number != axis)
    cards = {f"CTYPE{x}": "HPLN-TAN", f"CTYPE{y}": "HPLT-TAN", f"CROTA{y}": 10}
    cards |= {f"CTYPE{axis}": "WAVE"} if is_labelled else {}
    fits.writeto(tmp_path / "cube.fits", cube, fits.Header(cards))
    assert_shows(tmp_path / "cube.fits", plain)
    assert ea.read_frame(tmp_path / "cube.fits").orientation.north == pytest.approx(-10)


@pytest.mark.parametrize(("centre", "step"), [(6562.8, 0.155), (656.28, -0.02), (0, 0.5)])
def test_a_wavelength_scale_tells_equally_bright_planes(counts, plain, tmp_path, centre, step):
    cube = 3 * np.stack([np.roll(counts, shift, axis=1) for shift in (-9, -5, 0, 5)])
    cards = {"CTYPE3": "AWAV", "CRPIX3": 1, "CRVAL3": centre - 2 * step, "CDELT3": step}
    fits.writeto(tmp_path / "cube.fits", cube[None], fits.Header(cards))
    assert_shows(tmp_path / "cube.fits", plain)


@pytest.mark.parametrize("axis", [0, 2])
@pytest.mark.parametrize("tint", [(3, 3, 3), (9, 0, 0), (6, 1, 2)])
def test_colours_in_fits_become_grey(counts, plain, tmp_path, axis, tint):
    fits.writeto(tmp_path / "rgb.fits", np.stack([gain * counts for gain in tint], axis))
    assert_shows(tmp_path / "rgb.fits", plain)


@pytest.mark.parametrize(
    ("count", "cards", "cause"),
    [
        (3, {}, "several frames"),
        (5, {}, "several frames"),
        (3, {"CTYPE3": "TIME"}, "several frames"),
        (3, {"CTYPE3": "WAVE"}, "cannot be told"),
        (3, {"CTYPE3": "WAVE", "CRVAL3": 3933.6, "CDELT3": 0.1}, "3934 Å, not H-alpha"),
    ],
)
def test_other_cubes_are_refused(counts, tmp_path, count, cards, cause):
    cube = np.stack([np.roll(counts, 7 * step, axis=1) for step in range(count)])
    fits.writeto(tmp_path / "cube.fits", cube, fits.Header(cards))
    with pytest.raises(ea.InputError, match=cause):
        ea.read_frame(tmp_path / "cube.fits")


@pytest.mark.parametrize("order", [1, -1])
def test_a_thumbnail_is_passed_over(counts, plain, tmp_path, order):
    first, second = [3 * counts[::4, ::4], 3 * counts][::order]
    primary = fits.PrimaryHDU(first, fits.Header({"DATE-OBS": "2020-01-02T03:04:05"}))
    fits.HDUList([primary, fits.ImageHDU(second)]).writeto(tmp_path / "two.fits")
    assert_shows(tmp_path / "two.fits", plain)
    assert ea.read_frame(tmp_path / "two.fits").time.day == 2
    first, second = map(Image.fromarray, [plain[::2, ::2], plain][::order])
    first.save(tmp_path / "two.tif", save_all=True, append_images=[second])
    assert_shows(tmp_path / "two.tif", plain)


def test_a_first_image_that_may_have_labels_stays_the_frame(counts, tmp_path):
    units = [fits.PrimaryHDU(counts[::2, ::2]), fits.ImageHDU(counts)]
    fits.HDUList(units).writeto(tmp_path / "two.fits")
    frame = ea.read_frame(tmp_path / "two.fits")
    assert frame.shape == frame_size(tmp_path / "two.fits") == units[0].shape
    assert "larger image" in frame.caution


def test_a_stack_of_pictures_is_refused(wide, tmp_path):
    page = Image.fromarray(wide)
    page.save(tmp_path / "stack.tif", save_all=True, append_images=[page])
    with pytest.raises(ea.InputError, match="stack"):
        ea.read_frame(tmp_path / "stack.tif")


def write_extensions(path, planes, headers):
    units = map(fits.ImageHDU, planes, map(fits.Header, headers))
    fits.HDUList([fits.PrimaryHDU(), *units]).writeto(path)
    return path


@pytest.mark.parametrize(
    ("key", "values"),
    [
        ("WAVELNTH", [6562.3, 6562.8, 6563.3]),
        ("WAVELNTH", [393.37, 656.28, 854.2]),
        ("WAVELNTH", ["3934 A", "6563 A", "10830 A"]),
        ("WAVELNTH", [-0.5, 0, 0.5]),
        ("EXTNAME", ["CAK", "H-ALPHA", "WL"]),
        ("EXTNAME", ["HA-0.5", "HA", "HA+0.5"]),
        ("EXTNAME", ["BLUE", "CORE", "RED"]),
        ("FILTER", ["Halpha blue wing", "Halpha centre", "Halpha red wing"]),
    ],
)
def test_wavelengths_in_extensions_give_h_alpha(counts, plain, tmp_path, key, values):
    planes = [3 * np.roll(counts, shift, axis=1) for shift in (-9, 0, 9)]
    path = write_extensions(tmp_path / "three.fits.gz", planes, [{key: one} for one in values])
    assert_shows(path, plain)


@pytest.mark.parametrize(
    ("headers", "cause"),
    [
        ([{}, {}], r"2 images of the Sun \(unnamed, unnamed\), and no header says"),
        ([{"WAVELNTH": 6562.3}, {"WAVELNTH": 6563.3}], r"\(6562.3, 6563.3\), and no header"),
        ([{"WAVELNTH": 6562.8}] * 2, "2 of them are at the centre"),
    ],
)
def test_extensions_that_cannot_be_told_apart_are_refused(counts, tmp_path, headers, cause):
    path = write_extensions(tmp_path / "two.fits", [counts, np.roll(counts, 9, axis=1)], headers)
    with pytest.raises(ea.InputError, match=cause):
        ea.read_frame(path)


def test_masks_errors_and_copies_beside_a_frame_are_no_rivals(counts, plain, tmp_path):
    planes = [3 * counts, np.sqrt(abs(counts)), (counts > 1000).astype("u1"), 3 * counts]
    path = write_extensions(tmp_path / "sun.fits", planes, [{}, {"EXTNAME": "ERR"}, {}, {}])
    assert_shows(path, plain)
