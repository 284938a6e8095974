"""Magnetograms on frames, and the direction of the axial field."""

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
from astropy.table import Table

import napari_edgeattnet as ea
from napari_edgeattnet.coco import Record, read_records, write_records
from napari_edgeattnet.filaments import Box, Chirality, Labels, Mask, edits
from napari_edgeattnet.frames import Disk, Frame
from napari_edgeattnet.frames.ephemeris import offline
from napari_edgeattnet.frames.orientation import UPRIGHT, Orientation
from napari_edgeattnet.solar import Viewpoint
from napari_edgeattnet.solar.field import Field
from napari_edgeattnet.synthetic import generate_sun
from napari_edgeattnet.synthetic.magnetogram import field_under, gong_disk

TIME = datetime(2014, 6, 6, 12)  # the Earth is over the Sun's equator
SUNPY = Path(sunpy.data.test.__file__).parent
LEFT, RIGHT, UNIDENTIFIABLE = Chirality
LONGITUDE, LATITUDE = np.meshgrid(np.arange(0.5, 360), np.arange(-89.5, 90))


def blank(time=TIME, orientation=UPRIGHT):
    return Frame("blank", np.zeros((512, 512), "u1"), Disk(256, 256, 225), time, None, orientation)


def adapt(path, gauss, left=0, time=TIME):
    """From a map whose longitudes start at 0. Only the mean of its realisations is that map."""
    cards = {"MODEL": "ADAPT", "MAPTIME": time.isoformat(), "LNGTYPE": int(left > 0), "LATTYPE": 0}
    cards |= {"CTYPE1": "Long", "CRPIX1": 180.5, "CDELT1": 1.0, "CRVAL1": (left + 180) % 360}
    cards |= {"CTYPE2": "Lat", "CRPIX2": 90.5, "CDELT2": 1.0, "CRVAL2": 0.0}
    gauss = np.roll(gauss, -left, axis=1)
    fits.writeto(path, np.stack([gauss + 50, gauss - 50]), fits.Header(cards), overwrite=True)
    return path


def spot(longitude, latitude, at):
    return 100 * np.exp(
        -(((longitude - at[0] + 180) % 360 - 180) ** 2 + (latitude - at[1]) ** 2) / 18
    )


def peak(gauss, frame):
    """The Stonyhurst place of the strongest field."""
    y, x = np.nonzero(gauss > np.nanmax(gauss) / 2)
    return Viewpoint.of(frame).places(np.column_stack([x, y]) + 0.5).mean(axis=0)


def drawn(frame, *places):
    line = Viewpoint.of(frame).pixels(np.linspace(*places, 30))
    return edits.draw(Mask.of_stroke(line, 3), frame.shape)


@pytest.mark.parametrize("latitude", [25, -25])
@pytest.mark.parametrize(
    "orientation", [Orientation(), Orientation(70), Orientation(0, True), Orientation(-140, True)]
)
def test_the_axial_field_of_each_pairing(tmp_path, latitude, orientation):
    """Stand on the positive side and face the filament: a dextral field points to your right."""
    frame = blank(orientation=orientation)
    view = Viewpoint.of(frame)
    along_parallel = drawn(frame, (-10, latitude), (10, latitude))
    along_meridian = drawn(frame, (0, latitude - 10), (0, latitude + 10))
    northward = LATITUDE - latitude
    westward = np.sin(np.radians(LONGITUDE - view.carrington_offset)) * 60
    north, east, south, west = 0, 90, 180, 270
    for filament, positive, dextral, sinistral in [
        (along_parallel, -northward, west, east),  # facing north, with west on the right
        (along_parallel, northward, east, west),
        (along_meridian, westward, north, south),  # facing east, with north on the right
        (along_meridian, -westward, south, north),
    ]:
        field = Field(ea.read_magnetogram(adapt(tmp_path / "map.fts", 10 * np.tanh(positive))))
        backwards = replace(filament, given_spine=filament.spine[::-1])
        for found in field.polarities([filament, backwards], view):
            assert found.pil_distance < 0.4
            for chirality, expected in ((RIGHT, dextral), (LEFT, sinistral)):
                assert abs((found.axial_field(chirality) - expected + 180) % 360 - 180) < 5
            assert found.axial_field(UNIDENTIFIABLE) is None


