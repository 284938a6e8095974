"""A map of the Sun's magnetic field, and putting it on a frame."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from astropy.io import fits
from astropy.wcs import WCS
lazy from reproject import reproject_interp
lazy from sunpy.coordinates import propagate_with_solar_surface
lazy from sunpy.map import GenericMap

from napari_edgeattnet.errors import InputError, blaming
from napari_edgeattnet.frames import Disk, Frame
from napari_edgeattnet.frames.cards import Cards
from napari_edgeattnet.frames.ephemeris import offline
from napari_edgeattnet.frames.fits import opened
from napari_edgeattnet.frames.names import PICTURE_SUFFIXES
from napari_edgeattnet.frames.pictures import check_size
from napari_edgeattnet.solar import magnetic_headers as headers
from napari_edgeattnet.solar.viewpoint import ROTATION, Viewpoint, directions, places_at, rotated

OLDEST_DISK = timedelta(days=7)  # by then half of what it showed has set
_OBSERVER = ("DATE-OBS", "HGLN_OBS", "HGLT_OBS", "DSUN_OBS", "RSUN_REF")
_NOT_MAGNETIC = "is not a magnetogram"


@dataclass(frozen=True, eq=False)
class Heading:
    """What a magnetogram's header tells, which is enough to choose one for a frame."""

    name: str
    time: datetime
    is_synoptic: bool  # a Carrington map of the whole Sun; otherwise a view at one moment

    def staleness(self, time: datetime) -> float:
        """0 for a frame of its own time, and 1 for the farthest that it serves."""
        return abs(time - self.time) / (ROTATION if self.is_synoptic else OLDEST_DISK)

    def age(self, time: datetime) -> str:
        """In words, as "1.4 days before"."""
        hours = abs(time - self.time) / timedelta(hours=1)
        span = f"{hours / 24:.1f} days" if hours >= 48 else f"{hours:.1f} hours"
        span = f"{60 * hours:.0f} min" if hours < 1 else span
        return f"{span} {'before' if self.time <= time else 'after'}"

    def check_serves(self, frame: str, time: datetime) -> None:
        if self.staleness(time) > 1:
            reach = "a rotation" if self.is_synoptic else f"{OLDEST_DISK.days} days"
            raise InputError(
                f"{self.name}: is from {self.age(time)} {frame}, and serves only within {reach}"
            )


