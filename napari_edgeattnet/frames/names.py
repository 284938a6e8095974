"""What a frame's file name says."""

import hashlib
import re
import unicodedata
from datetime import datetime
from pathlib import Path, PureWindowsPath

from napari_edgeattnet.frames.upload_names import ROBOFLOW_TAG

FITS_SUFFIXES = tuple(
    base + packing for base in (".fits", ".fts", ".fit") for packing in (".fz", ".gz", "")
)
PICTURE_SUFFIXES = (".jpeg", ".jpg", ".png", ".tif", ".tiff")
SUFFIXES = (*FITS_SUFFIXES, *PICTURE_SUFFIXES)

ARCHIVE = "https://gong2.nso.edu/HA"
SITES = {
    "B": "Big Bear",
    "C": "Cerro Tololo",
    "L": "Learmonth",
    "M": "Mauna Loa",
    "T": "El Teide",
    "U": "Udaipur",
}
SITE_LETTERS = frozendict(bb="B", ct="C", le="L", ml="M", td="T", ud="U")  # by headers' codes

_MAGNETOGRAM_NAME = re.compile(r"[a-z]{2}[bz]qa(\d{6}t\d{4})(\.|$)")
_GONG_NAME = re.compile(r"(?<!\d)(\d{14})([BCLMTU])h", re.IGNORECASE)
_STAMP = re.compile(r"(?<!\d)(\d{8})[_T-]?(\d{6})(?!\d)")
_LABEL_STUDIO_TAG = re.compile(r"^[0-9a-f]{8}(-|__)(?=\d{14}[BCLMTU]h)")
# What people and programs add to the name of a second file of one picture.
_COPY_WORDS = (
    "annotated|backup|checkpoint|copy|gt|labels?|low.?res|mask|overlay|pred|preview|resized|seg|"
    "small|thumb|thumbnail"
)
_COPY_TAGS = re.compile(
    rf"^(copy of|mask|overlay|preview|thumb|thumbnail)[ _-]|"
    rf"([ _.-]+({_COPY_WORDS}|[124]k|\d{{3,4}}(x\d{{3,4}}|px))( ?\(?\d+\)?)?)+$",
    re.IGNORECASE,
)
_NAMESAKE_TAG = re.compile(r"(~[0-9a-f]{6})+$")


def frame_name(path: Path | str) -> str:
    """The file's name without folders or image suffix: the same in any format."""
    # This splits on both kinds of slash, and joins the accents that macOS stores apart.
    name = unicodedata.normalize("NFC", PureWindowsPath(path).name)
    suffix = next((suffix for suffix in SUFFIXES if name.lower().endswith(suffix)), "")
    return _LABEL_STUDIO_TAG.sub("", ROBOFLOW_TAG.sub("", name[: len(name) - len(suffix)]))


def family_of(name: str) -> str:
    """What the names of one picture's files have in common. Other pictures may share it too."""
    if match := _GONG_NAME.search(name):
        return f"{match[1]}{match[2].upper()}h"
    return (_COPY_TAGS.sub("", _NAMESAKE_TAG.sub("", name)) or name).casefold()


def namesake(name: str, content: object) -> str:
    """A name for another picture that came under the same one."""
    return f"{name}~{hashlib.sha256(str(content).encode()).hexdigest()[:6]}"


def gong_time(name: str) -> datetime | None:
    """The UTC time in a GONG name such as 20141022223334Lh; None for any other name."""
    match = _GONG_NAME.search(name)
    return time_in_name(match[1]) if match else None


def time_in_name(name: str) -> datetime | None:
    """Any telescope's time stamp. Its zone is not known, so it only serves to order frames."""
    match = _STAMP.search(name)
    try:
        return datetime.fromisoformat(f"{match[1]}T{match[2]}") if match else None
    except ValueError:
        return None


def archive_url(name: str, jpeg: bool = False, archive: str = ARCHIVE) -> str | None:
    """Where GONG keeps the frame of exactly this name."""
    if not (_GONG_NAME.fullmatch(name) and gong_time(name)):
        return None
    folder, suffix = ("hag", "jpg") if jpeg else ("haf", "fits.fz")
    return f"{archive}/{folder}/{name[:6]}/{name[:8]}/{name}.{suffix}"


def magnetogram_time(name: str) -> datetime | None:
    """The time in the name of a GONG magnetogram, such as bbzqa100608t2004; else None."""
    match = _MAGNETOGRAM_NAME.match(name)
    return time_in_name(f"20{match[1].upper()}00") if match else None


def gong_site(name: str) -> str | None:
    match = _GONG_NAME.search(name)
    return SITES[match[2].upper()] if match else None


def is_frame_file(path: Path) -> bool:
    # Hidden files include the "._" companions that macOS leaves on shared drives.
    return path.name.lower().endswith(SUFFIXES) and not path.name.startswith(".")


def is_fits_file(path: Path) -> bool:
    return is_frame_file(path) and path.name.lower().endswith(FITS_SUFFIXES)
