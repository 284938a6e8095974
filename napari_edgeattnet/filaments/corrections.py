"""The edits of an outline's edge, for callers who have a frame and not its contrast."""

from functools import lru_cache

import numpy as np

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import edits
from napari_edgeattnet.filaments.filament import Filament
from napari_edgeattnet.frames import Frame, Stages


def redraw(frame: Frame, filament: Filament, stroke: np.ndarray) -> Filament:
    """Make a stretch of a filament's edge follow a stroke.

    The stroke takes the place of the edge between its ends, and settles up to 3 px aside where
    the image has an edge. The rest of the outline stays, as do barbs that a person added, and
    a spine or a class that a person set.

    Parameters
    ----------
    frame : Frame
    filament : Filament
        A filament of that frame.
    stroke : (n, 2) array
        x, y along the new edge, in either direction. It starts and ends near the outline.

    Returns
    -------
    Filament
        With its spine, barbs and suggested chirality.

    Raises
    ------
    InputError
        If an end lies over 25 GONG pixels from the outline, or if the stroke would cut off a
        part that reaches farther from it than that and than its own length.

    Examples
    --------
    >>> wider = ea.redraw(frame, filament, [(610, 402), (630, 396), (655, 404)])
    """
    return edits.redraw(filament, stroke, _contrast(frame, filament)).described(frame)


def carve(frame: Frame, filament: Filament, stroke: np.ndarray) -> Filament:
    """Cut a notch into a filament, as between two barbs.

    The notch narrows from 7 px at its mouth to 2.5 px, and settles up to 2 px aside where the
    image is brighter. It spares barbs that a person added, and stops short of cutting the
    filament in two.

    Parameters
    ----------
    frame : Frame
    filament : Filament
        A filament of that frame.
    stroke : (n, 2) array
        x, y from outside the filament to where the notch ends.

    Returns
    -------
    Filament
        With its spine, barbs and suggested chirality.

    Raises
    ------
    InputError
        If the stroke does not cross the outline.

    Examples
    --------
    >>> notched = ea.carve(frame, filament, [(632, 390), (626, 405)])
    """
    return edits.carve(filament, stroke, _contrast(frame, filament)).described(frame)


def _contrast(frame: Frame, filament: Filament) -> np.ndarray:
    if filament.outline.frame_shape != frame.shape:
        raise InputError(f"{frame.name}: the filament belongs to a frame of another size")
    return _last_contrast(frame)


@lru_cache(maxsize=1)
def _last_contrast(frame: Frame) -> np.ndarray:
    """It costs several edits' time, and edits come in runs on one frame."""
    return Stages(frame).contrast
