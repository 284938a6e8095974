"""Whether labels that carry no fingerprint can be of a picture."""

from collections.abc import Sequence

import numpy as np

from napari_edgeattnet.filaments import Box, Filament

_FEWEST, _MOST = 4, 12  # outlines that are looked at


def lie_on_filaments(filaments: Sequence[Filament], image: np.ndarray) -> bool:
    """False if hardly any of the largest outlines is darker than its surroundings."""
    largest = sorted(filaments, key=lambda one: -one.outline.area)[:_MOST]
    if len(largest) < _FEWEST or largest[0].outline.frame_shape != image.shape:
        return True  # too little to go by
    return 4 * sum(_is_dark(one, image) for one in largest) > len(largest)


def _is_dark(filament: Filament, image: np.ndarray) -> bool:
    mask = filament.mask
    around = mask.grown(8 * len(image) / 2048 + 2).clipped(Box.of_frame(image.shape)) - mask
    if not (mask and around):
        return False
    inside, outside = (one.box.cut(image)[one.pixels].astype(float) for one in (mask, around))
    return bool(outside.mean() - inside.mean() > 0.4 * outside.std())
