"""Each header describes a plain disk with two marks, which must be placed where they are."""

from datetime import datetime

import numpy as np
import pytest
from astropy import units
from astropy.coordinates import SkyCoord
from astropy.io import fits
from astropy.wcs import WCS
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sunpy.coordinates import Helioprojective, get_earth

import napari_edgeattnet as ea
from napari_edgeattnet.frames.ephemeris import offline
from napari_edgeattnet.frames.orientation import Orientation
from napari_edgeattnet.solar import Viewpoint, measure

pytestmark = pytest.mark.filterwarnings("ignore::astropy.utils.exceptions.AstropyWarning")

TIME, P = datetime(2014, 10, 27, 22, 48, 34), 25.2
SCALE, RADIUS = 5.0, 965.2 / 5  # arcseconds a pixel; pixels
MARKS = np.array([[450.0, 300], [-200, 550]])  # arcseconds west and north
PLAIN = {"DATE-OBS": TIME.isoformat(), "TELESCOP": "Patrol"}
STEPS = {"CDELT1": SCALE, "CDELT2": SCALE}
HPLN = PLAIN | STEPS | {"CTYPE1": "HPLN-TAN", "CTYPE2": "HPLT-TAN"}
SOLAR = PLAIN | STEPS | {"CTYPE1": "SOLAR_X", "CTYPE2": "SOLAR_Y"}
ARCSEC = PLAIN | STEPS | {"CTYPE1": "ARCSEC", "CTYPE2": "ARCSEC"}
GONG = PLAIN | {"TELESCOP": "NSO-GONG", "CTYPE1": "GONGX", "CTYPE2": "GONGY"}
KANZELHOEHE = {"ORIGIN": "KANZELHOEHE OBSERVATORY"}
SWAPPED = HPLN | {"CTYPE1": "HPLT-TAN", "CTYPE2": "HPLN-TAN"}
SKY = PLAIN | {"CTYPE1": "RA---TAN", "CTYPE2": "DEC--TAN", "CDELT1": -SCALE / 3600}
SKY |= {"CDELT2": SCALE / 3600}


def matrix(prefix, turn, scale=(1, 1), form="{}{}_{}"):
    cos, sin = np.cos(np.radians(turn)), np.sin(np.radians(turn))
    values = np.array([[cos, -sin], [sin, cos]]) * scale
    return {form.format(prefix, i + 1, j + 1): values[i, j] for i, j in np.ndindex(2, 2)}


@pytest.fixture(scope="module")
def marks():
    with offline():
        sky = Helioprojective(observer=get_earth(TIME), obstime=TIME)
        return SkyCoord(SkyCoord(*MARKS.T * units.arcsec, frame=sky).make_3d())


def marked_sun(marks, cards):
    """Counts with the marks where astropy's reading of these standard cards puts them."""
    header = fits.Header(cards | {"CRPIX1": 240.5, "CRPIX2": 240.5})
    if cards["CTYPE1"].startswith("RA"):
        with offline():
            centre, *seen = (
                SkyCoord(*at * units.arcsec, marks.distance[0], frame=marks.frame).gcrs
                for at in ((0, 0), *MARKS)
            )
        header.update(CRVAL1=centre.ra.deg, CRVAL2=centre.dec.deg)
        world = [(one.ra.deg, one.dec.deg) for one in seen]
    else:
        header.update(CUNIT1="arcsec", CUNIT2="arcsec")
        world = MARKS[:, :: 1 if cards["CTYPE1"].startswith("HPLN") else -1] / 3600
    y, x = np.indices((480, 480))
    mu = np.sqrt((1 - ((x - 239.5) ** 2 + (y - 239.5) ** 2) / RADIUS**2).clip(0))
    counts = 900.0 * (mu > 0) + 600 * mu
    for sign, (column, row) in zip((1, -1), WCS(header).wcs_world2pix(world, 0), strict=True):
        counts += sign * 300 * np.exp(-((x - column) ** 2 + (y - row) ** 2) / 30)
    return counts.astype(np.float32)


def read(tmp_path, counts, cards, **statements):
    fits.writeto(tmp_path / "sun.fits", counts, fits.Header(cards), overwrite=True)
    return ea.read_frame(tmp_path / "sun.fits", **statements)


