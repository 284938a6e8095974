"""A frame, and reading one into the product's single pixel frame."""

import math
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np

from napari_edgeattnet.errors import blaming
from napari_edgeattnet.frames.disk import Disk
from napari_edgeattnet.frames.header_axes import header_orientation
from napari_edgeattnet.frames.names import FITS_SUFFIXES, frame_name
from napari_edgeattnet.frames.orientation import UPRIGHT, Orientation
from napari_edgeattnet.frames.pictures import picture_size, picture_time, read_picture
from napari_edgeattnet.frames.screening import h_alpha_disk
from napari_edgeattnet.frames.telescopes import GONG, SYNTHETIC, telescope_of
from napari_edgeattnet.frames.times import Timing, as_utc, header_time, name_time
lazy from napari_edgeattnet.frames.fits import fits_size, read_fits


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


def read_frame(
    source: Path | str, time: datetime | None = None, north_up: bool | None = None
) -> Frame:
    """Read a full-disk H-alpha frame, and find its disk, its orientation and its time.

    Parameters
    ----------
    source : path
        A FITS, JPEG, PNG or TIFF file.
    time : datetime, optional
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
    path = Path(source)
    read = _fits_frame if _is_fits(path) else _picture_frame
    with blaming(path):
        frame = read(path, Timing(time and as_utc(time)), bool(north_up))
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


def _picture_frame(path: Path, given: Timing, north_up: bool) -> Frame:
    name, image = frame_name(path), read_picture(path)
    telescope, timing = telescope_of(name), _first(given, name_time(name))
    if timing.time is None:
        timing = _first(picture_time(path), name_time(name, is_utc=north_up))
    is_upright = north_up or telescope == GONG
    orientation = UPRIGHT if is_upright else Orientation(None, None, "a picture does not say")
    disk = h_alpha_disk(image, name)
    return Frame(name, image, disk, timing.time, telescope, orientation, time_doubt=timing.doubt)


def _fits_frame(path: Path, given: Timing, north_up: bool) -> Frame:
    name, found = frame_name(path), read_fits(path)
    telescope, disk = telescope_of(name, found.cards), h_alpha_disk(found.image, name)
    time, doubt = _first(given, header_time(found.cards), name_time(name, is_utc=north_up))
    orientation = header_orientation(
        found.cards, found.axes, found.flips, telescope, time, north_up
    )
    stated = found.stated_disk
    if stated and not _agree(stated, disk):
        stated = None  # the file was resampled or cropped, and its header was not
    return Frame(
        name, found.image, disk, time, telescope, orientation, stated, doubt, found.is_thumbnail
    )


def _first(*timings: Timing) -> Timing:
    """The first with a time, or else the first with a doubt."""
    return min(timings, key=lambda timing: (timing.time is None, timing == Timing()))


def _agree(one: Disk, other: Disk) -> bool:
    gap = math.dist((one.x, one.y, one.radius), (other.x, other.y, other.radius))
    return gap < 0.006 * other.radius
