"""What a frame's file name says, and finding frames by path."""

import glob
import re
import unicodedata
from collections.abc import Collection, Iterable
from datetime import datetime
from pathlib import Path, PureWindowsPath

from napari_edgeattnet.errors import InputError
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

_GONG_NAME = re.compile(r"(?<!\d)(\d{14})([BCLMTU])h", re.IGNORECASE)
_STAMP = re.compile(r"(?<!\d)(\d{8})[_T-]?(\d{6})(?!\d)")
_LABEL_STUDIO_TAG = re.compile(r"^[0-9a-f]{8}(-|__)(?=\d{14}[BCLMTU]h)")


def frame_name(path: Path | str) -> str:
    """The file's name without folders or image suffix: one scene has one name in any format."""
    # This splits on both kinds of slash, and joins the accents that macOS stores apart.
    name = unicodedata.normalize("NFC", PureWindowsPath(path).name)
    suffix = next((suffix for suffix in SUFFIXES if name.lower().endswith(suffix)), "")
    return _LABEL_STUDIO_TAG.sub("", ROBOFLOW_TAG.sub("", name[: len(name) - len(suffix)]))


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


def gong_site(name: str) -> str | None:
    match = _GONG_NAME.search(name)
    return SITES[match[2].upper()] if match else None


def is_frame_file(path: Path) -> bool:
    # Hidden files include the "._" companions that macOS leaves on shared drives.
    return path.name.lower().endswith(SUFFIXES) and not path.name.startswith(".")


def find_frames(paths: Iterable[Path | str]) -> list[Path]:
    """The frame files that some files, folders (with subfolders) or globs name, by frame name."""
    found: set[Path] = set()
    for path in map(Path, paths):
        if path.is_file():
            found.add(path.absolute())
            continue
        matches = [path] if path.is_dir() else map(Path, glob.glob(str(path), recursive=True))
        files = (file for match in matches for file in (match, *match.rglob("*")))
        frames = {file.absolute() for file in files if is_frame_file(file) and file.is_file()}
        if not frames:
            cause = "holds no FITS, JPEG, PNG or TIFF file" if path.is_dir() else "no such file"
            raise InputError(f"{path}: {cause}")
        found |= frames
    return sorted(found, key=lambda file: (frame_name(file), file))


def files_of(names: Collection[str], folders: Iterable[Path]) -> dict[str, Path]:
    """The files of those named frames that lie in or below some folders."""
    return frames_by_name(file for file in find_frames(folders) if frame_name(file) in names)


def frames_by_name(files: Iterable[Path]) -> dict[str, Path]:
    """One file for each frame. Copies of a GONG frame count once; other namesakes are refused."""
    named: dict[str, Path] = {}
    for file in files:
        name = frame_name(file)
        first = named.setdefault(name, file)
        if first != file and all(ROBOFLOW_TAG.search(one.name) for one in (first, file)):
            raise InputError(f"{file}: is one of several copies; export without augmentation")
        if first.parent != file.parent and gong_time(name) is None:
            raise InputError(f"{file}: has the same name as {first}; rename one of them")
    return named
