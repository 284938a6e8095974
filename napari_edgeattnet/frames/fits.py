"""FITS files. Their first row is the lowest, so this is the one place where rows are flipped."""

import math
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from astropy.io import fits
from astropy.utils.exceptions import AstropyWarning

from napari_edgeattnet.errors import InputError, blaming, cause_of
from napari_edgeattnet.frames.cards import Cards
from napari_edgeattnet.frames.cubes import image_axes, one_plane
from napari_edgeattnet.frames.disk import Disk
from napari_edgeattnet.frames.ephemeris import angular_radius
from napari_edgeattnet.frames.extensions import ambiguity, is_ancillary, line_centre
from napari_edgeattnet.frames.header_axes import header_centre
from napari_edgeattnet.frames.limb import find_disk
from napari_edgeattnet.frames.pictures import check_size
from napari_edgeattnet.frames.rendering import render_exposure
from napari_edgeattnet.frames.screening import MAGNETOGRAM
from napari_edgeattnet.frames.telescopes import GONG, telescope_of

_LARGEST_THUMBNAIL = 1000  # px a side; looking past a larger image would unpack the file twice
_LARGEST_CUBE = 2**30  # values
_GEOMETRY = re.compile(r"CTYPE|CUNIT|CDELT|CROT|CRPIX|CRVAL|(PC|CD)\d|FNDLMB")
_MAGNETIC = re.compile(r"\bMAGNET|\bGAUSS\b|\bMX\b|TESLA|\bB_?LOS\b|^G$")


class FitsImage(NamedTuple):
    image: np.ndarray
    cards: Cards
    axes: tuple[int, int]  # the FITS numbers of the image's x and y
    flips: tuple[int, int]  # -1 where the image runs against such an axis
    is_thumbnail: bool

    def stated_disk(self, time: datetime | None) -> Disk | None:
        """By GONG's own fit to the limb, or else by the standard cards.

        GONG's older headers have CRPIX half a pixel off that fit.
        """
        number, size = self.cards.number, self.image.shape[::-1]
        centre = number("FNDLMBXC", number("CRPIX1")), number("FNDLMBYC", number("CRPIX2"))
        radius = number("FNDLMBMA")
        if math.isnan(radius) and time and (standard := header_centre(self.cards, self.axes)):
            centre, radius = tuple(standard[0].tolist()), angular_radius(time) / standard[1]
        x, y = (
            at - 0.5 if flip > 0 else side - (at - 0.5)
            for at, flip, side in zip(centre, self.flips, size, strict=True)
        )
        return Disk(x, y, radius) if math.isfinite(x + y + radius) else None


class _Unit(NamedTuple):
    hdu: fits.ImageHDU
    cards: Cards
    is_thumbnail: bool = False


def read_fits(path: Path) -> FitsImage:
    with _frame_unit(path) as (unit, hdus):
        return _read(_h_alpha_among(unit, hdus, path.name), path.name)


def read_map(sun_map: Any) -> FitsImage:
    """A sunpy Map, read as its file would be."""
    with warnings.catch_warnings(action="ignore"):  # sunpy remarks on each card that it assumes
        header = sun_map.fits_header
        for n, kind in enumerate(sun_map.coordinate_system, 1):
            header[f"CTYPE{n}"] = header.get(f"CTYPE{n}") or kind
        counts = np.ma.filled(np.asanyarray(sun_map.data), 0)
        unit = _Unit(fits.ImageHDU(counts), Cards(header))
    _check(unit)
    return _read(unit, "", header)


def fits_size(path: Path) -> tuple[int, int]:
    with _frame_unit(path) as ((hdu, cards, _), _):
        x, y = image_axes(hdu.shape, cards)
        return hdu.shape[-y], hdu.shape[-x]


@contextmanager
def _frame_unit(path: Path) -> Iterator[tuple[_Unit, fits.HDUList]]:
    with opened(path) as hdus:
        unit = _choose(hdus, path.name)
        _check(unit)
        yield unit, hdus


@contextmanager
def opened(path: Path) -> Iterator[fits.HDUList]:
    """Whatever goes wrong with the file inside the block becomes an InputError."""
    with path.open("rb") as stream, warnings.catch_warnings():
        warnings.simplefilter("ignore", AstropyWarning)  # old headers bend the standard
        try:
            with fits.open(stream, memmap=False) as hdus:
                yield hdus
        except InputError:
            raise
        except Exception as error:  # each decompressor has its own exception for damaged data
            raise InputError(f"is damaged, cut short or not FITS ({cause_of(error)})") from error


def _choose(hdus: fits.HDUList, name: str) -> _Unit:
    """The first image; or the largest, where the first is a thumbnail that is no frame itself.

    Stored labels lie on the first image wherever that could be read.
    """

    def side(unit: _Unit) -> int:
        return int(sorted(unit.hdu.shape)[-2])

    units = _images(hdus)
    first = next(units, None)
    if first is None:
        raise InputError("holds no image, or is cut short")
    if side(first) > _LARGEST_THUMBNAIL:
        return first
    largest = first
    with suppress(OSError, fits.VerifyError):  # junk may follow a good image
        largest = max([first, *units], key=side)
    if largest is first or math.prod(first.hdu.shape[:-2]) > 1:
        return largest
    try:
        _check(first)
        find_disk(_read(first, name).image)
    except InputError:
        return largest
    return first._replace(is_thumbnail=True)


