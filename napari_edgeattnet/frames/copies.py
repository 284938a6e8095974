"""Telling which of some files show one picture, and which file of each is the best."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.frames.finding import are_equal
from napari_edgeattnet.frames.fingerprint import Fingerprint
from napari_edgeattnet.frames.frame import Frame, frame_size, read_frame, read_image
from napari_edgeattnet.frames.names import FITS_SUFFIXES, time_in_name

_FEWEST_GREYS = 12  # a picture with fewer is a mask


@dataclass(eq=False)
class Copies:
    """The files of one picture, the best first, each with its height and width."""

    frame: Frame  # from the best file
    sizes: dict[Path, tuple[int, int]]

    @property
    def best(self) -> Path:
        return next(iter(self.sizes))

    @cached_property
    def fingerprint(self) -> Fingerprint:
        return Fingerprint.of(self.frame)

    def at_size(self, shape: tuple[int, int], north_up: bool | None = None) -> tuple[Frame, Path]:
        """The best file of that size, for labels that were drawn on it; else the best of all."""
        file = next((file for file, size in self.sizes.items() if size == shape), self.best)
        return self.frame if file == self.best else read_frame(file, north_up=north_up), file


@dataclass
class Family:
    """Some files, sorted by what they show."""

    pictures: list[Copies] = field(default_factory=list)
    unusable: dict[Path, InputError] = field(default_factory=dict)

    @classmethod
    def read(cls, files: Iterable[Path], north_up: bool | None = None) -> Family:
        family, files = cls(), list(files)
        for file in sorted(files, key=_merit, reverse=True) if files[1:] else files:
            try:
                family._add(file, north_up, is_alone=not files[1:])
            except InputError as error:
                family.unusable[file] = error
        return family

    def _add(self, file: Path, north_up: bool | None, is_alone: bool) -> None:
        for picture in self.pictures:
            if are_equal(file, picture.best):
                picture.sizes[file] = picture.frame.shape
                return
        if not is_alone:
            image = read_image(file)
            if _is_mask(image):
                raise InputError(f"{file}: is a mask, not a picture of the Sun")
            is_dated = time_in_name(file.name) is not None
            for picture in self.pictures:
                if picture.fingerprint.matches(image, is_dated=is_dated):
                    picture.sizes[file] = image.shape[0], image.shape[1]
                    return
        frame = read_frame(file, north_up=north_up)
        self.pictures.append(Copies(frame, {file: frame.shape}))

    @property
    def failure(self) -> InputError:
        """Why there is no picture."""
        return next(iter(self.unusable.values()))

    def passed_over(self, picture: Copies, taken: Path) -> str:
        """A sentence on the files that `taken` stands in for, or nothing."""
        others = [*(file for file in picture.sizes if file != taken), *self.unusable]
        names = ", ".join(map(_short, others[:3])) + " and more" * (len(others) > 3)
        return f"Took {_short(taken)}, and passed over {names}." if others else ""


def _is_mask(image: np.ndarray) -> bool:
    """It has few greys; or, as JPEG adds greys at the edges, hardly more than one in its middle."""
    height, width = image.shape
    middle = np.bincount(
        image[height // 3 : -height // 3 : 4, width // 3 : -width // 3 : 4].ravel()
    )
    is_blank = middle.any() and middle[1:].max(initial=0) > 0.8 * middle.sum()
    return bool(is_blank) or len(np.unique(image[::4, ::4])) < _FEWEST_GREYS


def _short(file: Path) -> str:
    return f"{file.parent.name}/{file.name}"


def _merit(file: Path) -> tuple[int, bool, bool, int]:
    """More pixels, then the detector's own counts, then nothing drawn on it, then less loss."""
    try:
        height, width = frame_size(file)
        is_fits = file.name.lower().endswith(FITS_SUFFIXES)
        return height * width, is_fits, is_fits or _is_grey(file), file.stat().st_size
    except InputError, OSError:
        return 0, False, False, 0


def _is_grey(file: Path) -> bool:
    with suppress(ValueError), Image.open(file) as picture:
        if picture.mode in ("P", "RGB", "RGBA"):
            colours = np.asarray(picture.convert("RGB"))[::2, ::2]
            return bool(np.ptp(colours, axis=2).max() < 16)
    return True
