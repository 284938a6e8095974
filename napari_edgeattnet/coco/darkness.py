"""Whether labels that carry no fingerprint can be of a picture."""

from collections.abc import Sequence

import numpy as np

from napari_edgeattnet.filaments import Box, Filament

_FEWEST, _MOST = 4, 12  # outlines that are looked at
_SAMPLES = 100  # pixels within each, and as many around it
# How much darker an outline is than its surroundings, in their standard deviations. Among
# thousands of turns some fit a little by chance, so those need more.
_DARK, _CLEARLY_DARK = 0.4, 0.8
_TURNS = np.exp(2j * np.pi * np.arange(1440) / 1440)  # as complex factors


def lie_on_filaments(filaments: Sequence[Filament], image: np.ndarray) -> bool:
    """False if hardly any of the largest outlines is darker than its surroundings."""
    largest = _largest(filaments, image)
    return not largest or _dark_share(largest, image) > 0.25


def lie_on_a_turned_copy(filaments: Sequence[Filament], image: np.ndarray) -> bool:
    """Whether they miss this picture's filaments, and hit them once it is turned or flipped.

    A FITS file that another program has saved as a picture is often upside down, or turned.
    """
    largest = _largest(filaments, image)
    if not largest or _dark_share(largest, image) > 0.5:
        return False
    hits = (
        sum(_darkness(one, copy, _TURNS) > _CLEARLY_DARK for one in largest)
        for copy in (image, image[::-1])
    )
    return max(map(np.max, hits)) >= max(_FEWEST, 0.7 * len(largest))


def _largest(filaments: Sequence[Filament], image: np.ndarray) -> list[Filament]:
    """Those to go by; none if they are too few, or of another size."""
    largest = sorted(filaments, key=lambda one: -one.outline.area)[:_MOST]
    is_enough = len(largest) >= _FEWEST and largest[0].outline.frame_shape == image.shape
    return largest if is_enough else []


def _dark_share(filaments: Sequence[Filament], image: np.ndarray) -> float:
    """The share of the outlines that are dark where they lie."""
    return float(np.mean([_darkness(one, image, _TURNS[:1]) > _DARK for one in filaments]))


def _darkness(filament: Filament, image: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """The outline's darkness, after each turn about the picture's centre."""
    mask = filament.mask
    around = mask.grown(8 * len(image) / 2048 + 2).clipped(Box.of_frame(image.shape)) - mask
    if not (mask and around):
        return np.zeros(len(turns))
    inside, outside = (_turned_values(one.points, image, turns) for one in (mask, around))
    return (outside.mean(axis=1) - inside.mean(axis=1)) / (outside.std(axis=1) + 0.01)


def _turned_values(points: np.ndarray, image: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """A row for each turn, with the image's values under some of the points."""
    height, width = image.shape
    centre = complex(width, height) / 2
    some = np.random.default_rng(0).permutation(points @ [1, 1j])[:_SAMPLES]
    at = centre + np.outer(turns, some - centre)
    return image[at.imag.astype(int).clip(0, height - 1), at.real.astype(int).clip(0, width - 1)]
