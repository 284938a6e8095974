"""The barbs that a filament may lack."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Barb, BarbStatus, Filament, curves
from napari_edgeattnet.filaments.barbs import bearings
from napari_edgeattnet.frames import Frame, Stages
from napari_edgeattnet.model.inference import Model, load_model
from napari_edgeattnet.model.refine import refine

LIKELY = 0.06  # the least height of a peak in the refiner's map of tips
# In GONG pixels.
_SAME = 6  # two tips this close are one barb
_SHORTEST, _WIDEST = 6, 10
_FARTHEST = 25  # from the outline


def barbs_to_offer(
    model: Model, stages: Stages, filament: Filament, least: float = LIKELY
) -> list[Barb]:
    frame, scale, spine = stages.frame, stages.frame.disk.scale, filament.spine
    known = [*filament.barbs, *filament.marked_barbs]  # the marks include those that were removed
    offers: list[Barb] = []
    for root, tip in refine(model, stages, spine, mirrors=True).barbs(least):
        barb = _rooted(root, tip, filament, scale)
        if (
            barb
            and frame.disk.radial(tip) < 1
            and np.all((tip > 0) & (tip < frame.shape[::-1]))
            and filament.mask.distance_to(tip) <= _FARTHEST * scale
            and not any(other.is_same_as(barb) for other in known)
            and all(
                curves.length(np.array([tip, other.tip])) > _SAME * scale
                for other in known + offers
            )
        ):
            offers.append(barb)
    return [
        replace(barb, bearing=bearing.opposite if filament.is_mirrored else bearing)
        for barb, bearing in zip(offers, bearings(offers, spine), strict=True)
    ]


def _rooted(root: np.ndarray, tip: np.ndarray, filament: Filament, scale: float) -> Barb | None:
    """A barb must start in this outline, which may be narrower than the refiner supposes."""
    root = tip + curves.unit(root - tip) * max(np.linalg.norm(root - tip), _SHORTEST * scale)
    if not filament.mask.contains(root)[0]:
        spine = curves.resampled(filament.spine)
        way = curves.resampled(np.array([root, spine[curves.nearest(spine, root)[1]]]))
        inside = way[filament.mask.contains(way)]
        if not len(inside):
            return None
        root = inside[min(1, len(inside) - 1)]
    length = float(np.linalg.norm(tip - root))
    if length < _SHORTEST * scale / 2:
        return None
    return Barb.between(root, tip, min(length, _WIDEST * scale), BarbStatus.FOUND)


def suggest_barbs(
    frame: Frame, filament: Filament, model: Path | str | None = None, device: str | None = None
) -> list[Barb]:
    """Suggest the barbs that a filament may lack, the likeliest first.

    A small network marks the likely tips along the filament's spine. It is generous, since
    confirming a barb is far quicker than drawing one: annotators drew about one offer in five.

    Parameters
    ----------
    frame : Frame
        The frame that the filament lies in.
    filament : Filament
        A proposal or a label. No barb that it has, or that a person removed, is offered.
    model : Path or str, optional
        A model's file or name. The default is the shipped model.
    device : str, optional
        Such as "cpu" or "cuda". The default is the best there is.

    Returns
    -------
    list of Barb
        Each has a `root` inside the outline and a `tip`, as x, y in the frame's pixels, and a
        `bearing`, which is the Sun's own even in a mirrored frame.

    Raises
    ------
    InputError
        If the filament is from a frame of another size.

    Examples
    --------
    >>> filament = ea.propose(frame)[0]
    >>> tips = [barb.tip for barb in ea.suggest_barbs(frame, filament)]
    """
    if (shape := filament.outline.frame_shape) != frame.shape:
        raise InputError(
            f"{frame.name}: the filament's frame is {shape}, but this is {frame.shape}"
        )
    if frame.is_mirrored and not filament.is_mirrored:  # it was read from a file, without its frame
        filament = filament.described(frame)
    return barbs_to_offer(load_model(model, device), Stages(frame), filament)
