from contextlib import suppress
from datetime import datetime, timedelta, timezone

import numpy as np
import pytest
from astropy.io import fits
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

import napari_edgeattnet as ea
from napari_edgeattnet.frames.times import parse_time
from napari_edgeattnet.solar import Viewpoint

TIME = datetime(2014, 10, 27, 22, 48, 34)
DISK = (np.hypot(*np.indices((256, 256)) - 127.5) < 110).astype(np.uint8) * 150
CLOCK = {"TIME-OBS": "22:48:34"}
STAMPS = [
    *("2014-10-27T22:48:34", "2014-10-27 22:48:34.0000000", "2014-10-27T22:48:34.000Z"),
    *("2014/10/27 22:48:34 UT", "2014.10.27_22:49:09_TAI", "2014.10.27_22:48:34_UTC"),
    *("2014-10-28T07:48:34+09:00", "2014-10-27T15:48:34-0700", "2014-10-28 07:48:34 JST"),
    *("2014-10-28 04:18:34 UTC+5:30", "27-Oct-2014 22:48:34.00", "27-OCT-14 22:48:34"),
    *("27 October 2014, 22h48m34s", "Oct 27, 2014 10:48:34 PM", "Mon Oct 27 22:48:34 2014"),
    *("2014-Oct-27 22:48:34", "27.10.2014 22:48:34", "27/10/2014 22:48:34", "10/27/2014 22:48:34"),
    *("20141027T224834", "20141027_224834", "20141027224834", "2014-10-27T22-48-34"),
    *("2014-10-27T224834", "2014:300:22:48:34", "2014:10:27 22:48:34"),
]
HEADERS = [
    *({"DATE-OBS": stamp} for stamp in STAMPS),
    *({"DATE-OBS": date} | CLOCK for date in ("2014-10-27", "2014/10/27", "27/10/14", "20141027")),
    {"DATE-OBS": "27-OCT-14", "DATE_OBS": "2014-10-27T22:48:34.000Z"},
    {"DATE-OBS": "2014-10-27T00:00:00"} | CLOCK,
    {"DATE-OBS": "2014-10-27", "UT": "22:48:34"},
    {"DATE_OBS": "2014-10-27", "TIME_OBS": "224834"},
    {"DATE-OBS": "2014-10-27", "UTC_OBS": "22:48:34"},
    {"DATE-OBS": "2014-10-27", "MJD-OBS": 56957.950393519},
    {"JD": 2456958.450393519},
    {"T_OBS": "2014.10.27_22:49:09.000_TAI"},
    {"DATE-BEG": "2014-10-27T22:48:34", "DATE": "2020-01-01T00:00:01"},
    {"DATE-OBS": "2014-10-27T22:48:50", "TIMESYS": "GPS"},
    {"DATE-OBS": "2014-10-27T22:49:41.184", "TIMESYS": "TT"},
    {"DATE-OBS": "2014-10-28T07:48:34", "TIMESYS": "JST"},
    {"DATE-OBS": "2014-10-27T22:48:34", "DATE-LOC": "2014-10-27T14:48:34"},
]


def with_header(path, cards, **statements):
    header = fits.Header({"CTYPE1": "HPLN-TAN"})
    header.update(cards)
    fits.writeto(path / "sun.fits", DISK, header)
    return ea.read_frame(path / "sun.fits", **statements)


@pytest.mark.parametrize("cards", HEADERS, ids=str)
def test_every_spelling_gives_the_same_time(tmp_path, cards):
    assert with_header(tmp_path, cards).time == TIME


@pytest.mark.parametrize(
    ("date", "day"),
    [
        ("03/04/98", (1998, 4, 3)),
        ("98/04/03", (1998, 4, 3)),
        (("03/04/2014", "MM/DD/YYYY"), (2014, 3, 4)),
        (("14/04/03", "yy/mm/dd"), (2014, 4, 3)),
    ],
)
def test_the_order_of_an_old_date(tmp_path, date, day):
    assert with_header(tmp_path, {"DATE-OBS": date} | CLOCK).time == datetime(*day, 22, 48, 34)


