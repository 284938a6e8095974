from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import cv2
import numpy as np
import pytest
import sunpy.data.test
import sunpy.map
from astropy import units
from astropy.io import fits
from astropy.utils import iers
from sunpy.coordinates.sun import carrington_rotation_time

import napari_edgeattnet as ea
from napari_edgeattnet.filaments import Mask, edits
from napari_edgeattnet.frames import Disk
from napari_edgeattnet.frames.ephemeris import offline
from napari_edgeattnet.solar import Viewpoint, measure

OVER_THE_EQUATOR = Viewpoint(Disk(1024, 1024, 900), datetime(2020, 6, 6, 6))


def test_positions_agree_with_sunpys_map_of_a_real_gong_header(sun, tmp_path):
    header = fits.Header.fromtextfile(
        Path(sunpy.data.test.__file__).with_name("gong_halpha.header")
    )
    # The header's centre is half a pixel from the generated Sun's.
    moved = cv2.warpAffine(sun.counts, np.array([[1, 0, -0.5], [0, 1, 0.5]]), (2048, 2048))
    path, jpeg = tmp_path / "20240216000002Bh.fits.fz", tmp_path / "20240216000002Bh.jpg"
    fits.CompImageHDU(moved[::-1].astype(np.int16), header).writeto(path)
    cv2.imwrite(str(jpeg), ea.read_frame(path).image)
    points = np.mgrid[124:2000:100, 124:2000:100].reshape(2, -1).T.astype(float)
    points = points[sun.disk.radial(points) < np.sin(np.radians(60))]
    with iers.conf.set_temp("auto_download", False):
        sky = sunpy.map.Map(path).pixel_to_world(
            (points[:, 0] - 0.5) * units.pix, (2047.5 - points[:, 1]) * units.pix
        )
        expected, carrington = sky.heliographic_stonyhurst, header["SOLAR-L0"]
    for file in (path, jpeg):
        viewpoint = Viewpoint.of(ea.read_frame(file))
        places = viewpoint.places(points)
        assert places[:, 0] == pytest.approx(expected.lon.deg, abs=0.1)
        assert places[:, 1] == pytest.approx(expected.lat.deg, abs=0.1)
        assert viewpoint.pixels(places) == pytest.approx(points, abs=1e-3)
        assert viewpoint.carrington_offset == pytest.approx(carrington, abs=0.15)


def test_the_great_sunspot_of_2014_is_where_it_was(data):
    frame = ea.read_frame(next((data / "labelled" / "images").glob("20141022223334Lh.*")))
    assert Viewpoint.of(frame).places(np.array([[833.0, 1337]]))[0] == pytest.approx(
        (-13, -15), abs=1
    )


def band(places):
    """A filament one degree wide along some places."""
    line = np.linspace(*places, 60)
    across = np.diff(places, axis=0)[0, ::-1] * (-1, 1) / np.linalg.norm(np.diff(places, axis=0))
    ribs = [
        OVER_THE_EQUATOR.pixels(line + offset * across) for offset in np.linspace(-0.46, 0.46, 21)
    ]
    return edits.draw(Mask.union(Mask.of_stroke(rib, 1) for rib in ribs), (2048, 2048))


@pytest.mark.parametrize("longitude", [0, 55])
def test_size_is_corrected_for_foreshortening(longitude):
    (found,) = measure([band([(longitude - 10, 0), (longitude + 10, 0)])], OVER_THE_EQUATOR)
    degree = np.radians(695.7)
    assert found.length == pytest.approx(20 * degree, rel=0.03)
    assert found.area == pytest.approx(20 * degree**2, rel=0.05)
    assert (found.longitude, found.mu) == pytest.approx(
        (longitude, np.cos(np.radians(longitude))), abs=0.1
    )


@pytest.mark.parametrize(
    ("east", "west", "sign"), [(30, 20, 1), (20, 30, -1), (-30, -20, 1), (-20, -30, -1)]
)
def test_tilt_is_positive_when_the_eastern_end_is_poleward(east, west, sign):
    (found,) = measure([band([(10, east), (29, west)])], OVER_THE_EQUATOR)
    assert found.tilt == pytest.approx(30 * sign, abs=2)


@pytest.mark.parametrize(
    ("cards", "is_known"),
    [
        ({}, False),
        ({"DATE-OBS": "2020-01-01T10:00"}, True),
        ({"DATE-OBS": "2020-01-01T10:00", "CROTA2": 20}, True),
        ({"DATE-OBS": "2020-01-01T10:00", "INST_ROT": -7.5}, False),
    ],
)
def test_no_position_is_invented(sun, tmp_path, cards, is_known):
    header = fits.Header({"CTYPE1": "HPLN-TAN", "TELESCOP": "Other"} | cards)
    fits.writeto(tmp_path / "other.fits", sun.counts[::-4, ::4], header)
    assert bool(Viewpoint.of(ea.read_frame(tmp_path / "other.fits"))) == is_known


def test_the_carrington_rotation_is_sunpys_even_as_it_turns_over():
    with offline():
        starts = carrington_rotation_time([1700, 2154, 2320]).datetime
    for number, start in zip((1700, 2154, 2320), starts, strict=True):
        times = (start + timedelta(hours=hours) for hours in (-1, 1, 600))
        found = [replace(OVER_THE_EQUATOR, time=time).carrington_rotation for time in times]
        assert found == [number - 1, number, number]