def assert_placed(frame, marks):
    image = frame.image.astype(float)
    excess = image - image[::-1, ::-1]
    # A mark shows twice in this, so its side is told by the brightness itself.
    found = []
    for sign in (1, -1):
        is_mark = (sign * excess > 18) & (sign * (image - np.median(image[140:340, 140:340])) > 12)
        found.append(np.argwhere(is_mark).mean(axis=0)[::-1] + 0.5)
    truth = marks.heliographic_stonyhurst
    places = Viewpoint.required(frame).places(np.array(found))
    assert places == pytest.approx(np.column_stack([truth.lon.deg, truth.lat.deg]), abs=0.35)


STANDARD = {
    "upright": HPLN,
    "CROTA2": HPLN | {"CROTA2": 25},
    "CROTA1 and CROTA2": HPLN | {"CROTA1": -110, "CROTA2": -110},
    "north down": HPLN | {"CROTA2": 180},
    "both steps negative": HPLN | {"CDELT1": -SCALE, "CDELT2": -SCALE},
    "mirror in x": HPLN | {"CDELT1": -SCALE, "CROTA2": 40},
    "mirror in y": HPLN | {"CDELT2": -SCALE, "CROTA2": 40},
    "PC": HPLN | matrix("PC", 70),
    "PC, mirrored": HPLN | matrix("PC", 130, (1, -1)),
    "PC and a negative step": HPLN | matrix("PC", 30) | {"CDELT1": -SCALE},
    "PC as of old": HPLN | matrix("PC", 70, form="{}{:03}{:03}"),
    "PC before a stale CROTA2": HPLN | matrix("PC", 70) | {"CROTA2": 10},
    "CD": HPLN | matrix("CD", -15, (SCALE, SCALE)),
    "CD, mirrored": HPLN | matrix("CD", -15, (-SCALE, SCALE)),
    "CD without its zeros": HPLN | {"CD1_2": SCALE, "CD2_1": SCALE},
    "swapped axes": SWAPPED,
    "swapped axes, turned": SWAPPED | matrix("PC", 20),
    "swapped axes, with CROTA": SWAPPED | {"CROTA1": 20, "CROTA2": 20},
    "LONPOLE": HPLN | {"LONPOLE": 150},
    "celestial": SKY,
    "celestial, turned and mirrored": SKY | {"CDELT1": SCALE / 3600, "CROTA2": 33},
}


@pytest.mark.parametrize("cards", STANDARD.values(), ids=STANDARD)
def test_standard_cards_are_read_as_astropy_reads_them(marks, tmp_path, cards):
    counts = marked_sun(marks, cards)
    assert_placed(read(tmp_path, counts, cards), marks)
    assert_placed(read(tmp_path, counts, cards, north_up=True), marks)


