"""Finding the picture that a record's labels were drawn on."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from napari_edgeattnet.coco.record import Record
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.frames import Frame, find_frames, frame_name, read_frame
from napari_edgeattnet.frames.copies import Copies, Family
from napari_edgeattnet.frames.finding import NameIndex
from napari_edgeattnet.frames.frame import frame_size


class Images:
    """Frame files by name. A name only says where to look: the content decides."""

    def __init__(self, files: Mapping[str, Sequence[Path]], north_up: bool = False) -> None:
        self._files, self._index, self._north_up = files, NameIndex(files), north_up

    @classmethod
    def of(cls, files: Iterable[Path], north_up: bool = False) -> Images:
        named = defaultdict(list)
        for file in files:
            named[frame_name(file)].append(file)
        return cls(named, north_up)

    @classmethod
    def under(cls, paths: Iterable[Path], north_up: bool = False) -> Images:
        """Those in or below some folders."""
        return cls.of(find_frames(paths), north_up)

    @classmethod
    def of_records(cls, records: Iterable[Record], north_up: bool = False) -> Images:
        """Those that the records know: their own files, or any in the folders they came from."""
        named, folders = defaultdict[str, dict[Path, None]](dict), set()
        for record in records:
            for place in record.found_in:
                folders.add(place) if place.is_dir() else named[record.frame].setdefault(place)
        for folder in folders:
            with suppress(InputError):  # it holds none, which each record will say
                for file in find_frames([folder]):
                    named[frame_name(file)].setdefault(file)
        there = {name: list(filter(Path.exists, files)) for name, files in named.items()}
        return cls(there, north_up)

    def candidates(self, name: str) -> list[Path]:
        """The files that may be a frame's, by their names."""
        return [file for one in self._index.namesakes(name) for file in self._files[one]]

    def __contains__(self, record: Record) -> bool:
        return bool(self.candidates(record.frame))

    def sizes(self, name: str) -> list[tuple[int, int]]:
        """The heights and widths of a frame's files, from their headers; the largest first."""
        found = []
        for file in self.candidates(name):
            with suppress(InputError):
                found.append(frame_size(file))
        return sorted(found, reverse=True)

    def only_size(self, file_name: str) -> tuple[int, int] | None:
        """The size of the picture that a label file names, unless it comes in several."""
        sizes = set(self.sizes(frame_name(file_name)))
        return sizes.pop() if len(sizes) == 1 else None

    def read(self, record: Record) -> Frame:
        """The frame that the record fits. Raises InputError if there is none."""
        return self.find(record)[0]

    def find(self, record: Record) -> tuple[Frame, Path]:
        north_up = (self._north_up or record.north_up) or None
        files = self.candidates(record.frame)
        if not files:
            raise InputError(f"{record.image['file_name']}: is not among the images")
        if files[1:]:
            frame, file = _picture_of(record, files, north_up).at_size(record.shape, north_up)
        else:
            frame, file = read_frame(files[0], north_up=north_up), files[0]
        if not record.shows(frame):
            raise WrongPictureError(f"{file}: is not the picture that {record.author} labelled")
        record.check_size(frame.shape)
        return replace(frame, name=record.frame), file


def common_folder(files: Iterable[Path]) -> Path | None:
    with suppress(ValueError):  # there are none, or they lie on several drives
        return Path(os.path.commonpath({file.parent for file in files}))
    return None


def way_from(folder: Path | None, file: Path) -> str:
    """Trainers open each `file_name` below one folder, so it must be the way from there."""
    return file.relative_to(folder).as_posix() if folder and folder in file.parents else file.name


class WrongPictureError(InputError):
    """A file has the name that some labels give, but shows something else."""


def _picture_of(record: Record, files: list[Path], north_up: bool | None) -> Copies:
    family = Family.read(files, north_up)
    if not family.pictures:
        raise family.failure
    fitting = fitting_pictures(record, family.pictures)
    if fitting[1:]:
        raise WrongPictureError(
            f"{record.image['file_name']}: may be {fitting[0].best} or {fitting[1].best}, "
            "which are different pictures; name only the folder that holds the right one"
        )
    return (fitting or family.pictures)[0]


def fitting_pictures(record: Record, pictures: Iterable[Copies]) -> list[Copies]:
    """Those that the record may be of; of several, the ones whose path is most like its own."""
    stated = PureWindowsPath(record.image["file_name"]).parts

    def likeness(picture: Copies) -> tuple[bool, int]:
        """Whether it comes in the record's size, and how many parts at a path's end are equal."""
        ends = range(1, len(stated) + 1)
        same = (n for file in picture.sizes for n in ends if file.parts[-n:] == stated[-n:])
        return record.shape in picture.sizes.values(), max(same, default=0)

    shown = [one for one in pictures if record.shows(one.at_size(record.shape)[0])]
    best = max(map(likeness, shown), default=None)
    return [one for one in shown if likeness(one) == best]
