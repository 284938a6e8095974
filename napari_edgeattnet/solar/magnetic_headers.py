"""What the headers of magnetic maps mean. Few of them follow the FITS standard."""

import math
import re
import warnings
from datetime import datetime

import numpy as np
from astropy import units
from astropy.io import fits
lazy from sunpy.map import Map

from napari_edgeattnet.errors import InputError, blaming
from napari_edgeattnet.frames import Disk
from napari_edgeattnet.frames.cards import Cards
from napari_edgeattnet.frames.fits import says_magnetic
from napari_edgeattnet.frames.sky import Sky
from napari_edgeattnet.frames.telescopes import GONG, telescope_of
from napari_edgeattnet.frames.times import header_time, parse_time

_TO_GAUSS = frozendict(T=1e4, TESLA=1e4, MT=10, KG=1e3, KGAUSS=1e3)
_OTHER_KINDS = re.compile(r"INTENSITY|VELOCITY|DOPPLER|CONTINUUM|H-?ALPHA")


def is_magnetic(cards: Cards) -> bool | None:
    """None where the header does not say what the image shows."""
    if _OTHER_KINDS.search(cards.text("IMTYPE", "CONTENT").upper()):
        return False
    if says_magnetic(cards) or is_adapt(cards) or cards.text("BUNIT").upper() in _TO_GAUSS:
        return True
    return False if cards.text("BUNIT") else None


def is_adapt(cards: Cards) -> bool:
    return cards.text("MODEL") == "ADAPT" or "LNGTYPE" in cards


def _is_gong_disk(cards: Cards) -> bool:
    return telescope_of("", cards) == GONG and "FNDLMBXC" in cards


def to_gauss(cards: Cards) -> float:
    """The factor from the file's unit. Mx/cm² is gauss."""
    return _TO_GAUSS.get(cards.text("BUNIT").upper(), 1)


def map_time(cards: Cards) -> datetime:
    if is_adapt(cards) and "MAPTIME" in cards:
        return parse_time(cards.text("MAPTIME"), "UTC")
    if _is_gong_disk(cards) and "TIME-OBS" in cards:  # its TIMEZONE is only the site's
        return parse_time(f"{cards.text('DATE-OBS')} {cards.text('TIME-OBS')}", "GPS")
    time, doubt = header_time(cards)
    if time is None:
        raise InputError(f"its time is not known ({doubt or 'its header gives none'})")
    return time


def is_synoptic(cards: Cards, width: int) -> bool:
    """Whether it is a Carrington map of the whole Sun."""
    is_carrington = is_adapt(cards) or cards.text("CTYPE1").upper().startswith("CRLN")
    return is_carrington and abs(abs(cards.number("CDELT1")) * width - 360) < 3


def synoptic_header(cards: Cards, shape: tuple[int, ...]) -> fits.Header:
    """A standard WCS for a Carrington map, with no time."""
    height, width = shape[-2:]
    step, rise = cards.number("CDELT1"), cards.number("CDELT2")
    pixel, longitude = cards.number("CRPIX1", (width + 1) / 2), cards.number("CRVAL1")
    if step < 0 and re.search("HMI|MDI|SOHO|SDO", cards.text("TELESCOP", "INSTRUME").upper()):
        # Stanford's axis is Carrington time, which falls as longitude grows.
        step, longitude = -step, -longitude if longitude > 360 else longitude
    if "LONG0" in cards:
        pixel, longitude = 0.5, cards.number("LONG0")
    is_by_sine = "CEA" in cards.text("CTYPE2").upper() or cards.number("LATTYPE", 0) == 1
    if is_by_sine:  # the step is given in sines, or in degrees at the equator
        rise = math.degrees(rise) if abs(rise) * height < 3 else rise
        if is_adapt(cards) or math.radians(rise) * height > 2.02:  # MDI's overshoots the poles
            rise = math.degrees(2 / height)
    if not math.isfinite(step + rise + pixel + longitude) or not rise:
        raise InputError("its CRVAL, CRPIX or CDELT cards are not usable")
    middle, projection = (width + 1) / 2, "CEA" if is_by_sine else "CAR"
    equator = cards.number("CRPIX2", (height + 1) / 2) - cards.number("CRVAL2", 0) / rise
    return carrington_header(
        (longitude + (middle - pixel) * step) % 360, (middle, equator), (step, rise), projection
    )


def carrington_header(
    longitude: float, pixel: tuple[float, float], steps: tuple[float, float], projection: str
) -> fits.Header:
    """`longitude` is that of the FITS `pixel`, which lies on the equator."""
    header = fits.Header({"CRVAL1": longitude, "CRVAL2": 0.0})
    for n, (kind, at, step) in enumerate(zip(("CRLN", "CRLT"), pixel, steps, strict=True), 1):
        header.update({f"CTYPE{n}": f"{kind}-{projection}", f"CUNIT{n}": "deg"})
        header.update({f"CRPIX{n}": at, f"CDELT{n}": step})
    return header


def snapshot_header(header: fits.Header, gauss: np.ndarray, time: datetime) -> fits.Header:
    """A standard WCS for a full disk or a patch."""
    cards, height = Cards(header), len(gauss)
    if _is_gong_disk(cards) and "PC1_1" not in cards:
        # sunpy knows only GONG's newer headers, and their scale is the limb's in any case.
        x, y, major, minor = (cards.number(f"FNDLMB{key}") for key in ("XC", "YC", "MA", "MI"))
        disk = Disk(x - 0.5, height - (y - 0.5), (major + minor) / 2)
        # Cropping or resampling moves CRPIX, and leaves these cards behind.
        moved = math.dist((x, y), (cards.number("CRPIX1", x), cards.number("CRPIX2", y)))
        if not (0 < disk.radius < 0.6 * height and moved < 0.05 * height):
            raise InputError("its FNDLMB cards do not fit its size; give it as GONG publishes it")
        return Sky(disk, time).header(height)
    if not cards.text("CDELT1", "CD1_1"):
        raise InputError("its header does not say where it lies on the Sun")
    with (
        blaming("sunpy cannot place it", Exception),
        warnings.catch_warnings(action="ignore"),  # it remarks on each card that it assumes
    ):
        readable = {key: header[key] for key in header if cards.is_readable(key)}
        found = Map(gauss, {"DATE-OBS": time.isoformat()} | readable)
        if not found.wcs.wcs.ctype[0].startswith(("HPLN", "HGLN", "CRLN")):
            raise InputError(f"its axes, {found.wcs.wcs.ctype[0]!r}, are not solar")
        placed = found.wcs.to_header()
        placed["RSUN_REF"] = found.rsun_meters.to_value(units.m)
    return placed