TURNED, MIRRORED = {"CROTA2": 40}, {"CDELT1": -SCALE}
OTHER_SPELLINGS = {
    "solar-x": (SOLAR | {"CTYPE1": "solar-x", "CTYPE2": "solar-y"} | TURNED, TURNED),
    "SOLX": (SOLAR | {"CTYPE1": "SOLX", "CTYPE2": "SOLY"} | MIRRORED, MIRRORED),
    "SOLAR_Y first": (SOLAR | {"CTYPE1": "SOLAR_Y", "CTYPE2": "SOLAR_X"}, SWAPPED),
    "ARCSEC": (ARCSEC, {}),
    "ARCSEC, mirrored": (ARCSEC | MIRRORED | TURNED, MIRRORED | TURNED),
    "only a unit": (PLAIN | STEPS | {"CUNIT1": "arcsec"} | TURNED, TURNED),
    "CROTA": (SOLAR | {"CROTA": 40}, TURNED),
    "CROTA1": (SOLAR | {"CROTA1": 40}, TURNED),
    "a number as text": (SOLAR | {"CROTA2": "40.0"}, TURNED),
    "an alternative system": (
        PLAIN | {"CTYPE1A": "HPLN-TAN", "CTYPE2A": "HPLT-TAN"} | matrix("PC", 40, form="{}{}_{}A"),
        TURNED,
    ),
    "GONG, turned": (GONG | TURNED, TURNED),
    "GONG, mirrored": (GONG | MIRRORED, MIRRORED),
    "GONG's own angles": (GONG | {"SOLAR-P": P, "ROLL": 1.2, "PA": 0.44}, {}),
    "ANGLE": (SOLAR | {"ANGLE": -40}, TURNED),
    "ANGLE and the same CROTA2": (SOLAR | {"ANGLE": -40} | TURNED, TURNED),
    "ANGLE, with both steps negative": (
        SOLAR | {"ANGLE": -40, "CDELT1": -SCALE, "CDELT2": -SCALE},
        {"CROTA2": 220},
    ),
    "P_ANGLE": (SOLAR | {"P_ANGLE": -40}, TURNED),
    "SOLAR_P that is not the day's": (HPLN | {"SOLAR_P": 180}, {"CROTA2": 180}),
    "Kanzelhöhe's SOLAR_P0": (PLAIN | KANZELHOEHE | {"SOLAR_P0": P}, {"CROTA2": -P}),
    "Kanzelhöhe, turned back": (SOLAR | KANZELHOEHE | {"SOLAR_P0": P, "ANGLE": 0}, {}),
    "Big Bear's P angle": (ARCSEC | {"ORIGIN": "BBSO", "SOLAR_P": P}, {}),
    "the P angle beside no turn": (SOLAR | {"SOLAR_P0": P, "CROTA2": 0}, {}),
    "top down, as its axes say": (
        ARCSEC | {"ROWORDER": "TOP-DOWN", "CDELT2": -SCALE},
        {"CDELT2": -SCALE},
    ),
    "nothing flipped": (SOLAR | {"ROWORDER": "BOTTOM-UP", "FLIPSTAT": " "}, {}),
}


@pytest.mark.parametrize(("cards", "meaning"), OTHER_SPELLINGS.values(), ids=OTHER_SPELLINGS)
def test_other_spellings_mean_the_same(marks, tmp_path, cards, meaning):
    assert_placed(read(tmp_path, marked_sun(marks, HPLN | meaning), cards), marks)


DOUBTS = {
    "no solar axes": (PLAIN | {"ROWORDER": "BOTTOM-UP"}, None),
    "'GLON-CAR', are not understood": (PLAIN | {"CTYPE1": "GLON-CAR"}, None),
    "header has no solar": (PLAIN | {"CTYPE1": "RA---TAN", "CTYPE2": "DEC--TAN"}, None),
    "whether it is turned by SOLAR_P0": (SOLAR | {"SOLAR_P0": P}, False),
    "whether it is turned by P_ANGLE": (ARCSEC | {"P_ANGLE": -P}, False),
    "INST_ROT": (HPLN | {"INST_ROT": 11.3}, False),
    "ANGLE card states a turn": (SOLAR | {"ANGLE": 10, "CROTA2": 0}, False),
    "ANGLE card holds no number": (SOLAR | {"ANGLE": "n/a"}, False),
    "PC and CROTA2 cards disagree": (HPLN | matrix("PC", 0) | TURNED, False),
    "not usable": (ARCSEC | {"CDELT1": 0}, None),
    "FLIPSTAT = 'Mirror'": (SOLAR | {"FLIPSTAT": "Mirror"}, None),
    "MIRROR = 'True'": (SOLAR | {"MIRROR": True}, None),
    "POSANG": (SOLAR | {"POSANG": 25.0}, False),
}


@pytest.mark.parametrize("cause", DOUBTS)
def test_a_frame_in_doubt_is_not_placed_until_a_person_says(marks, tmp_path, cause):
    (cards, is_mirrored), counts = DOUBTS[cause], marked_sun(marks, HPLN)
    frame = read(tmp_path, counts, cards)
    assert (Viewpoint.of(frame), frame.orientation.is_mirrored) == (None, is_mirrored)
    with pytest.raises(ea.InputError, match=f"sun: .*{cause}.*--north-up"):
        Viewpoint.required(frame)
    assert_placed(read(tmp_path, counts, cards, north_up=True), marks)


@pytest.mark.parametrize("cards", [PLAIN, SOLAR])
def test_north_up_is_said_of_the_image_as_its_capture_program_shows_it(marks, tmp_path, cards):
    counts, cards = marked_sun(marks, HPLN)[::-1], cards | {"ROWORDER": "TOP-DOWN"}
    assert read(tmp_path, counts, cards).may_be_mirrored
    frame = read(tmp_path, counts, cards, north_up=True)
    assert frame.is_mirrored
    assert_placed(frame, marks)


