"""A frame, and reading one into the product's single pixel frame."""

import math
import os
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
lazy from astropy.coordinates import SkyCoord
lazy from astropy.time import Time
lazy from sunpy.map import GenericMap, Map

from napari_edgeattnet.errors import InputError, blaming
from napari_edgeattnet.frames.cards import Cards
from napari_edgeattnet.frames.cubes import H_ALPHA
from napari_edgeattnet.frames.disk import Disk
from napari_edgeattnet.frames.ephemeris import offline
from napari_edgeattnet.frames.header_axes import header_orientation
from napari_edgeattnet.frames.names import FITS_SUFFIXES, SITE_LETTERS, frame_name
from napari_edgeattnet.frames.orientation import UPRIGHT, Orientation
from napari_edgeattnet.frames.pictures import (
    array_picture,
    picture_size,
    picture_time,
    read_picture,
)
from napari_edgeattnet.frames.screening import h_alpha_disk
from napari_edgeattnet.frames.sky import Sky
from napari_edgeattnet.frames.telescopes import GONG, SYNTHETIC, telescope_of
from napari_edgeattnet.frames.times import Timing, given_time, header_time, name_time
lazy from napari_edgeattnet.frames.fits import FitsImage, fits_size, read_fits, read_map


@dataclass(frozen=True, eq=False)
class Frame:
    """An 8-bit full-disk image: x right, y down, (0, 0) at the first pixel's outer corner.

    Attributes
    ----------
    name : str
        Its file's name, without the suffix.
    image : numpy.ndarray
        Read-only, as rows from the top.
    disk : Disk
        The limb, with `x`, `y` and `radius` in pixels.
    time : datetime or None
        In UTC, without a zone. None where it is not known.
    telescope : str or None
        "GONG", or what the header or the name says.
    orientation : Orientation
        `north` in degrees anticlockwise from up, and `is_mirrored`. Either is None where it is
        not known, and `why_unplaced` then says why.
    """

    name: str
    image: np.ndarray
    disk: Disk
    time: datetime | None = None
    telescope: str | None = GONG
    orientation: Orientation = UPRIGHT
    stated_disk: Disk | None = None  # the header's, where it agrees with the image
    time_doubt: str = ""  # why what the file holds does not give the time
    is_thumbnail: bool = False  # of a larger image in the same file

    @property
    def shape(self) -> tuple[int, int]:
        return self.image.shape[0], self.image.shape[1]

    @property
    def is_mirrored(self) -> bool:
        """Whether east is known to be clockwise from north, so that every bearing is swapped."""
        return bool(self.orientation.is_mirrored)

    @property
    def may_be_mirrored(self) -> bool:
        return self.orientation.is_mirrored is None

    @property
    def caution(self) -> str | None:
        """What a person should know before trusting results on this frame."""
        is_untested = self.telescope not in (GONG, SYNTHETIC)
        cautions = {
            f"From an untested telescope ({self.telescope or 'unknown'}).": is_untested,
            "It may be mirrored, so no chirality is suggested.": self.may_be_mirrored,
            "It is shown mirrored; chirality is the Sun's own.": self.is_mirrored,
            "Its file holds a larger image; save that as its own file.": self.is_thumbnail,
        }
        return " ".join(filter(cautions.get, cautions)) or None

    @property
    def why_unplaced(self) -> str | None:
        """Why the frame has no place on the Sun, and what would help; None where it has one."""
        causes, remedies = [], []
        is_north_open = self.orientation.north is None and not self.orientation.awaits_time
        has_stamp = self.time is None and name_time(self.name, is_utc=True).time
        if is_north_open:
            causes.append(f"which way is north is not known ({self.orientation.doubt})")
        if self.time is None:
            causes.append(f"its time is not known ({self.time_doubt or 'the file gives none'})")
        if self.time is None and not has_stamp:
            remedies.append("put the UTC time in its name, as in _20150803_163243Z")
        if is_north_open or has_stamp:
            facts = ["north is up and east left"] * is_north_open
            facts += ["the time in its name is UTC"] * bool(has_stamp)
            remedies.append(f"if {' and '.join(facts)}, say so with --north-up")
        if not causes:
            return None
        return f"has no place on the Sun, as {' and '.join(causes)}; {'; '.join(remedies)}"

    @cached_property
    def sky(self) -> Sky:
        """Raises InputError with the cause, and with what would help, if it has no place."""
        if self.time is None or self.orientation.north is None:
            raise InputError(f"{self.name}: {self.why_unplaced}")
        return Sky(self.stated_disk or self.disk, self.time, self.orientation)

    def to_map(self) -> GenericMap:
        """The frame as a sunpy Map, seen from the Earth's centre.

        Returns
        -------
        sunpy.map.GenericMap
            Its data are `image[::-1]`, since a Map's first row is the lowest.

        Raises
        ------
        InputError
            If the frame's time is not known, or which way is north.

        Examples
        --------
        >>> frame.to_map().peek()
        """
        header = self.sky.header(self.shape[0])
        header.update(WAVELNTH=H_ALPHA, WAVEUNIT="Angstrom", TELESCOP=_as_card(self.telescope))
        header["FILENAME"] = _as_card(self.name)
        return Map(self.image[::-1].copy(), header)

    def pixel_to_world(self, xy: ArrayLike) -> SkyCoord:
        """Where some of the frame's pixels lie on the sky.

        Parameters
        ----------
        xy : (n, 2) array, or one x, y
            Such as a filament's `spine`.

        Returns
        -------
        astropy.coordinates.SkyCoord
            Helioprojective, at the frame's time, for an observer at the Earth's centre.

        Raises
        ------
        InputError
            If the frame's time is not known, or which way is north.

        Examples
        --------
        >>> frame.pixel_to_world(filament.spine).heliographic_stonyhurst.lat
        """
        with blaming(self.name, TypeError):
            points = np.asarray(xy, float)
            if points.shape[-1:] != (2,):
                raise InputError(f"points are x, y or an (n, 2) array, not of shape {points.shape}")
        return self.sky.coordinates_of(points)

    def world_to_pixel(self, coordinates: SkyCoord) -> np.ndarray:
        """Where some coordinates lie in the frame.

        Parameters
        ----------
        coordinates : astropy.coordinates.SkyCoord
            In any of sunpy's frames. Those of another time turn with the Sun only within
            `sunpy.coordinates.propagate_with_solar_surface`.

        Returns
        -------
        (n, 2) array, or one x, y
            As in sunpy, a place on the far side is seen through the Sun.

        Raises
        ------
        InputError
            If the frame's time is not known, or which way is north.

        Examples
        --------
        >>> frame.world_to_pixel(frame.pixel_to_world([833, 1337]))
        array([ 833., 1337.])
        """
        with offline():
            return self.sky.pixels_of(coordinates)


