"""A frame, and reading one into the product's single pixel frame."""

from dataclasses import astuple, dataclass
from datetime import datetime
from pathlib import Path

import numpy as np

from napari_edgeattnet.errors import blaming
from napari_edgeattnet.frames.disk import Disk, find_disk
from napari_edgeattnet.frames.names import FITS_SUFFIXES, frame_name, gong_time
from napari_edgeattnet.frames.pictures import read_picture
lazy from napari_edgeattnet.frames.fits import read_fits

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
        untested = f"Not a GONG frame ({self.telescope or 'unknown telescope'}): untested."
        mirrored = " It may be mirrored, so no chirality is suggested."
        return untested + mirrored * self.may_be_mirrored


def read_frame(path: Path | str) -> Frame:
    """Read a FITS, JPEG, PNG or TIFF file. Raises InputError, naming the file and the cause."""
    path = Path(path)
    name = frame_name(path)
    time = gong_time(name)
    is_gong = time is not None
    telescope, oriented, upright, stated = None, False, False, None
    with blaming(path):
        if path.name.lower().endswith(FITS_SUFFIXES):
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
        time,
        telescope=GONG if is_gong else telescope,
        may_be_mirrored=not (is_gong or oriented),
        north_is_up=is_gong or upright,
        stated_disk=stated,
    )