def _images(hdus: fits.HDUList) -> Iterator[_Unit]:
    return (
        _Unit(hdu, _inherited(hdu.header, hdus[0].header))
        for hdu in hdus
        if hdu.is_image and len(hdu.shape) >= 2
    )


def _h_alpha_among(first: _Unit, hdus: fits.HDUList, name: str) -> _Unit:
    """The first image, unless others of its size show the Sun too: then the headers must tell."""
    units, shape = [first], first.hdu.data.shape  # read first, or a gzip file is unpacked twice
    with suppress(OSError, EOFError, fits.VerifyError):  # junk may follow a good image
        for unit in _images(hdus):
            if unit.hdu is not first.hdu and unit.hdu.shape == shape:
                units += [] if is_ancillary(unit.cards) else [unit]
    # An extension's wavelength is its own, whatever the primary header's is.
    own = [Cards(unit.hdu.header) for unit in units]
    if (centre := line_centre(own) if units[1:] else 0) is not None:
        _check(units[centre])
        return units[centre]
    suns = [0, *(n for n in range(1, len(units)) if _is_another_sun(units[n], first, name))]
    if suns[1:]:
        raise ambiguity([own[n] for n in suns])
    return first


def _is_another_sun(unit: _Unit, first: _Unit, name: str) -> bool:
    try:
        _check(unit)
        image = _read(unit, name).image
        find_disk(image)
    except ValueError, TypeError, OSError:  # the last two are astropy's, for one that is cut short
        return False
    is_mask = len(np.unique(unit.hdu.data[..., ::8, ::8])) < 16
    return not is_mask and not np.array_equal(unit.hdu.data, first.hdu.data, equal_nan=True)


def _inherited(header: fits.Header, primary: fits.Header) -> Cards:
    """An extension's cards, and what only the primary header says."""
    if header is primary:
        return Cards(header)
    if any(map(_GEOMETRY.match, header)):
        primary = fits.Header([card for card in primary.cards if not _GEOMETRY.match(card.keyword)])
    return Cards(header, primary)


def says_magnetic(cards: Cards) -> bool:
    kinds = ("BUNIT", "IMTYPE", "BTYPE", "CONTENT", "PHYSPARA", "OBS_TYPE", "DATATYPE")
    return any(_MAGNETIC.search(cards.text(key).upper()) for key in kinds)


def _check(unit: _Unit) -> None:
    hdu, cards, _ = unit
    if says_magnetic(cards):
        raise InputError(MAGNETOGRAM)
    if telescope_of("", cards) == GONG and cards.text("IMTYPE") in ("INTENSITY", "VELOCITY"):
        raise InputError(f"is GONG's {cards.text('IMTYPE').lower()} image, not an H-alpha frame")
    check_size(hdu.shape)
    if math.prod(hdu.shape) > _LARGEST_CUBE:
        raise InputError("is too large a cube; save the frame as its own file")


def _read(unit: _Unit, name: str, header: fits.Header | None = None) -> FitsImage:
    hdu, cards, is_thumbnail = unit
    axes = image_axes(hdu.shape, cards)
    counts = one_plane(hdu.data, axes, cards).astype(np.float32)
    counts[~np.isfinite(counts)] = 0
    if _is_signed(counts):
        raise InputError(f"{MAGNETOGRAM}: its values are of both signs")
    with blaming("its header is damaged", fits.VerifyError, TypeError):
        across, down = flips = _flips(header or hdu.header) if axes == (1, 2) else (1, -1)
    image = render_exposure(counts[::down, ::across], is_gong=telescope_of(name, cards) == GONG)
    return FitsImage(image, cards, axes, flips, is_thumbnail)


def _is_signed(counts: np.ndarray) -> bool:
    height, width = counts.shape
    middle = counts[height // 4 : -height // 4 : 8, width // 4 : -width // 4 : 8]
    if not middle.size or np.mean(middle < 0) < 0.25:
        return False
    lowest, highest = np.percentile(middle, [0.5, 99.5])
    return bool(0.2 * highest < -lowest < 5 * highest)


def _flips(header: fits.Header) -> tuple[int, int]:
    """How x and y run against the file's axes: rows are flipped, and the plainest mirrors undone.

    Stored labels lie on these pixels, so this never changes. All else is the frame's orientation.
    """
    if not str(header.get("CTYPE1", "")).upper().startswith(("HPLN", "SOLAR")):
        return 1, -1
    prefix, diagonal = ("CD", 0.0) if "CD1_1" in header else ("PC", 1.0)
    matrix = np.array(
        [[header.get(f"{prefix}{i}_{j}", diagonal * (i == j)) for j in (1, 2)] for i in (1, 2)],
        float,
    )
    if prefix == "PC":
        matrix *= np.array([[header.get("CDELT1", 1)], [header.get("CDELT2", 1)]], float)
    if not np.isfinite(matrix).all():
        raise InputError("a CD, PC or CDELT card has no value")
    if np.linalg.det(matrix) >= 0:
        return 1, -1
    return (-1, -1) if matrix[0, 0] < 0 else (1, 1)