@pytest.mark.parametrize(
    ("turned", "cards"),
    [
        (lambda image: image, {}),
        (np.rot90, {"CROTA2": -90}),
        (lambda image: image[::-1, ::-1].T, {"CTYPE1": "HPLT-TAN", "CTYPE2": "HPLN-TAN"}),
    ],
    ids=["upright", "turned", "mirrored"],
)
def test_from_barbs_to_the_axial_field_on_a_generated_sun(tmp_path, turned, cards):
    sun = generate_sun(5, filaments=4, farthest=0.55)
    header = {"CTYPE1": "HPLN-TAN", "CTYPE2": "HPLT-TAN", "DATE-OBS": TIME.isoformat()} | cards
    fits.writeto(path := tmp_path / "sun.fits", turned(sun.counts)[::-1], fits.Header(header))
    frame, whole = ea.read_frame(path), Box.of_frame(sun.counts.shape)
    assert frame.is_mirrored == ("CTYPE1" in cards)
    filaments = (ea.describe(frame, turned(one.mask.within(whole))) for one in sun.filaments)
    record = Record.of_frame(frame, path.name, "ada", Labels(tuple(filaments)))
    for strength in (20, -20):
        gong_disk(field_under(sun, strength), TIME).writeto(tmp_path / "b.fits", overwrite=True)
        table = ea.catalog([record], path, tmp_path / "b.fits")
        assert set(np.sign(table["latitude"].value)) == {-1, 1}
        for known, row in zip(sun.filaments, table, strict=True):
            # From the spine's right, its end lies to the viewer's right.
            x, y = (known.spine[-1] - known.spine[0]) * np.sign(strength) * known.chirality.sign
            expected = np.degrees(np.arctan2(-x, -y))
            assert row["chirality"] == known.chirality.word
            assert abs((row["axial_field"].value - expected + 180) % 360 - 180) < 25


@pytest.mark.parametrize(
    ("gauss", "doubt"),
    [
        (0.3 * np.tanh(LATITUDE), "weak field"),
        (10 * np.tanh(LATITUDE - 8), "far from an inversion line"),
        (10 * np.tanh(LATITUDE**2 - 6), "one polarity on both sides"),
        (10 * np.tanh(LATITUDE) * (0.3 + np.sin(np.radians(24 * LONGITUDE))) * 2, "mixed polarity"),
        (0 * LATITUDE + 5, "the magnetogram has no inversion line"),
    ],
)
def test_a_doubtful_field_gives_no_direction_and_says_why(tmp_path, gauss, doubt):
    field, frame = Field(ea.read_magnetogram(adapt(tmp_path / "map.fts", gauss))), blank()
    (found,) = field.polarities([drawn(frame, (-15, 0), (15, 0))], Viewpoint.of(frame))
    assert (found.axial_field(RIGHT), found.why_undecided(RIGHT)) == (None, doubt)
    assert found.is_far == doubt.startswith("far")
    if found.is_far:
        assert found.pil_distance == pytest.approx(8, abs=0.3)


def test_a_high_spine_is_lowered_onto_its_inversion_line(tmp_path):
    field = Field(ea.read_magnetogram(adapt(tmp_path / "map.fts", 9 * np.tanh(LATITUDE - 50))))
    frame = blank()
    low = drawn(frame, (-15, 50), (15, 50))
    high = replace(low, given_spine=256 + (low.spine - 256) * (1 + 30 / 695.7))
    found = field.polarities([low, high], Viewpoint.of(frame))
    assert [(one.height, one.pil_distance < 0.5) for one in found] == [(0, True), (30, True)]


@pytest.mark.parametrize("kind", ["adapt", "gong_synoptic", "hmi_synoptic", "mdi_synoptic"])
def test_a_carrington_map_lies_where_it_says_for_a_rotation(tmp_path, kind):
    """All but ADAPT's headers are real ones, which sunpy ships."""
    path, at = tmp_path / "map.fits", (359, 40)
    if kind == "adapt":
        adapt(path, spot(LONGITUDE, LATITUDE, at), left=349)
    else:
        header = fits.Header.fromtextfile(SUNPY / f"{kind}.header")
        width, height = header["NAXIS1"], header["NAXIS2"]
        y, x = np.indices((height, width)) + 0.5
        latitude = np.degrees(np.arcsin(2 * y / height - 1))
        gauss = spot(header.get("LONG0", 0) + x * 360 / width, latitude, at)
        header.remove("BLANK", ignore_missing=True)
        fits.writeto(path, gauss, header, output_verify="silentfix")
    magnetogram = ea.read_magnetogram(path)
    offset = Viewpoint.of(blank(magnetogram.time)).carrington_offset
    frame = blank(magnetogram.time + timedelta(days=(offset - 330) % 360 / 13.2))
    gauss = magnetogram.onto(frame)
    assert peak(gauss, frame) == pytest.approx(
        (359 - Viewpoint.of(frame).carrington_offset, 40), abs=0.4
    )
    assert np.array_equal(np.isfinite(gauss), frame.disk.distances(frame.shape) < 225)
    with pytest.raises(ea.InputError, match=r"28\.0 days after blank, and serves only within a"):
        magnetogram.onto(blank(magnetogram.time - timedelta(days=28)))


