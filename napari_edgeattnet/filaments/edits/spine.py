"""Setting a spine by hand."""

from dataclasses import replace

import numpy as np

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import curves
from napari_edgeattnet.filaments.edits.barbs import keeping_barbs
from napari_edgeattnet.filaments.filament import Decider, Filament


def draw_spine(filament: Filament, stroke: np.ndarray) -> Filament:
    """Replace the spine with a stroke, steadied.

    Parameters
    ----------
    filament : Filament
    stroke : (n, 2) array
        The x, y of points from end to end.

    Returns
    -------
    Filament

    Raises
    ------
    InputError
        If the stroke is under 4 px long.
    """
    stroke = np.asarray(stroke, float)
    if curves.length(stroke) < 4:
        raise InputError("To redraw a spine, draw along the filament from end to end.")
    return _chosen(filament, curves.smoothed(curves.resampled(stroke), 4))


def drag_spine(filament: Filament, start: np.ndarray, end: np.ndarray) -> Filament:
    """Pull the spine's point nearest `start` to `end`; its neighbours follow.

    Parameters
    ----------
    filament : Filament
    start, end : (2,) array
        The x, y where the drag began and ended.

    Returns
    -------
    Filament
    """
    spine = curves.resampled(filament.spine)
    held = curves.nearest(spine, np.asarray(start))[1]
    pull = np.asarray(end) - spine[held]
    reach = max(12, 1.5 * np.linalg.norm(pull))
    follow = np.exp(-0.5 * ((np.arange(len(spine)) - held) / reach) ** 2)
    return _chosen(filament, spine + follow[:, None] * pull)


def reset_spine(filament: Filament) -> Filament:
    """Let the spine follow the outline again.

    Parameters
    ----------
    filament : Filament

    Returns
    -------
    Filament
    """
    if filament.spine_by.is_suggested:
        return filament
    return _with_spine(filament, None, Decider.ACCEPTED)


def _chosen(filament: Filament, line: np.ndarray) -> Filament:
    spine = np.round(curves.resampled(line, 4), 2).clip(0, filament.outline.frame_shape[::-1])
    return _with_spine(filament, spine, Decider.CHOSEN)


def _with_spine(filament: Filament, spine: np.ndarray | None, decider: Decider) -> Filament:
    """The barbs stay, but for one that the spine now ends in: that is the body's end."""
    moved = replace(filament, given_spine=spine, spine_by=decider, evidence=None)
    ends, near = moved.spine[[0, -1]], 8 * filament.outline.scale
    barbs = [barb for barb in filament.barbs if curves.nearest(ends, np.array(barb.tip))[0] > near]
    return keeping_barbs(moved, barbs)
