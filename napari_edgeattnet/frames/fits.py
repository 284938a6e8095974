"""FITS files. Their first row is south, so this is the one place where rows are flipped."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np
from astropy.io import fits
from astropy.utils.exceptions import AstropyWarning
lazy from sunpy.time import parse_time

from napari_edgeattnet.errors import InputError, blaming, cause_of
from napari_edgeattnet.frames.disk import Disk
from napari_edgeattnet.frames.pictures import check_size
from napari_edgeattnet.frames.rendering import DISK_CENTRE_COUNTS, render_counts


class Observation(NamedTuple):
    image: np.ndarray
    time: datetime | None
    telescope: str | None
    oriented: bool  # the header shows that the image is not mirrored
    upright: bool  # and that north is up
    disk: Disk | None  # as GONG's header gives it


def read_fits(path: Path) -> Observation:
    counts, header = _first_image(path)
    # astropy parses a card only when it is asked for, so only those that matter can fail.
    with blaming("its header is damaged", fits.VerifyError, TypeError):
        oriented = str(header.get("CTYPE1", "")).upper().startswith(("HPLN", "SOLAR"))
        counts = _unmirrored(counts[::-1], header) if oriented else counts[::-1]
        telescope = header.get("TELESCOP") or header.get("OBSERVAT") or header.get("INSTRUME")
        upright = oriented and _is_upright(header)
        time, disk = _time(header), _stated_disk(header, len(counts))
    telescope = str(telescope) if telescope else None
    return Observation(_rendered(counts), time, telescope, oriented, upright, disk)


def fits_size(path: Path) -> tuple[int, int]:
    with _image_unit(path) as unit:
        return unit.shape[-2], unit.shape[-1]


def _first_image(path: Path) -> tuple[np.ndarray, fits.Header]:
    with _image_unit(path) as unit:
        counts = unit.data.reshape(unit.shape[-2:]).astype(np.float32)
        return np.nan_to_num(counts, posinf=0, neginf=0), unit.header


@contextmanager
def _image_unit(path: Path) -> Iterator[fits.ImageHDU]:
    with path.open("rb") as stream, warnings.catch_warnings():
        warnings.simplefilter("ignore", AstropyWarning)  # old headers bend the standard
        try:
            with fits.open(stream, memmap=False) as units:
                for unit in units:
                    if unit.is_image and len(unit.shape) >= 2:
                        check_size(unit.shape)
                        if np.prod(unit.shape[:-2]) > 1:
                            raise InputError("is a cube; save each frame as its own file")
                        yield unit
                        return
        except InputError:
            raise
        except Exception as error:  # each decompressor has its own exception for damaged data
            raise InputError(f"is damaged, cut short or not FITS ({cause_of(error)})") from error
    raise InputError("holds no image, or is cut short")


def _axes(header: fits.Header) -> np.ndarray:
    """The matrix from pixel steps to steps on the sky."""
    prefix, diagonal = ("CD", 0.0) if "CD1_1" in header else ("PC", 1.0)
    matrix = np.array(
        [[header.get(f"{prefix}{i}_{j}", diagonal * (i == j)) for j in (1, 2)] for i in (1, 2)],
        float,
    )
    if prefix == "PC":
        matrix *= np.array([[header.get("CDELT1", 1)], [header.get("CDELT2", 1)]], float)
    if not np.isfinite(matrix).all():
        raise InputError("a CD, PC or CDELT card has no value")
    return matrix


def _is_upright(header: fits.Header) -> bool:
    (across, skew), (slant, up) = _axes(header)
    is_square = abs(skew) + abs(slant) < 0.002 * abs(up) and max(across, up) > 0
    turns = (header.get(card) or 0 for card in ("CROTA1", "CROTA2", "CROTA", "ANGLE"))
    return bool(is_square) and all(
        isinstance(turn, int | float) and abs(turn) < 0.05 for turn in turns
    )


def _stated_disk(header: fits.Header, height: int) -> Disk | None:
    x, y, radius = cards = [header.get(card) for card in ("CRPIX1", "CRPIX2", "FNDLMBMA")]
    if all(isinstance(card, int | float) for card in cards):
        return Disk(x - 0.5, height - (y - 0.5), radius)
    return None


def _unmirrored(counts: np.ndarray, header: fits.Header) -> np.ndarray:
    """Undo a mirror that the header's coordinate cards declare."""
    matrix = _axes(header)
    if np.linalg.det(matrix) >= 0:
        return counts
    return counts[:, ::-1] if matrix[0, 0] < 0 else counts[::-1]


def _rendered(counts: np.ndarray) -> np.ndarray:
    sample = counts[::8, ::8]
    level = float(np.percentile(sample, 90))
    if level <= 0:
        raise InputError("is blank")
    if sample.min() >= 0 and counts.max() <= 255 and np.array_equal(sample, np.rint(sample)):
        return counts.astype(np.uint8)  # a picture that is already rendered
    has_gong_level = 0.8 < level / DISK_CENTRE_COUNTS < 1.25
    return render_counts(counts if has_gong_level else counts * (DISK_CENTRE_COUNTS / level))


def _time(header: fits.Header) -> datetime | None:

    stamp = str(header.get("DATE-OBS", ""))
    if len(stamp) <= len("YYYY-MM-DD"):
        stamp = f"{stamp}T{header.get('TIME-OBS')}"
    try:
        time: datetime = parse_time(stamp).datetime
    except ValueError:
        return None
    return time