def test_a_full_disk_turns_with_the_sun_and_hides_its_far_side(tmp_path):
    frame, later = blank(), blank(TIME + timedelta(days=4), Orientation(30, True))
    y, x = np.indices(frame.shape).reshape(2, -1) + 0.5
    places = Viewpoint.of(frame).places(np.column_stack([x, y])).T.reshape(2, 512, 512)
    gong_disk(spot(*places, (-30, 50)), TIME).writeto(tmp_path / "disk.fits.gz")
    magnetogram = ea.read_magnetogram(tmp_path / "disk.fits.gz")
    assert (magnetogram.time, magnetogram.age(later.time)) == (TIME, "4.0 days before")
    assert peak(magnetogram.onto(frame), frame) == pytest.approx((-30, 50), abs=0.3)
    gauss = magnetogram.onto(later)
    assert peak(gauss, later) == pytest.approx((-30 + 4 * 11.5, 50), abs=0.5)  # rigidly, 13.2
    x, y = Viewpoint.of(later).pixels(np.array([[-45.0, 0], [-25, 0]])).astype(int).T
    assert np.isnan(gauss[y, x]).tolist() == [True, False]


def test_sunpys_own_maps_are_placed_as_sunpy_places_them(tmp_path):
    """HMI's full disks have north down."""
    hmi = sunpy.map.Map(SUNPY / "resampled_hmi.fits")
    y, x = np.indices(hmi.data.shape)
    cards = hmi.meta | {"bunit": "mT", "content": "MAGNETOGRAM"}
    del cards["blank"]
    hmi = sunpy.map.Map(np.exp(-((x - 35) ** 2 + (y - 30) ** 2) / 8), cards)
    place = hmi.pixel_to_world(35 * units.pix, 30 * units.pix).heliographic_stonyhurst
    fits.writeto(tmp_path / "hmi.fits", hmi.data, hmi.fits_header, output_verify="silentfix")
    frame = blank(hmi.date.datetime)
    for source in (hmi, tmp_path / "hmi.fits"):
        gauss = ea.read_magnetogram(source).onto(frame)
        assert peak(gauss, frame) == pytest.approx((place.lon.deg, place.lat.deg), abs=0.4)
        assert (place.lat.deg > 0, np.nanmax(gauss)) == (True, pytest.approx(10, abs=0.5))


@pytest.mark.parametrize(
    "name",
    ["gong_magnetogram", "hmi_sharp_magnetogram", "hmi_cea_sharp_magnetogram", "adapt"],
)
def test_other_real_headers_agree_with_sunpy(name):
    header = fits.Header.fromtextfile(SUNPY / f"{name}.header")
    y, x = np.indices((header["NAXIS2"], header["NAXIS1"]))
    middle = np.array([0.55 * header["NAXIS1"], 0.6 * header["NAXIS2"]])
    theirs = sunpy.map.Map(np.exp(-((x - middle[0]) ** 2 + (y - middle[1]) ** 2) / 30), header)
    magnetogram = ea.read_magnetogram(theirs)
    with offline():
        place = theirs.pixel_to_world(*middle * units.pix)
        place = place.heliographic_stonyhurst
    if name == "adapt":  # look when that longitude faces the Earth
        frame = blank(magnetogram.time - timedelta(days=place.lon.deg / 13.2))
        expected = 0, place.lat.deg
    else:
        frame, expected = blank(magnetogram.time), (place.lon.deg, place.lat.deg)
    assert peak(magnetogram.onto(frame), frame) == pytest.approx(expected, abs=0.7)


def test_what_is_no_magnetogram_is_refused(sun, tmp_path, files):
    sun.write_fits(tmp_path / "sun.fits", TIME)
    (tmp_path / "cut.fits").write_bytes(adapt(tmp_path / "a.fts", LATITUDE).read_bytes()[:9000])
    fits.writeto(tmp_path / "timeless.fits", LATITUDE, fits.Header({"BUNIT": "G"}))
    fits.writeto(tmp_path / "lost.fits", LATITUDE, fits.Header({"DATE-OBS": TIME.isoformat()}))
    for path, cause in {
        tmp_path / "sun.fits": "is not a magnetogram",
        tmp_path / "cut.fits": "is damaged",
        tmp_path / "timeless.fits": "its time is not known",
        tmp_path / "lost.fits": "its header does not say where",
        tmp_path / "none.fits": "No such file",
        files[0]: "is a picture",
    }.items():
        with pytest.raises(ea.InputError, match=f"{path.name}: {cause}"):
            ea.read_magnetogram(path)


