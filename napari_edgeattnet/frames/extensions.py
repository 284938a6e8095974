"""The H-alpha image among several of one size in a FITS file, by what their headers say."""

import math
import re
from collections.abc import Sequence

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.frames.cards import Cards
from napari_edgeattnet.frames.cubes import H_ALPHA

_WAVELENGTHS = ("WAVELNTH", "WAVELENG", "WAVELEN", "WAVE_LEN", "WAVE", "LAMBDA")
_OFFSETS = ("WAVEOFF", "WAVE_OFF", "DLAMBDA", "DWAVE")
_NAMES = ("EXTNAME", "FILTER", "LINE", "WAVEBAND")
_CORE = 0.25  # Å from the centre, beyond which filaments fade
_LINE = re.compile(r"(?<![A-Z])H[ _-]?A(LPHA|LPH)?(?![A-Z])")
_CENTRE, _WING = re.compile("CORE|CENT(ER|RE)"), re.compile("WING|BLUE|RED|CONT|DOPP")
_ANCILLARY = re.compile(r"ERR|MASK|DQ|QUAL|WEIGHT|WHT|VAR|UNCERT|SIGMA|STD|FLAT|DARK|BIAS")


def is_ancillary(cards: Cards) -> bool:
    """Whether an extension is named as a mask, an uncertainty or a calibration."""
    return bool(_ANCILLARY.search(cards.text("EXTNAME").upper()))


def line_centre(images: Sequence[Cards]) -> int | None:
    """Which image is at the centre of H-alpha; None unless the headers single one out."""
    misses = list(map(_miss, images))
    near = sorted((miss, place) for place, miss in enumerate(misses) if miss <= _CORE)
    if len(near) == 1 or (near and near[1][0] - near[0][0] > 1e-3):
        return near[0][1]
    return None


def ambiguity(images: Sequence[Cards]) -> InputError:
    """Why `line_centre` gave none."""
    near = sum(_miss(one) <= _CORE for one in images)
    said = ", ".join(one.text(*_WAVELENGTHS, *_NAMES) or "unnamed" for one in images[:6])
    cause = f"{near} of them are" if near else "no header says that its own is"
    return InputError(
        f"holds {len(images)} images of the Sun ({said}), and {cause} at the centre of H-alpha; "
        "save the frame as its own file"
    )


def _miss(cards: Cards) -> float:
    """How far from the centre of H-alpha an image is said to be, in Å. Infinite if unsaid."""
    name = " ".join(map(cards.text, _NAMES)).upper()
    wavelength, offset = _number(cards.text(*_WAVELENGTHS)), _number(cards.text(*_OFFSETS))
    if wavelength is None:
        wavelength = _number(name, r"(?<![\d.])(\d{4}(\.\d+)?|\d{3}\.\d+)")
    if offset is None:
        offset = _number(name, r"[+-]\d?\.\d+|[+-]\d(?!\d)")
    if _WING.search(_CENTRE.sub("", name)):
        return math.inf
    if wavelength is None:
        is_named = _LINE.search(name) or _CENTRE.fullmatch(name.strip()) or offset is not None
        return abs(offset or 0) if is_named else math.inf
    miss = min(abs(wavelength * unit - H_ALPHA) for unit in (1, 10, 1e4, 1e10))  # Å, nm, µm, m
    if offset is not None and (miss <= _CORE or not wavelength):
        return abs(offset)
    return abs(wavelength) if 1e-3 < abs(wavelength) < 0.6 or not wavelength else miss


def _number(text: str, pattern: str = r"[+-]?\d*\.?\d+([eE][+-]?\d+)?") -> float | None:
    match = re.search(pattern, text)
    return float(match[0]) if match else None