def _as_card(text: str | None) -> str:
    return (text or "").encode("unicode_escape").decode()


def read_frame(
    source: Path | str | GenericMap | np.ndarray,
    time: datetime | Time | str | None = None,
    north_up: bool | None = None,
) -> Frame:
    """Read a full-disk H-alpha frame, and find its disk, its orientation and its time.

    Parameters
    ----------
    source : path, sunpy Map or array
        A FITS, JPEG, PNG or TIFF file. A Map is read as its FITS file would be. An array is read
        as a picture, with its first row at the top: so pass a Map, and not its `data`.
    time : datetime, astropy Time or str, optional
        When the frame was taken, whatever the file says. Without a zone, it is UTC.
    north_up : bool, optional
        True states that solar north is up and east is left, and that a time stamp in the file's
        name is UTC. It fills only what the file leaves open. False states nothing.

    Returns
    -------
    Frame
        With `time` None, or `orientation.north` None, where that is not known for certain.

    Raises
    ------
    InputError
        Naming the file and the cause, if it is damaged, has no round disk or is a magnetogram.

    Examples
    --------
    >>> frame = read_frame("bbso_halph_fl_20150803_163243.jpg", north_up=True)
    >>> frame.time
    datetime.datetime(2015, 8, 3, 16, 32, 43)
    """
    given, north_up = Timing(None if time is None else given_time(time)), bool(north_up)
    if isinstance(source, str | os.PathLike):
        with blaming(path := Path(source)):
            frame = _file_frame(path, given, north_up)
    elif hasattr(source, "fits_header"):  # to ask its class would load sunpy.map for any array
        with blaming("the Map"):
            found = read_map(source)
            frame = _fits_frame(found, _name_in(found.cards), given, north_up)
    else:
        with blaming("the array"):
            frame = _picture_frame(array_picture(source), "array", given, north_up)
    frame.image.flags.writeable = False
    return frame


