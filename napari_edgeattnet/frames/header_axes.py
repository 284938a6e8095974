"""What a FITS header says about north and east. docs/frames.md gives the rules and sources."""

import re
from dataclasses import replace
from datetime import datetime
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from napari_edgeattnet.frames.cards import Cards
from napari_edgeattnet.frames.ephemeris import p_angle
from napari_edgeattnet.frames.orientation import Orientation
from napari_edgeattnet.frames.telescopes import BIG_BEAR, GONG, KANZELHOEHE

# Matched against an axis's type, without its punctuation.
_WEST = re.compile(r"HPLN|(SOLAR|SOL|GONG|HELIO|ARCSEC)X|X(SOLAR|ARCSEC)")
_NORTH = re.compile(r"HPLT|(SOLAR|SOL|GONG|HELIO|ARCSEC)Y|Y(SOLAR|ARCSEC)")
_RIGHT_ASCENSION, _DECLINATION = re.compile(r"RA([A-Z]{3}(SIP)?)?$"), re.compile(r"DEC")
_NAMELESS = re.compile(r"(|[XY]|LINEAR|PIXELS?)$")

# Each is how far north is anticlockwise from up, which is minus CROTA2.
_ROLLS = ("ANGLE", "SC_ROLL")
# So are these, unless they only note the day's P angle, by which the image may not be turned.
_P_ANGLES = ("P_ANGLE", "SOLAR_P", "SOLAR_P0", "SOLAR-P", "SOLAR-P0", "SOLARP", "PANGLE", "P0")
# These have no agreed sign, or are measured from something other than solar north.
_OTHER_TURNS = (
    *("INST_ROT", "SAT_ROT", "IMG_P", "POLARANG", "POSANGLE", "POS_ANG", "ROLL", "ROLL_ANG"),
    *("ROTATION", "ROTANGLE", "ROT_ANG", "ROTANG", "ROTATANG", "OBJCTROT", "ORIENTAT"),
    *("PA", "POSANG", "ROTATOR", "NORTHANG"),
)
# These may have been done before the axes were written, or after.
_FLIPS = ("FLIPSTAT", "FLIPPED", "FLIP", "FLIPX", "FLIPY", "FLIP_X", "FLIP_Y", "MIRROR", "MIRRORED")
_NO_TURN = 0.1  # degrees


class _Axes(NamedTuple):
    kind: str  # solar, celestial, nameless or other
    x: int  # the numbers of the axes that run west (or in right ascension) and north
    y: int
    version: str = ""  # the letter of an alternative coordinate system


class _DoubtError(Exception):
    """The header does not settle where north is."""

    def __init__(
        self, doubt: str, is_mirrored: bool | None = None, awaits_time: bool = False
    ) -> None:
        self.orientation = Orientation(None, is_mirrored, doubt, awaits_time)


def header_orientation(
    cards: Cards,
    image_axes: tuple[int, int],
    flips: tuple[int, int],
    telescope: str | None,
    time: datetime | None,
    north_up: bool,
) -> Orientation:
    """The orientation of an image whose x and y are `image_axes`, each run as `flips` says.

    With `north_up`, what the header leaves open is taken to be upright.
    """
    axes = _axes(cards, image_axes)
    if axes.kind == "nameless" and (north_up or _has_solar_axes(cards, axes, telescope)):
        axes = axes._replace(kind="solar")
    try:
        to_sky = _to_sky(cards, axes, telescope, time, north_up)
    except _DoubtError as error:
        is_mirrored = error.orientation.is_mirrored
        if is_mirrored is None:
            return error.orientation
        is_reversed = ((axes.x, axes.y) != image_axes) != (flips[0] == flips[1])
        return replace(error.orientation, is_mirrored=is_mirrored != is_reversed)
    columns = [(axes.x, axes.y).index(number) for number in image_axes]
    return Orientation.of_matrix(to_sky[:, columns] * flips)


def header_centre(cards: Cards, numbers: tuple[int, int]) -> tuple[np.ndarray, float] | None:
    """By the standard cards: the FITS pixel at the Sun's centre, and a pixel's arcseconds."""
    axes = _axes(cards, numbers)
    if axes != _Axes("solar", *numbers) or not _is_scaled(cards, numbers):
        return None
    try:
        matrix, _ = _wcs_matrix(cards, axes, north_up=False)
    except _DoubtError:
        return None
    pixel, place = ([cards.number(f"{key}{n}", 0) for n in numbers] for key in ("CRPIX", "CRVAL"))
    unit = 3600 if cards.text(f"CUNIT{axes.x}").lower().startswith("deg") else 1
    return pixel - np.linalg.solve(matrix, place), unit * abs(np.linalg.det(matrix)) ** 0.5


