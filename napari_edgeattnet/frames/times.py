"""When a frame was taken, from its header, its EXIF or its name. All times are naive UTC."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

lazy import erfa

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.frames.cards import Cards
from napari_edgeattnet.frames.ephemeris import offline
from napari_edgeattnet.frames.names import gong_time, time_in_name

# DATE is when the file was written, and is never used.
_DATES = (
    *("DATE-OBS", "DATE_OBS", "DATEOBS", "DATE-BEG", "DATE_BEG", "DATE-AVG", "DATE_AVG", "T_OBS"),
    *("OBS_DATE", "OBS-DATE", "OBSDATE", "STARTOBS", "STR_TIME", "UT-DATE", "UTDATE", "UT_DATE"),
    *("DATE-UTC", "TIME-OBS", "TIME_OBS", "OBS_TIME", "DATE-END", "DATE_END", "T_REC", "DATE-LOC"),
)
_CLOCKS = (
    *("TIME-OBS", "TIME_OBS", "TIMEOBS", "TIME-BEG", "OBS_TIME", "OBS-TIME", "OBSTIME"),
    *("UT", "UTC", "UT-OBS", "UTC-OBS", "UT-START", "UTSTART", "UT_START", "UT-TIME", "UTTIME"),
    *("UT_OBS", "UTC_OBS", "TIME-STR", "TIME-UTC"),
)
_DAY_COUNTS = (
    "MJD-OBS",
    "MJD_OBS",
    "MJD-BEG",
    "MJD-AVG",
    "MJD",
    "JD-OBS",
    "JD_OBS",
    "JD_UTC",
    "JD",
)
_MJD_ZERO, _JD_OF_MJD_ZERO = datetime(1858, 11, 17), 2400000.5

_AHEAD_OF_TAI = frozendict(TAI=0, IAT=0, TT=32.184, TDT=32.184, TDB=32.184, ET=32.184, GPS=-19)
# Hours ahead of UTC. Names with several meanings, such as CST and IST, are left out.
_ZONES = frozendict(
    Z=0, UT=0, UT1=0, UTC=0, GMT=0, TU=0, CET=1, MEZ=1, CEST=2, MESZ=2, MSK=3, JST=9, KST=9,
    EDT=-4, EST=-5, MDT=-6, MST=-7, PDT=-7, PST=-8, HST=-10,
)  # fmt: skip
_CLOCK = re.compile(
    r"(?:^|(?<=[T_ ,]))(?P<h>\d\d?)(?P<mark>[:H.-])(?P<m>\d\d?)M?"
    r"(?:(?:(?P=mark)|(?<=M))(?P<s>\d\d?(?:[.,]\d+)?)S?)?(?: ?(?P<half>[AP])M\b)?"
    r"[ _]*\(?(?P<zone>[A-Z]{1,5}1?)?\)? ?(?P<offset>[+-]\d\d?(?::?\d\d)?)?(?P<year> \d{4})?$"
)
_RUN_TOGETHER = re.compile(r"^(\d{8}|\d{4}[-/.]\d\d[-/.]\d\d)[T_ -]?(\d\d)(\d\d)(\d\d)?(?!\d)")
_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")

_UTC_NAME = re.compile(
    r"(?<![a-z])(bbso|kanz|medn|meud|ynao|oact|hsos|mlso|gong)_|\d[ _-]?(z|utc?)(?![a-z+])",
    re.IGNORECASE,
)
_NAME_STAMP = re.compile(
    r"(?<!\d)((?:19|20)\d\d)[-_.]?(\d\d)[-_.]?(\d\d)[-_T. ]{0,2}(\d\d)[-_.:h]?(\d\d)"
    r"(?:[-_.:m]?(\d\d))?(?!\d)"
)


class Timing(NamedTuple):
    time: datetime | None = None
    doubt: str = ""  # why what the file holds is not enough


def as_utc(time: datetime) -> datetime:
    """A time without a zone is UTC already."""
    return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time


def given_time(time: object) -> datetime:
    """A caller's datetime, astropy Time, datetime64 or ISO text."""
    if hasattr(time, "utc"):
        with offline():
            time = time.utc.isot
    try:
        time = time if isinstance(time, datetime) else datetime.fromisoformat(str(time))
    except ValueError:
        raise InputError(f"{time}: is not a time like 2014-10-22T22:30") from None
    return as_utc(time)


def name_time(name: str, is_utc: bool = False) -> Timing:
    """The time stamp in a name, where it is known or stated to be UTC."""
    if time := gong_time(name):
        return Timing(time)
    match = _NAME_STAMP.search(name)
    time = time_in_name("".join(match.groups("00"))) if match else None
    if time and not (is_utc or _UTC_NAME.search(name)):
        return Timing(None, "the time in its name has no zone")
    return Timing(time)


def exif_time(stamp: str, offset: str) -> Timing:
    """A camera's clock is set to any zone, so its time counts only with an offset."""
    if not stamp.strip(" :0\0"):
        return Timing()
    try:
        return Timing(parse_time(f"{stamp.strip()}{offset.strip(' :')}", zone="LOCAL"))
    except ValueError as error:
        return Timing(None, f"its EXIF time {error}")