def test_a_header_may_settle_the_mirror_alone(marks, tmp_path):
    counts = marked_sun(marks, SKY)
    assert read(tmp_path, counts, ARCSEC | MIRRORED | {"SOLAR_P": P}).is_mirrored
    frame = read(tmp_path, counts, SKY | {"DATE-OBS": ""})
    assert (frame.orientation.north, frame.orientation.is_mirrored) == (None, False)
    assert "--north-up" not in frame.why_unplaced
    assert_placed(read(tmp_path, counts, SKY | {"DATE-OBS": ""}, time=TIME), marks)


@pytest.mark.parametrize(
    ("cards", "as_shown"),
    [
        (HPLN | TURNED, np.s_[::-1]),
        (HPLN | MIRRORED, np.s_[::-1, ::-1]),
        (SOLAR | {"CDELT2": -SCALE}, np.s_[:]),
        (ARCSEC | MIRRORED, np.s_[::-1]),
        (SWAPPED | {"ROWORDER": "TOP-DOWN"}, np.s_[::-1]),
    ],
)
def test_pixels_stay_where_stored_labels_expect_them(marks, tmp_path, cards, as_shown):
    grey = (marked_sun(marks, HPLN) / 10).astype(np.uint8)
    assert np.array_equal(read(tmp_path, grey, cards).image, grey[as_shown])


@settings(suppress_health_check=[HealthCheck.too_slow])
@given(st.floats(-179, 179), st.booleans())
def test_an_orientation_and_its_matrix_agree(north, is_mirrored):
    again = Orientation.of_matrix(Orientation(north, is_mirrored).to_sky * [[3], [0.1]])
    assert (again.north, again.is_mirrored) == (pytest.approx(north, abs=1e-5), is_mirrored)


@pytest.mark.parametrize("form", ["mirrored", "turned"])
def test_filaments_keep_their_class_place_and_tilt(sun, tmp_path, form):
    def catalogue(counts, cards):
        frame = read(tmp_path, counts, ARCSEC | cards)
        filaments = ea.propose(frame)
        found = zip(measure(filaments, Viewpoint.required(frame)), filaments, strict=True)
        return sorted((one, filament.chirality.sign) for one, filament in found)

    rows = sun.counts[::-1]
    upright = catalogue(rows, {})
    other = catalogue(
        *((rows[:, ::-1], MIRRORED) if form == "mirrored" else (np.rot90(rows), {"CROTA2": 90}))
    )
    assert sum(one[1] * twin[1] for one, twin in zip(upright, other, strict=True)) >= 3
    for (one, sign), (twin, its_sign) in zip(upright, other, strict=True):
        assert twin[:2] == pytest.approx(one[:2], abs=0.3)
        assert twin.tilt == pytest.approx(one.tilt, abs=3)
        assert sign * its_sign >= 0


def test_gongs_own_centre_comes_before_crpix(marks, tmp_path):
    fit = {"FNDLMBXC": 240.5, "FNDLMBYC": 240.5, "FNDLMBMA": RADIUS, "CRPIX1": 240, "CRPIX2": 240}
    counts = marked_sun(marks, HPLN)
    disk = Viewpoint.required(read(tmp_path, counts, GONG | fit)).disk
    assert (disk.x, disk.y, disk.radius) == pytest.approx((240, 240, RADIUS))
    assert read(tmp_path, counts[:, 5:], GONG | fit).stated_disk is None


def test_big_bears_pictures_are_placed_once_north_is_stated(data):
    path = data / "bbso" / "bbso_halph_fl_20150804_183249.jpg"
    frame = ea.read_frame(path)
    assert frame.time == datetime(2015, 8, 4, 18, 32, 49)
    assert "untested telescope" in frame.caution
    with pytest.raises(ea.InputError, match=r"north is not known.*--north-up"):
        Viewpoint.required(frame)
    frame = ea.read_frame(path, north_up=True)
    found = measure(ea.propose(frame), Viewpoint.required(frame))
    assert min(np.hypot(one.latitude + 12, one.longitude - 42) for one in found) < 6
