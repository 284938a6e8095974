"""The one frame in a FITS cube: the centre of the line, or the grey of three colours."""

import math
import re

import numpy as np

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.frames.cards import Cards
from napari_edgeattnet.frames.limb import SMALLEST_RADIUS

H_ALPHA = 6562.8  # Å
_SERIES = "is a cube of several frames; save each as its own file"
_SPECTRAL = re.compile(r"WAV|LAMBDA|SPEC|FREQ|VELO|VRAD|VOPT|ANGSTR|^NM$|^A$")
_OTHER = re.compile(r"TIME|UTC|TAI|DATE|FRAME|STOKES|^S$|^SEC|^MIN")


def image_axes(shape: tuple[int, ...], cards: Cards) -> tuple[int, int]:
    """The FITS numbers of the axes that are the image's x and y."""
    lengths = {number: length for number, length in enumerate(shape[::-1], 1) if length > 1}
    if math.prod(shape[:-2]) == 1:
        return 1, 2
    if len(lengths) == 3:
        third = min(lengths, key=lambda n: (not _is(_SPECTRAL, n, cards), lengths[n], -n))
        if _is(_OTHER, third, cards):
            raise InputError(_SERIES)
        del lengths[third]
    if len(lengths) != 2:
        raise InputError(_SERIES)
    if min(lengths.values()) < 2 * SMALLEST_RADIUS:
        raise InputError("is a cube of images too small for a full disk")
    x, y = lengths
    return x, y


def one_plane(data: np.ndarray, axes: tuple[int, int], cards: Cards) -> np.ndarray:
    """The frame in a FITS array, with its rows as they are stored."""
    x, y = (data.ndim - number for number in axes)
    planes = np.moveaxis(data, (y, x), (-2, -1)).reshape(-1, data.shape[y], data.shape[x])
    if len(planes) == 1:
        return np.asarray(planes[0])
    (third,) = (n for n, length in enumerate(data.shape[::-1], 1) if length > 1 and n not in axes)
    height, width = planes.shape[1:]
    middles = planes[:, height // 3 : -height // 3 : 2, width // 3 : -width // 3 : 2]
    middles = np.nan_to_num(middles.astype(np.float32), posinf=0, neginf=0)
    levels = middles.mean(axis=(1, 2))
    is_spectral = _is(_SPECTRAL, third, cards)
    stated = _stated_centre(len(planes), third, cards) if is_spectral else None
    if "RGB" not in cards.text(f"CTYPE{third}").upper():
        # The line itself is a better witness than a wavelength scale, which may be a step off.
        for centre in (_darkest(levels, is_spectral), stated):
            if centre is not None:
                return np.asarray(planes[centre])
    if is_spectral:
        raise InputError("is a cube in which the centre of the H-alpha line cannot be told")
    if len(planes) != 3 or not _are_colours(middles, levels):
        raise InputError(_SERIES)
    return np.asarray(planes.mean(axis=0, dtype=np.float32))


def _is(kind: re.Pattern[str], axis: int, cards: Cards) -> bool:
    return any(kind.search(cards.text(f"{key}{axis}").upper()) for key in ("CTYPE", "CUNIT"))


def _stated_centre(count: int, axis: int, cards: Cards) -> int | None:
    """The plane that a wavelength scale puts at H-alpha, or at an offset of zero."""
    step = cards.number(f"CD{axis}_{axis}", cards.number(f"CDELT{axis}"))
    steps = np.arange(1, count + 1) - cards.number(f"CRPIX{axis}", 1)
    scale = cards.number(f"CRVAL{axis}") + step * steps
    if not (np.isfinite(scale).all() and step):
        return None
    for centre in (H_ALPHA, H_ALPHA / 10, H_ALPHA / 1e4, H_ALPHA / 1e10, 0):  # Å, nm, µm and m
        misses = np.abs(scale - centre)
        if misses.min() <= 0.51 * abs(step) and (centre == 0 or abs(step) < centre / 100):
            return int(np.argmin(misses))
    if 3000 < scale[0] < 11000 and abs(scale - H_ALPHA).min() > 10:
        raise InputError(f"is a cube around {scale.mean():.0f} Å, not H-alpha")
    return None


def _darkest(levels: np.ndarray, is_spectral: bool) -> int | None:
    """The bottom of an absorption line, if the planes' brightness shows one."""
    is_lit = levels > 0.03 * levels.max()
    if is_lit.sum() < 3:
        return None
    lit = levels[is_lit]
    bottom = int(np.argmin(lit))
    blue, red = lit[0], lit[-1]
    if lit[bottom] >= 0.95 * min(blue, red):
        return None
    if not is_spectral:  # then a red picture, or a cloud in a series, must not pass for a line
        flanks = lit[[bottom - 1, bottom + 1]]
        is_wide = len(lit) == 3 or flanks.max() < 0.99 * max(blue, red)
        if not is_wide or (len(lit) == 3 and max(blue, red) > 1.5 * min(blue, red)):
            return None
    return int(np.flatnonzero(is_lit)[bottom])


def _are_colours(middles: np.ndarray, levels: np.ndarray) -> bool:
    """Three planes are colours if they differ in brightness, or else show the very same Sun."""
    if levels.min() < 0.9 * levels.max():
        return True
    detail = (middles[:, :, 2:] - middles[:, :, :-2]).reshape(3, -1)
    with np.errstate(invalid="ignore", divide="ignore"):
        return bool(np.corrcoef(detail).min() > 0.8)