def header_time(cards: Cards) -> Timing:
    """The first time that can be read with certainty, or else what is wrong with the first."""
    doubts = []
    system = cards.text("TIMESYS", "TIMEZONE").upper() or "UTC"
    for keys, stamp in _stamps(cards):
        notes = " ".join(map(cards.comment, keys)).upper()
        is_local = "DATE-LOC" in keys or ("LOCAL" in notes and not re.search(r"\bUTC?\b", notes))
        zone = "LOCAL" if is_local and system in ("UTC", "UT") else system
        try:
            return Timing(parse_time(stamp, zone, notes))
        except ValueError as error:
            doubts.append(f"its {keys[0]} card, {cards.text(keys[0])!r}, {error}")
    return Timing(None, doubts[0] if doubts else "")


def _stamps(cards: Cards) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each way in which the header may give the time: the cards, and their text."""
    clocks = [key for key in _CLOCKS if re.match(r"\d\d?[:hH-]\d|\d{6}\b", cards.text(key))]
    for key in filter(cards.text, _DATES):
        # Some programs pad a bare date with midnight.
        date = re.sub(r"[T ]00:00:00(\.0*)?Z?$", "", cards.text(key))
        if key not in clocks and not re.search(r"\d:\d", date):
            yield from (((key, clock), f"{date} {cards.text(clock)}") for clock in clocks)
        yield (key,), cards.text(key)
    for key in _DAY_COUNTS:
        days = cards.number(key) - (0 if key.startswith("M") else _JD_OF_MJD_ZERO)
        if 0 < days < 100_000 and days % 1:  # a whole number is only a date
            time = _MJD_ZERO + timedelta(seconds=round(days * 86400, 2))
            yield (key,), time.isoformat()


def parse_time(stamp: str, zone: str = "UTC", note: str = "") -> datetime:
    """A date and time of day in any usual spelling. Raises ValueError with what is wrong.

    `zone` holds where the stamp names none, and `note` may give the date's order, as MM/DD/YY.
    """
    stamp = _RUN_TOGETHER.sub(
        lambda run: "{} {}:{}:{}".format(*run.groups("00")), " ".join(stamp.upper().split())
    )
    stamp = re.sub(r"^(\d{4}:\d{3}):", r"\1 ", stamp)  # the day of the year
    clock = _CLOCK.search(stamp, 6)
    if not clock:
        _date(stamp, note)
        raise ValueError("has no time of day")
    hours, minutes = int(clock["h"]), int(clock["m"])
    seconds = float((clock["s"] or "0").replace(",", "."))
    if hours > 24 or minutes > 59 or seconds >= 61:
        raise ValueError("is not a time")
    if clock["half"]:
        hours = hours % 12 + 12 * (clock["half"] == "P")
    day = _date(stamp[: clock.start()].rstrip("T_ ,") + (clock["year"] or ""), note)
    time = day + timedelta(hours=hours, minutes=minutes, seconds=seconds)
    return time - _ahead_of_utc((clock["zone"] or "") + (clock["offset"] or "") or zone, time)


def _date(text: str, note: str) -> datetime:
    with suppress(ValueError):
        text = datetime.strptime(text, "%Y:%j").date().isoformat()
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text)
    numbers = re.findall(r"\d+", text)
    months = [str(number) for number, name in enumerate(_MONTHS, 1) if name in text]
    if len(numbers + months) != 3 or len(months) > 1:
        raise ValueError("is not a date")
    if months:
        numbers.insert(1, months[0])
    first, second, third = map(int, numbers)
    if first > 31 or (not months and re.search("YY.MM.DD", note)):
        year, month, day = first, second, third
    elif second > 12 or (not months and re.search("MM.DD.YY", note)):
        month, day, year = first, second, third
    else:
        day, month, year = first, second, third
        # With two digits for the year it is the FITS standard's old form, which has the day first.
        is_settled = months or year < 100 or "." in text or re.search("DD.MM.YY", note)
        if not is_settled and day <= 12 and day != month:
            raise ValueError("may have the day or the month first")
    if year < 100:
        year += 1900 if year >= 50 else 2000
        if year > datetime.now().year:
            raise ValueError("does not say its century")
    try:
        date = datetime(year, month, day)
    except ValueError, OverflowError:
        raise ValueError("is not a date") from None
    if not 1890 < year < 2200 or date in (datetime(1900, 1, 1), datetime(1970, 1, 1)):
        raise ValueError("is from a clock that was not set")
    return date


def _ahead_of_utc(zone: str, time: datetime) -> timedelta:
    if zone in _AHEAD_OF_TAI:
        leaps = erfa.leap_seconds.get()
        past = [lead for *start, lead in leaps if tuple(start) <= (time.year, time.month)]
        return timedelta(seconds=_AHEAD_OF_TAI[zone] + (past[-1] if past else 0))
    if offset := re.fullmatch(r"(?:UTC?|GMT)? ?([+-])(\d\d?):?(\d\d)?", zone):
        sign, hours, minutes = offset.groups("0")
        return int(f"{sign}1") * timedelta(hours=int(hours), minutes=int(minutes))
    if zone not in _ZONES:
        raise ValueError("is in a time zone that is not known")
    return timedelta(hours=_ZONES[zone])
