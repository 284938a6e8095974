"""JPEG, PNG and TIFF files as 8-bit grey."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps, ImageSequence, UnidentifiedImageError

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.frames.rendering import render_exposure
from napari_edgeattnet.frames.times import Timing, exif_time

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


def array_picture(array: np.ndarray) -> np.ndarray:
    """Rows from the top, in grey or in colour, as a picture of them would be read."""
    array = np.ma.filled(np.asanyarray(array), 0)
    is_coloured = array.ndim == 3 and array.shape[2] in (3, 4)
    if array.dtype.kind not in "uif" or not (array.ndim == 2 or is_coloured) or not array.size:
        raise InputError(f"is {array.dtype} of shape {array.shape}; a frame is rows of numbers")
    check_size(array.shape)
    if array.dtype == np.uint8:
        return np.array(Image.fromarray(np.asarray(array)).convert("L"))
    grey = np.nan_to_num(np.array(array, np.float32), posinf=0, neginf=0)
    grey = grey[..., :3].mean(axis=2) if is_coloured else grey
    if grey.max() <= 1:  # as image libraries give a picture
        grey = np.rint(255 * grey.clip(0))
    return render_exposure(grey, is_gong=False)


def picture_size(path: Path) -> tuple[int, int]:
    """The height and width of the picture as a viewer shows it. Only an oblong PNG is decoded."""
    with _opened(path) as picture:
        width, height = picture.size
        # Pillow gives a TIFF's size as it is shown already.
        may_turn = width != height and picture.format != "TIFF"
        is_on_its_side = may_turn and picture.getexif().get(ExifTags.Base.Orientation, 1) in range(
            5, 9
        )
        return (width, height) if is_on_its_side else (height, width)


def picture_time(path: Path) -> Timing:
    """When a camera took the picture."""
    with _opened(path) as picture:
        # A PNG's own method would decode all its pixels again.
        tags = Image.Image.getexif(picture).get_ifd(ExifTags.IFD.Exif)
    offset = tags.get(ExifTags.Base.OffsetTimeOriginal) or tags.get(ExifTags.Base.OffsetTime, "")
    return exif_time(str(tags.get(ExifTags.Base.DateTimeOriginal, "")), str(offset))


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path, formats=["JPEG", "PNG", "TIFF"]) as picture:
            if picture.format == "TIFF":
                _turn_to_largest_page(picture)
            check_size(picture.size[::-1])
            yield picture
    except UnidentifiedImageError:
        raise InputError("is not a FITS, JPEG, PNG or TIFF image") from None
    except (Image.DecompressionBombError, SyntaxError, TypeError) as error:
        raise InputError(str(error)) from error


def _turn_to_largest_page(picture: Image.Image) -> None:
    """Smaller pages are thumbnails."""
    areas = [page.width * page.height for page in ImageSequence.Iterator(picture)]
    if sum(area > 0.7 * max(areas) for area in areas) > 1:
        raise InputError("is a stack of images; save each frame as its own file")
    picture.seek(int(np.argmax(areas)))


def _to_8_bits(pixels: np.ndarray) -> np.ndarray:
    # A few hot pixels must not darken the whole disk.
    white = min(pixels.max(), 2 * np.percentile(pixels[::4, ::4], 99))
    return np.rint(np.clip(pixels * (255 / max(white, 1e-30)), 0, 255)).astype(np.uint8)
