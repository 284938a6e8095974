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