def _axes(cards: Cards, numbers: tuple[int, int]) -> _Axes:
    """Solar axes where any coordinate system has them, or else those of the main one."""

    def types(version: str, *order: int) -> list[str]:
        return [re.sub("[^A-Z]", "", cards.text(f"CTYPE{n}{version}").upper()) for n in order]

    def are(first: re.Pattern[str], second: re.Pattern[str], names: list[str]) -> bool:
        # Careless headers name only one axis, or both alike.
        return bool(
            first.match(names[0]) and (second.match(names[1]) or names[1] in ("", names[0]))
        )

    orders = numbers, numbers[::-1]
    for version in ("", *ascii_uppercase):
        for order in orders:
            if are(_WEST, _NORTH, types(version, *order)):
                return _Axes("solar", *order, version)
    for order in orders:
        if are(_RIGHT_ASCENSION, _DECLINATION, types("", *order)):
            # Capture programs name these axes even where they know nothing about them.
            return _Axes("celestial" if _is_scaled(cards, numbers) else "nameless", *order)
    names = types("", *numbers)
    if names[0].startswith(("ARCSEC", "SOLAR")) and names[1] in ("", names[0]):
        return _Axes("solar", *numbers)
    return _Axes("nameless" if all(map(_NAMELESS.match, names)) else "other", *numbers)


def _has_solar_axes(cards: Cards, axes: _Axes, telescope: str | None) -> bool:
    """Whether nameless axes are solar, as SolarSoft and sunpy take a scale in arcseconds to be."""
    if telescope == KANZELHOEHE:
        return any(card in cards for card in ("ANGLE", "SOLAR_P0", "CROTA1", "CROTA2"))
    is_scaled = _is_scaled(cards, (axes.x, axes.y))
    in_arcseconds = cards.text(f"CUNIT{axes.x}").lower().startswith("arcsec")
    return telescope == GONG or (is_scaled and (in_arcseconds or telescope == BIG_BEAR))


def _is_scaled(cards: Cards, numbers: tuple[int, int]) -> bool:
    x, y = numbers
    return bool(cards.text(f"CDELT{x}", f"CD{x}_{x}", f"CD{x}_{y}"))


def _to_sky(
    cards: Cards, axes: _Axes, telescope: str | None, time: datetime | None, north_up: bool
) -> np.ndarray:
    """The matrix from steps along the file's two axes to steps west and north."""
    if axes.kind == "nameless":
        raise _DoubtError("its header has no solar axes")
    if axes.kind == "other":
        if not north_up:
            raise _DoubtError(f"its axes, {cards.text(f'CTYPE{axes.x}')!r}, are not understood")
        matrix, is_explicit = np.eye(2), False
    else:
        matrix, is_explicit = _wcs_matrix(cards, axes, north_up)
    if axes.kind == "celestial":
        matrix = matrix * [[-1], [1]]  # right ascension grows to the east
        if time is None:
            doubt = "its axes are celestial, and solar north follows from them only with the time"
            raise _DoubtError(doubt, _is_mirror(matrix), awaits_time=True)
        return _turn(-p_angle(time)) @ matrix
    if np.allclose(matrix / np.abs(matrix).max(axis=1, keepdims=True), np.eye(2), atol=0.002):
        matrix = _after_capture(cards, north_up) @ matrix
    if is_explicit and _is_turned(matrix):
        return matrix  # the standard cards state a turn, and they come first
    try:
        return _turn(-_roll(cards, axes, telescope, time, is_explicit)) @ matrix
    except _DoubtError as error:
        if north_up:
            return matrix
        raise _DoubtError(error.orientation.doubt, _is_mirror(matrix)) from None