@pytest.mark.parametrize(
    ("cards", "cause"),
    [
        ({"DATE": "2014-10-27T22:48:34"}, "the file gives none"),
        ({"MJD-OBS": 56957}, "the file gives none"),
        ({"DATE-OBS": "2014-10-27"}, "no time of day"),
        ({"DATE-OBS": "27-10-14"}, "no time of day"),
        ({"DATE-OBS": "03/04/2014"} | CLOCK, "day or the month first"),
        ({"DATE-OBS": "2014-13-45T22:48:34"}, "not a date"),
        ({"DATE-OBS": "2014-10-27T25:61:00"}, "not a time"),
        ({"DATE-OBS": "1970-01-01T00:00:12"}, "not set"),
        ({"DATE-OBS": "2014-10-27 22:48:34 CST"}, "time zone"),
        ({"DATE-OBS": ("2014-10-27T22:48:34", "local time")}, "time zone"),
        ({"DATE-LOC": "2014-10-27T22:48:34"}, "time zone"),
    ],
    ids=str,
)
def test_no_time_is_guessed(tmp_path, cards, cause):
    with pytest.raises(ea.InputError, match=f"its time is not known .*{cause}"):
        Viewpoint.required(with_header(tmp_path, cards, north_up=True))


@pytest.mark.parametrize(
    "time", [TIME, datetime(2014, 10, 28, 0, 48, 34, 0, timezone(timedelta(hours=2)))]
)
def test_a_stated_time_comes_first(tmp_path, time):
    assert with_header(tmp_path, {"DATE-OBS": "2001-01-01T01:01"}, time=time).time == TIME


@pytest.mark.parametrize(
    ("name", "is_utc"),
    [
        ("20141027224834Lh", True),
        ("kanz_halph_fi_20141027_224834", True),
        ("sun_20141027T224834Z", True),
        ("sun 2014-10-27 22-48-34 UT", True),
        ("sun_20141027_224834", False),
        ("2014_10_27__22_48_34_halpha", False),
    ],
)
def test_a_name_gives_the_time_where_it_is_utc(tmp_path, name, is_utc):
    Image.fromarray(DISK).save(path := tmp_path / f"{name}.png")
    assert ea.read_frame(path).time == (TIME if is_utc else None)
    assert is_utc or "name is UTC, say so with --north-up" in ea.read_frame(path).why_unplaced
    assert Viewpoint.required(ea.read_frame(path, north_up=True)).time == TIME


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
@pytest.mark.parametrize("offset", ["-08:00", None])
def test_a_cameras_time_counts_only_with_its_zone(tmp_path, suffix, offset):
    exif, tags = Image.Exif(), {ExifTags.Base.DateTimeOriginal: "2014:10:27 14:48:34"}
    exif[ExifTags.IFD.Exif] = tags | ({ExifTags.Base.OffsetTimeOriginal: offset} if offset else {})
    Image.fromarray(DISK).save(path := tmp_path / f"sun{suffix}", exif=exif)
    frame = ea.read_frame(path, north_up=True)
    assert frame.time == (TIME if offset else None)
    assert offset or "EXIF" in frame.why_unplaced


@given(
    st.datetimes(datetime(1971, 1, 1), datetime(2026, 1, 1)),
    st.sampled_from(["%Y-%m-%dT", "%Y/%m/%d ", "%d/%m/%y ", "%d-%b-%y ", "%B %d, %Y ", "%Y%m%d_"]),
    st.sampled_from(["%H:%M:%S.%f", "%H:%M:%S.%fZ", "%I:%M:%S.%f %p", "%Hh%Mm%S.%fs UT"]),
)
def test_any_time_comes_back_from_any_spelling(time, date, clock):
    assert parse_time(time.strftime(date + clock)) == time


@given(st.text("0123456789-/:. TZ+", max_size=30))
def test_any_text_is_a_plausible_time_or_is_refused(text):
    with suppress(ValueError):
        assert 1880 < parse_time(text).year <= 2200