def test_each_frame_takes_its_nearest_map_and_keeps_its_classes(edgeattnet, turning, tmp_path):
    records, maps = [record for _, _, record in turning], tmp_path / "maps"
    maps.mkdir()
    gong_disk(field_under(turning[0][0]), records[0].time).writeto(maps / "disk.fits")
    adapt(maps / "next.fts", LATITUDE, time=records[2].time + timedelta(days=2))
    cut = adapt(maps / "cut.fts", LATITUDE, time=records[2].time)
    cut.write_bytes(cut.read_bytes()[:9000])
    turning[0][0].write_fits(maps / "h-alpha.fits", records[0].time)
    write_records(records, labels := tmp_path / "labels.json")
    images, out = ("--images", turning[0][1].parent), tmp_path / "out.ecsv"
    status, printed, told = edgeattnet(
        "catalog", labels, *images, "--magnetograms", maps, "-o", out
    )
    assert (status, told.count("error:"), "cut.fts: is damaged" in told) == (1, 1, True)
    assert "up to 2.0 days from their frames" in printed
    table = Table.read(out)
    assert table["magnetogram"][::6].tolist() == ["disk.fits", "disk.fits", "next.fts"]
    assert table["magnetogram_age"][::6].tolist() == [0, 0.333, -2]
    assert table["pil_distance"][:12].max() < 0.7
    assert np.array_equal(table["axial_field"].mask, ~table["axial_field_doubt"].mask)
    assert table["axial_field_doubt"][4] == "no chirality"
    classes = [one.chirality.word for record in records for one in record.labels.filaments]
    assert table["chirality"].tolist() == classes
    table = ea.catalog(labels, images[1], adapt(maps / "old.fts", LATITUDE))
    assert set(table["axial_field_doubt"]) == {"no magnetogram of that time"}


def test_real_spines_lie_on_inversion_lines_unless_mirrored(data):
    records = {one.frame[:8]: one for one in read_records(data / "labelled" / "labels.json")}
    distances = {False: [], True: []}
    for day, name in {
        "20130828": "ADAPT_CR2140.fits",
        "20130923": "ADAPTGONG_20130929_2000.fts",
        "20140927": "GONG_CR2154.fits",
        "20141001": "GONG_CR2154.fits",
        "20150314": "ADAPT_GONG_CR2161.fts",
    }.items():
        field, record = Field(ea.read_magnetogram(data / "magnetic" / name)), records[day]
        view = Viewpoint.of(ea.read_frame(data / "labelled/images" / record.image["file_name"]))
        for is_mirrored, found in distances.items():
            seen = replace(view, orientation=Orientation(0, is_mirrored))
            found += [one.pil_distance for one in field.polarities(record.labels.in_scope, seen)]
    assert np.median(distances[False]) < 1.5 < 2.5 < np.median(distances[True])


def test_gong_and_hmi_agree_in_sign(data):
    gong, hmi = (
        ea.read_magnetogram(next((data / "magnetic").glob(name))).onto(
            blank(datetime(2018, 11, 14))
        )
        for name in ("mrzqs*", "hmi*")
    )
    is_strong = (abs(gong) > 10) & (abs(hmi) > 10)
    assert is_strong.sum() > 300
    assert np.mean(gong[is_strong] * hmi[is_strong] > 0) > 0.95


def test_the_real_full_disk_has_its_limb_on_the_limb(data):
    """Its intensity image has the same header, and a limb that can be seen."""
    with pytest.raises(ea.InputError, match=r"not a magnetogram \(INTENSITY\)"):
        ea.read_magnetogram(intensity := data / "magnetic" / "bbiqa100608t2004.fits.gz")
    magnetogram = ea.read_magnetogram(data / "magnetic" / "bbzqa100608t2004.fits.gz")
    assert magnetogram.time.replace(microsecond=0) == datetime(2010, 6, 8, 20, 4, 1)
    light = fits.getdata(intensity)
    rim = (light > 0.3 * light[430, 430]) != np.isfinite(magnetogram.gauss)
    assert not cv2.erode(rim.astype("u1"), np.ones((3, 3), "u1")).any()
    frame = blank(magnetogram.time)
    assert np.isfinite(magnetogram.onto(frame)).sum() == pytest.approx(np.pi * 225**2, rel=0.005)


def test_a_cropped_gong_disk_is_refused_and_not_misplaced():
    header = fits.Header.fromtextfile(SUNPY / "gong_magnetogram.header")
    whole = sunpy.map.Map(np.eye(860) - np.eye(860, k=9), header)
    with offline():
        cropped = whole.submap([100, 100] * units.pix, top_right=[859, 859] * units.pix)
    with pytest.raises(ea.InputError, match="give it as GONG publishes it"):
        ea.read_magnetogram(cropped)
