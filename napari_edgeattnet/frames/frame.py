"""A frame, and reading one into the product's single pixel frame."""

from dataclasses import astuple, dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from napari_edgeattnet.errors import blaming
from napari_edgeattnet.frames.disk import Disk, find_disk
from napari_edgeattnet.frames.names import FITS_SUFFIXES, frame_name, gong_time, time_in_name
from napari_edgeattnet.frames.pictures import picture_size, read_picture
lazy from napari_edgeattnet.frames.fits import fits_size, read_fits

GONG = "GONG"


@dataclass(frozen=True, eq=False)
class Frame:
    """An 8-bit full-disk image: x right, y down, (0, 0) at the first pixel's outer corner."""

    name: str
    image: np.ndarray
    disk: Disk
    time: datetime | None = None  # UTC
    telescope: str | None = GONG
    may_be_mirrored: bool = False
    is_mirrored: bool = False  # east is to the right of north, so every bearing is swapped
    north_is_up: bool = True
    stated_disk: Disk | None = None  # the header's, where it agrees with the image

    @property
    def shape(self) -> tuple[int, int]:
        return self.image.shape[0], self.image.shape[1]

    @property
    def caution(self) -> str | None:
        """What a person should know before trusting results on this frame."""
        if self.telescope == GONG:
            return None
        untested = f"From an untested telescope ({self.telescope or 'unknown'}), not GONG."
        mirrored = " It may be mirrored, so no chirality is suggested."
        return untested + mirrored * self.may_be_mirrored


def read_frame(
    source: Path | str, time: datetime | None = None, north_up: bool | None = None
) -> Frame:
    """Read a FITS, JPEG, PNG or TIFF file. Raises InputError, naming the file and the cause."""
    path = Path(source)
    name = frame_name(path)
    given = time.astimezone(UTC).replace(tzinfo=None) if time and time.tzinfo else time
    time = gong_time(name)
    is_gong = time is not None
    telescope, oriented, upright, stated = None, False, False, None
    with blaming(path):
        if _is_fits(path):
            image, header_time, telescope, oriented, upright, stated = read_fits(path)
            time = header_time or time
            is_gong = GONG in telescope.upper() if telescope else is_gong
        else:
            image = read_picture(path)
        image.flags.writeable = False
        disk = find_disk(image)
    if stated and not np.allclose(astuple(stated), astuple(disk), atol=0.015 * disk.radius):
        stated = None  # the file was resampled or cropped, and its header was not
    return Frame(
        name,
        image,
        disk,
        given or time or (time_in_name(name) if north_up else None),
        telescope=GONG if is_gong else telescope,
        may_be_mirrored=not (is_gong or oriented or north_up),
        north_is_up=is_gong or upright or bool(north_up and not oriented),
        stated_disk=stated,
    )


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
