"""Frames from Maps and arrays, and back to sunpy."""

from datetime import datetime
from pathlib import Path

import cv2
import numpy as np
import pytest
import sunpy.data.test
import sunpy.map
from astropy import units
from astropy.coordinates import SkyCoord
from astropy.io import fits
from astropy.time import Time
from sunpy.coordinates import Helioprojective

import napari_edgeattnet as ea
from napari_edgeattnet.frames.ephemeris import offline

POINTS = np.mgrid[0.1:1:0.1, 0.1:1:0.1].reshape(2, -1).T  # as shares of the side
TIME = "2021-04-05T06:07:08"


def miss(frame, theirs, flip=1):
    """The farthest that the frame and a Map put one pixel apart, in arcseconds."""
    x, y = (POINTS * frame.shape[0]).T
    column = x if flip > 0 else frame.shape[1] - x
    with offline():
        expected = theirs.pixel_to_world(*[column - 0.5, frame.shape[0] - y - 0.5] * units.pix)
    found = frame.pixel_to_world(np.column_stack([x, y]))
    return np.hypot(found.Tx - expected.Tx, found.Ty - expected.Ty).to_value("arcsec").max()


@pytest.fixture(scope="module")
def gong(sun):
    path = Path(sunpy.data.test.__file__).with_name("gong_halpha.header")
    moved = cv2.warpAffine(sun.counts, np.array([[1, 0, -0.5], [0, 1, 0.5]]), (2048, 2048))
    return sunpy.map.Map(moved[::-1].astype(np.int16), fits.Header.fromtextfile(path))


def test_a_gong_map_is_read_as_its_file_is(gong, tmp_path):
    fits.writeto(tmp_path / "sun.fits", gong.data, gong.fits_header)
    frame, filed = ea.read_frame(gong), ea.read_frame(tmp_path / "sun.fits")
    assert np.array_equal(frame.image, filed.image)
    assert (frame.name, frame.time, frame.caution) == ("20240216000002Bh", filed.time, None)
    assert miss(frame, gong) < 1


def test_a_picture_of_it_agrees_with_sunpy_too(gong):
    frame = ea.read_frame(ea.read_frame(gong).image, gong.date, north_up=True)
    assert miss(frame, gong) < 2


@pytest.mark.parametrize(("turn", "flip"), [(0, 1), (23, 1), (180, 1), (0, -1)])
def test_a_standard_header_places_the_frame(sun, turn, flip):
    """The chromosphere's limb is above the photosphere's, so the header knows the scale better."""
    sky = Helioprojective(observer="earth", obstime=TIME)
    scale = (sky.angular_radius + 3 * units.arcsec) / (225 * units.pix)
    counts = cv2.resize(sun.counts, (512, 512), interpolation=cv2.INTER_AREA)[::-1]
    centre = SkyCoord(*[0, 0] * units.arcsec, frame=sky)
    header = sunpy.map.make_fitswcs_header(
        counts, centre, scale=scale * [flip, 1], rotation_angle=turn * units.deg
    )
    theirs = sunpy.map.Map(counts, header)
    frame = ea.read_frame(theirs)
    assert miss(frame, theirs, flip) < 0.1
    assert miss(frame, frame.to_map()) < 0.1
    again = ea.read_frame(frame.to_map())
    assert np.array_equal(again.image, frame.image)
    assert (again.name, again.time) == (frame.name, frame.time)
    assert again.orientation.north == pytest.approx(frame.orientation.north, abs=1e-4)


def test_coordinates_of_any_shape_and_frame_come_back(frame):
    placed = ea.read_frame(frame.image[::4, ::4], TIME, north_up=True)
    for points in (np.array([200.0, 300]), 150 + 200 * POINTS, 150 + 200 * POINTS.reshape(9, 9, 2)):
        on_sun = placed.pixel_to_world(points).heliographic_stonyhurst
        assert placed.world_to_pixel(on_sun) == pytest.approx(points, abs=1e-3)
    with pytest.raises(ea.InputError, match=r"not of shape \(2, 3\)"):
        placed.pixel_to_world(np.zeros((2, 3)))


@pytest.mark.parametrize("time", [TIME, f"{TIME}Z", Time(TIME).tai, np.datetime64(TIME)])
def test_an_array_is_a_picture_and_is_left_alone(frame, time):
    small = frame.image[::4, ::4].copy()
    for array in (small, small / 255, small.astype(int), np.dstack([small] * 3)):
        found = ea.read_frame(array, time)
        assert np.array_equal(found.image, small)
        assert (found.time, array.flags.writeable) == (datetime.fromisoformat(TIME), True)
    with pytest.raises(ea.InputError, match="which way is north"):
        found.to_map()


@pytest.mark.parametrize("source", [None, [], np.zeros(5), np.zeros((3, 300, 300)), [["a"]]])
def test_what_is_no_image_is_refused(source):
    with pytest.raises(ea.InputError, match="the array: is"):
        ea.read_frame(source)


def test_a_map_of_the_field_is_refused():
    with pytest.raises(ea.InputError, match="the Map: is a magnetogram"):
        ea.read_frame(sunpy.map.Map(np.ones((300, 300)), {"BUNIT": "G", **AXES}))


AXES = {"CTYPE1": "HPLN-TAN", "CTYPE2": "HPLT-TAN", "CUNIT1": "arcsec", "CUNIT2": "arcsec"}
