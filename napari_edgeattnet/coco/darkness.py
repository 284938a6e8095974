"""Whether labels that carry no fingerprint can be of a picture."""

from collections.abc import Sequence

import numpy as np

from napari_edgeattnet.filaments import Box, Filament

_FEWEST, _MOST = 4, 12  # outlines that are looked at


def lie_on_filaments(filaments: Sequence[Filament], image: np.ndarray) -> bool:
    """False if hardly any of the largest outlines is darker than its surroundings."""
    largest = _largest(filaments, image)
    return not largest or 4 * sum(_is_dark(one, image) for one in largest) > len(largest)


def lie_on_a_flipped_copy(filaments: Sequence[Filament], image: np.ndarray) -> bool:
    """Whether they miss this picture's filaments, and hit them once it is flipped or turned.

    A FITS file that another program has saved as a picture is often upside down.
    """
    if lie_on_filaments(filaments, image):
        return False
    largest = _largest(filaments, image)
    copies = image[::-1], image[:, ::-1], image[::-1, ::-1]
    hits = max(sum(_is_dark(one, copy) for one in largest) for copy in copies)
    return hits >= max(_FEWEST, 0.7 * len(largest))


def _largest(filaments: Sequence[Filament], image: np.ndarray) -> list[Filament]:
    """Those to go by; none if they are too few, or of another size."""
    largest = sorted(filaments, key=lambda one: -one.outline.area)[:_MOST]
    is_enough = len(largest) >= _FEWEST and largest[0].outline.frame_shape == image.shape
    return largest if is_enough else []


def _is_dark(filament: Filament, image: np.ndarray) -> bool:
    mask = filament.mask
    around = mask.grown(8 * len(image) / 2048 + 2).clipped(Box.of_frame(image.shape)) - mask
    if not (mask and around):
        return False
    inside, outside = (one.box.cut(image)[one.pixels].astype(float) for one in (mask, around))
    return bool(outside.mean() - inside.mean() > 0.4 * outside.std())
