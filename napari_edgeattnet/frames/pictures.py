"""JPEG, PNG and TIFF files as 8-bit grey."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from napari_edgeattnet.errors import InputError

LARGEST_SIDE = 8192


def check_size(shape: tuple[int, ...]) -> None:
    if max(shape) > LARGEST_SIDE:
        size = " × ".join(map(str, shape[::-1]))
        raise InputError(f"{size} px is over the limit of {LARGEST_SIDE} px a side")


def read_picture(path: Path) -> np.ndarray:
    """The picture as a viewer shows it."""
    with _opened(path) as picture:
        ImageOps.exif_transpose(picture, in_place=True)
        if picture.mode.startswith(("I", "F")):
            return _to_8_bits(np.nan_to_num(np.asarray(picture, np.float32), posinf=0))
        return np.array(picture.convert("L"))


def picture_size(path: Path) -> tuple[int, int]:
    """The height and width of the picture as a viewer shows it, without decoding it."""
    with _opened(path) as picture:
        width, height = picture.size
        # Pillow gives a TIFF's size as shown already, and would decode a PNG to look for late EXIF.
        turn = Image.Image.getexif(picture).get(ExifTags.Base.Orientation)
        is_on_its_side = picture.format != "TIFF" and turn in (5, 6, 7, 8)
        return (width, height) if is_on_its_side else (height, width)


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path, formats=["JPEG", "PNG", "TIFF"]) as picture:
            check_size(picture.size[::-1])
            if picture.format == "TIFF" and getattr(picture, "n_frames", 1) > 1:
                raise InputError("is a stack of images; save each frame as its own file")
            yield picture
    except UnidentifiedImageError:
        raise InputError("is not a FITS, JPEG, PNG or TIFF image") from None
    except (Image.DecompressionBombError, SyntaxError) as error:
        raise InputError(str(error)) from error


def _to_8_bits(pixels: np.ndarray) -> np.ndarray:
    # A few hot pixels must not darken the whole disk.
    white = min(pixels.max(), 2 * np.percentile(pixels[::4, ::4], 99))
    return np.rint(np.clip(pixels * (255 / max(white, 1e-30)), 0, 255)).astype(np.uint8)