@dataclass(frozen=True, eq=False)
class Magnetogram(Heading):
    """A map of the magnetic field. `read_magnetogram` makes one.

    Attributes
    ----------
    name : str
    time : datetime
        In UTC, without a zone.
    is_synoptic : bool
        A Carrington map of the whole Sun, and not a view at one moment.
    gauss : numpy.ndarray
        As the file has it, with its lowest row first.
    """

    gauss: np.ndarray
    header: fits.Header  # a standard WCS

    def onto(self, frame: Frame, step: int | None = None) -> np.ndarray:
        """The field in a frame's pixels.

        A Carrington map is laid on as it is. Any other is turned by differential rotation.

        Parameters
        ----------
        frame : Frame
        step : int, optional
            Reproject at every so many pixels, and interpolate between them. By default as
            finely as the map repays.

        Returns
        -------
        (height, width) array of float32
            Gauss, as the map has them: along its line of sight for a full disk. NaN off the
            disk, and where the map does not reach.

        Raises
        ------
        InputError
            If the frame has no place on the Sun, or is too far from the map in time: over a
            rotation from a Carrington map, or over a week from any other.

        Examples
        --------
        >>> gauss = read_magnetogram("bbzqa100608t2004.fits.gz").onto(frame)
        """
        view, (height, width) = Viewpoint.required(frame), frame.shape
        self.check_serves(frame.name, view.time)
        pixel = math.degrees(1 / view.disk.radius)
        step = step or int(np.clip(self._resolution / pixel / 2, max(1, 2 * view.disk.scale), 4))
        rows, columns = -(-height // step), -(-width // step)
        target = view.header(rows * step, step)
        coarse = self._reprojected(target, (rows, columns), step * pixel)[::-1]
        if not self.is_synoptic:  # or what was on the far side would show through
            y, x = np.nonzero(~np.isnan(coarse))
            places = view.places((np.column_stack([x, y]) + 0.5) * step)
            is_hidden = self.mu(self.places_of(places, view)) <= 0
            coarse[y[is_hidden], x[is_hidden]] = np.nan
        total, weight = (
            cv2.resize(plane.astype(np.float32), None, fx=step, fy=step)[:height, :width]
            for plane in (np.nan_to_num(coarse), ~np.isnan(coarse))
        )
        is_known = (weight > 0.1) & (view.disk.distances(frame.shape) < view.disk.radius)
        return np.divide(total, weight, out=np.full_like(total, np.nan), where=is_known)

    def radial_field(self, least_mu: float) -> np.ndarray:
        """Gauss in each degree of latitude from the south, and of Carrington longitude from 0.

        A view along the line of sight is divided by mu, as if the field were vertical.
        """
        # Of a view, only the side that it shows is worked out.
        middle = 180 if self.is_synoptic else round(places_at(self._telescope)[0])
        width = 360 if self.is_synoptic else 180
        grid = headers.carrington_header(middle % 360, ((width + 1) / 2, 90.5), (1, 1), "CAR")
        grid.update({key: self._own_view[key] for key in _OBSERVER})
        gauss = self._reprojected(grid, (180, width), 1)
        if self.is_synoptic:
            return gauss
        latitude, longitude = np.mgrid[-89.5:90, middle - 89.5 : middle + 90]
        mu = self.mu(np.column_stack([longitude.ravel(), latitude.ravel()])).reshape(gauss.shape)
        is_disk = self.header["CTYPE1"].startswith("HPLN")
        gauss /= np.where(mu > least_mu, mu if is_disk else 1, np.nan)
        return np.roll(np.hstack([gauss, np.full_like(gauss, np.nan)]), middle - 90, axis=1)

    def places_of(self, places: np.ndarray, view: Viewpoint) -> np.ndarray:
        """The Carrington longitude and latitude on this map of a frame's places."""
        if self.is_synoptic:
            return places + np.array([view.carrington_offset, 0])
        return rotated(places, self.time - view.time) + np.array([self._earth.carrington_offset, 0])

    def places_in(self, view: Viewpoint, places: np.ndarray) -> np.ndarray:
        """The way back from `places_of`."""
        if self.is_synoptic:
            return places - np.array([view.carrington_offset, 0])
        return rotated(places - np.array([self._earth.carrington_offset, 0]), view.time - self.time)

    def mu(self, places: np.ndarray) -> np.ndarray:
        """How squarely its telescope saw some Carrington places; negative on the far side."""
        return np.asarray(directions(places) @ self._telescope)

    @cached_property
    def _telescope(self) -> np.ndarray:
        header = self.header
        if "HGLN_OBS" in header:
            longitude = header["HGLN_OBS"] + self._earth.carrington_offset
            return directions(np.array([longitude, header["HGLT_OBS"]]))
        return directions(self._earth.centre + np.array([self._earth.carrington_offset, 0]))

    @cached_property
    def _earth(self) -> Viewpoint:
        return Viewpoint(Disk(0, 0, 1), self.time)

    @cached_property
    def _own_view(self) -> fits.Header:
        return self._earth.header(1)

    @cached_property
    def _resolution(self) -> float:
        """A pixel's side in degrees on the Sun, where it is least."""
        side = math.sqrt(abs(np.linalg.det(_wcs(self.header).pixel_scale_matrix)))
        if not self.header["CTYPE1"].startswith("HPLN"):
            return side
        return side * self.header["DSUN_OBS"] / self.header["RSUN_REF"]

    def _reprojected(self, target: fits.Header, shape: tuple[int, int], cell: float) -> np.ndarray:
        """Averaged first, so that small flux between cells of `cell` degrees is not missed."""
        header, gauss = self.header.copy(), self.gauss
        keys = _OBSERVER if self.is_synoptic else ["RSUN_REF"]
        header.update({key: target[key] for key in keys})
        source, factor = _wcs(header), max(1, int(cell / self._resolution))
        if factor > 1:
            source, gauss = source[::factor, ::factor], _block_means(gauss, factor)
        with offline(), propagate_with_solar_surface():
            found = reproject_interp(
                (gauss, source), _wcs(target), shape, roundtrip_coords=False, return_footprint=False
            )
        return np.asarray(found, np.float32)


def _wcs(header: fits.Header) -> WCS:
    with offline():
        return WCS(header)


def _block_means(values: np.ndarray, side: int) -> np.ndarray:
    padded = np.pad(values, [(0, -length % side) for length in values.shape], "edge")
    total, count = (
        cv2.resize(plane, None, fx=1 / side, fy=1 / side, interpolation=cv2.INTER_AREA)
        for plane in (np.nan_to_num(padded), np.isfinite(padded).astype(np.float32))
    )
    return np.divide(total, count, out=np.full_like(total, np.nan), where=count > 0)


def read_magnetogram(source: Path | str | GenericMap) -> Magnetogram:
    """Read a map of the Sun's magnetic field.

    Parameters
    ----------
    source : path or sunpy Map
        A GONG full disk, a GONG, HMI or MDI synoptic map, an ADAPT map, whose realisations are
        averaged, or any other magnetogram that sunpy can place.

    Returns
    -------
    Magnetogram

    Raises
    ------
    InputError
        Naming the file and the cause, if it is no magnetogram or has no time or place.

    Examples
    --------
    >>> read_magnetogram("mrzqs181106t0004c2210_166.fits").time
    datetime.datetime(2018, 11, 6, 0, 4)
    """
    if not isinstance(source, str | os.PathLike):
        with blaming("the Map"), offline():
            if not hasattr(source, "fits_header"):
                raise InputError("a magnetogram is read from a path or a sunpy Map")
            name = str(source.meta.get("filename") or " ".join(source.name.split()))
            return _magnetogram(name, source.fits_header, source.data)
    with _image_in(path := Path(source)) as hdu:
        header, values = hdu.header, hdu.data
    with blaming(path):
        return _magnetogram(path.name, header, values)


def read_heading(path: Path) -> Heading | None:
    """None for a file that shows something else."""
    with _image_in(path) as hdu:
        cards = Cards(hdu.header)
        stated = headers.is_magnetic(cards)
        if not (_is_signed(hdu.data) if stated is None else stated):
            return None
        return Heading(
            path.name, headers.map_time(cards), headers.is_synoptic(cards, hdu.shape[-1])
        )


@contextmanager
def _image_in(path: Path) -> Iterator[fits.ImageHDU]:
    with blaming(path):
        if path.suffix.lower() in PICTURE_SUFFIXES:
            raise InputError("is a picture, which has no gauss and no coordinates; use the FITS")
        with opened(path) as hdus:
            hdu = next((one for one in hdus if one.is_image and len(one.shape) >= 2), None)
            if hdu is None:
                raise InputError("holds no image, or is cut short")
            check_size(hdu.shape)
            yield hdu


def _is_signed(values: np.ndarray) -> bool:
    """Whether both polarities are there, and not only noise about a dark sky."""
    lowest, highest = np.percentile(np.nan_to_num(values[..., ::2, ::2]), [0.1, 99.9])
    return bool(0.1 * highest < -lowest < 10 * highest)


def _magnetogram(name: str, header: fits.Header, values: np.ndarray) -> Magnetogram:
    cards = Cards(header)
    gauss = np.ma.filled(np.ma.array(values, np.float32, copy=True), np.nan)
    stated = headers.is_magnetic(cards)
    if not (_is_signed(gauss) if stated is None else stated):
        kind = cards.text("IMTYPE", "CONTENT", "BUNIT")
        raise InputError(f"{_NOT_MAGNETIC} ({kind})" if kind else _NOT_MAGNETIC)
    gauss[np.isinf(gauss) | (gauss == cards.number("MISSING"))] = np.nan
    gauss *= headers.to_gauss(cards)
    time, is_synoptic = headers.map_time(cards), headers.is_synoptic(cards, gauss.shape[-1])
    planes = gauss.reshape(-1, *gauss.shape[-2:])
    if len(planes) > 1 and not headers.is_adapt(cards):
        raise InputError("is a cube; save the radial or line-of-sight field as its own file")
    gauss = planes.mean(axis=0)
    if is_synoptic:
        return Magnetogram(name, time, True, gauss, headers.synoptic_header(cards, gauss.shape))
    header = headers.snapshot_header(header, gauss, time)
    if header["CTYPE1"].startswith("HPLN"):  # the sky holds whatever the pipeline left there
        gauss[_beyond_the_limb(header, gauss.shape)] = np.nan
    return Magnetogram(name, time, False, gauss, header)


def _beyond_the_limb(header: fits.Header, shape: tuple[int, ...]) -> np.ndarray:
    wcs = _wcs(header)
    x, y = np.array(wcs.world_to_pixel_values(0, 0)) + 0.5
    radius = math.degrees(math.asin(header["RSUN_REF"] / header["DSUN_OBS"]))
    pixels = radius / math.sqrt(abs(np.linalg.det(wcs.pixel_scale_matrix)))
    return Disk(x, y, pixels).distances(shape) > pixels