def read_image(path: Path) -> np.ndarray:
    """The 8-bit image that `read_frame` gives, without finding its disk."""
    with blaming(path):
        return read_fits(path).image if _is_fits(path) else read_picture(path)


def frame_size(path: Path) -> tuple[int, int]:
    """The height and width of the image that `read_frame` gives, from the header alone."""
    with blaming(path):
        return fits_size(path) if _is_fits(path) else picture_size(path)


def _is_fits(path: Path) -> bool:
    return path.name.lower().endswith(FITS_SUFFIXES)


def _file_frame(path: Path, given: Timing, north_up: bool) -> Frame:
    name = frame_name(path)
    if _is_fits(path):
        return _fits_frame(read_fits(path), name, given, north_up)
    image, timing = read_picture(path), _first(given, name_time(name))
    if timing.time is None:
        timing = _first(picture_time(path), name_time(name, is_utc=north_up))
    return _picture_frame(image, name, timing, north_up)


def _name_in(cards: Cards) -> str:
    """A Map has no file, so GONG's is named as the archive would name it."""
    time, site = header_time(cards).time, SITE_LETTERS.get(cards.text("SITE").lower())
    if time and site and telescope_of("", cards) == GONG:
        return f"{time:%Y%m%d%H%M%S}{site}h"
    return frame_name(cards.text("FILENAME")) or (f"map_{time:%Y%m%d_%H%M%S}Z" if time else "map")


def _picture_frame(image: np.ndarray, name: str, timing: Timing, north_up: bool) -> Frame:
    telescope = telescope_of(name)
    is_upright = north_up or telescope == GONG
    orientation = UPRIGHT if is_upright else Orientation(None, None, "a picture does not say")
    disk = h_alpha_disk(image, name)
    return Frame(name, image, disk, timing.time, telescope, orientation, time_doubt=timing.doubt)


def _fits_frame(found: FitsImage, name: str, given: Timing, north_up: bool) -> Frame:
    telescope, disk = telescope_of(name, found.cards), h_alpha_disk(found.image, name)
    time, doubt = _first(given, header_time(found.cards), name_time(name, is_utc=north_up))
    orientation = header_orientation(
        found.cards, found.axes, found.flips, telescope, time, north_up
    )
    stated = found.stated_disk(time)
    if stated and not _agree(stated, disk):
        stated = None  # the file was resampled or cropped, and its header was not
    return Frame(
        name, found.image, disk, time, telescope, orientation, stated, doubt, found.is_thumbnail
    )


def _first(*timings: Timing) -> Timing:
    """The first with a time, or else the first with a doubt."""
    return min(timings, key=lambda timing: (timing.time is None, timing == Timing()))


def _agree(stated: Disk, seen: Disk) -> bool:
    """A header gives the photosphere's limb, and the chromosphere's is up to 0.5% beyond that."""
    radius = np.clip(seen.radius, stated.radius, 1.005 * stated.radius)
    gap = math.dist((stated.x, stated.y, radius), (seen.x, seen.y, seen.radius))
    return gap < max(0.006 * seen.radius, 2.5)  # a small disk is not fitted to a pixel