def _wcs_matrix(cards: Cards, axes: _Axes, north_up: bool) -> tuple[np.ndarray, bool]:
    """The matrix that the standard cards give, and whether they state a turn, if only of zero."""
    numbers, version = (axes.x, axes.y), axes.version

    def stated(prefix: str, default: np.ndarray) -> np.ndarray | None:
        for form in (f"{prefix}{{}}_{{}}{version}", f"{prefix}{{:03}}{{:03}}{version}"):
            keys = [form.format(i, j) for i in numbers for j in numbers]
            if any(key in cards for key in keys):
                return np.reshape(list(map(cards.number, keys, default.ravel())), (2, 2))
        return None

    scale = np.diag([cards.number(f"CDELT{n}{version}", 1) for n in numbers])
    pc, cd = stated("PC", np.eye(2)), stated("CD", np.zeros((2, 2)))
    keys = [key for key in (f"CROTA{axes.y}", f"CROTA{axes.x}", "CROTA", "CROT") if cards.text(key)]
    turns = {} if version else {key: cards.number(key) for key in keys}
    statements = {
        **({} if pc is None else {"PC": scale @ pc}),
        **({} if cd is None else {"CD": cd}),
        **{key: _turn(turn) @ scale for key, turn in turns.items()},
    }
    (first, matrix), *others = statements.items() or [("CDELT", scale)]
    if not (np.isfinite(matrix).all() and np.linalg.det(matrix)):
        if north_up:
            return np.eye(2), False
        raise _DoubtError(f"its {first} or CDELT cards are not usable")
    # Programs write a turn of zero by default, and leave old cards behind when they turn an image.
    for key, other in () if north_up or _is_turned(matrix) else others:
        if _is_turned(other):
            raise _DoubtError(f"its {first} and {key} cards disagree", _is_mirror(matrix))
    if cards.text(f"CTYPE{axes.x}{version}")[4:5] == "-":  # a projection, which has a pole
        pole = np.nan_to_num(cards.number(f"LONPOLE{version}"), nan=180)
        matrix = _turn(180 - pole) @ matrix
    return matrix, bool(statements)


def _after_capture(cards: Cards, north_up: bool) -> np.ndarray:
    """What a capture program's cards add to axes that claim no more than "upright".

    They speak of the image as that program shows it, so they alone never say where north is.
    """
    is_top_down = cards.text("ROWORDER").upper().startswith("TOP")
    if north_up:
        return np.diag([1, -1 if is_top_down else 1])
    if is_top_down:
        raise _DoubtError("its axes put north in the last row, which ROWORDER puts at the bottom")
    for key in _FLIPS:
        if (flip := cards.text(key)).upper() not in ("", "NONE", "FALSE", "F", "NO", "0"):
            raise _DoubtError(f"its axes may be from before {key} = {flip!r}")
    return np.eye(2)


def _roll(
    cards: Cards, axes: _Axes, telescope: str | None, time: datetime | None, is_explicit: bool
) -> float:
    """How far north is anticlockwise from up, by the cards of patrol telescopes."""
    rolls = (*_ROLLS, "SOLAR_P0") if telescope == KANZELHOEHE else _ROLLS
    if key := next(filter(cards.text, rolls), None):
        return _trusted(cards, key, is_explicit)
    if telescope in (GONG, BIG_BEAR):
        return 0  # they turn their frames north up, and their other angles are records of that
    # In a standard coordinate system, no card for a turn means no turn.
    is_standard = cards.text(f"CTYPE{axes.x}{axes.version}").upper().startswith("HPLN")
    for key in _P_ANGLES:
        if abs(angle := cards.number(key)) > _NO_TURN:
            if not _may_be_the_ephemeris(angle, time):
                return _trusted(cards, key, is_explicit)
            if not (is_explicit or is_standard):
                raise _DoubtError(f"its header does not say whether it is turned by {key}")
    for key in () if is_explicit else _OTHER_TURNS:
        if abs(cards.number(key)) > _NO_TURN:
            raise _DoubtError(f"its {key} card states a turn whose sense is not known")
    return 0


def _trusted(cards: Cards, key: str, is_explicit: bool) -> float:
    """A card's angle, unless it is unreadable or the standard cards state that there is none."""
    angle = cards.number(key)
    if not np.isfinite(angle):
        raise _DoubtError(f"its {key} card holds no number")
    if is_explicit and abs(angle) > _NO_TURN:
        raise _DoubtError(f"its {key} card states a turn, and its standard cards none")
    return float(np.degrees(angle)) if re.search(r"\brad", cards.comment(key).lower()) else angle


def _may_be_the_ephemeris(angle: float, time: datetime | None) -> bool:
    """Whether this could be the day's P angle, with either sign, in degrees or radians."""
    size = abs((angle + 180) % 360 - 180)
    if size > 27:  # the P angle never is
        return False
    return time is None or any(
        abs(one - abs(p_angle(time))) < 1 for one in (size, np.degrees(size))
    )


def _turn(degrees: float) -> np.ndarray:
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[cos, -sin], [sin, cos]])


def _is_mirror(matrix: np.ndarray) -> bool:
    return bool(np.linalg.det(matrix) < 0)


def _is_turned(matrix: np.ndarray) -> bool:
    """Whether it does more than scale or mirror the axes."""
    return bool(abs(matrix[0, 1]) > 0.002 * abs(matrix[0, 0]) or np.diag(matrix).max() < 0)
