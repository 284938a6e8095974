"""The filament under a rough stroke."""

from pathlib import Path

import numpy as np

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import NO_PIXELS, Box, Filament, Mask, curves, edits
from napari_edgeattnet.filaments.channel import in_one_piece
from napari_edgeattnet.frames import Frame, Stages
from napari_edgeattnet.model.inference import Model, load_model
from napari_edgeattnet.model.refine import refine


def trace_mask(model: Model, stages: Stages, stroke: np.ndarray, avoid: Mask = NO_PIXELS) -> Mask:
    """The pixels of the filament along a stroke: one piece, outside `avoid` where that allows."""
    frame = stages.frame
    stroke = _on_disk(frame, stroke)
    refined = refine(model, stages, stroke, mirrors=False)
    box = refined.strip.box
    found = Mask.of((refined.logits > 0) & box.cut(stages.on_disk), box) - avoid
    line = curves.resampled(stroke, 4)
    near = Mask.of_stroke(curves.resampled(stroke, 16), 14 * frame.disk.scale)
    pieces = [
        piece for piece in found.pieces(least=8 * frame.disk.scale**2) if piece.shared_area(near)
    ]
    width = max(1.5, 4 * frame.disk.scale)
    # Where the network sees nothing, the person still said that a filament is there.
    whole = in_one_piece(pieces or [Mask.of_stroke(line, 1.5 * width)], stages.contrast, width)
    return whole.clipped(Box.of_frame(frame.shape))


def _on_disk(frame: Frame, stroke: np.ndarray) -> np.ndarray:
    stroke = np.asarray(stroke, float)
    if stroke.ndim != 2 or stroke.shape[1] != 2 or not stroke.size or not np.isfinite(stroke).all():
        raise InputError("A stroke must be an (n, 2) array of finite x, y.")
    size = np.array(frame.shape[::-1])
    stroke = curves.smoothed(curves.resampled(stroke.clip(-size, 2 * size)), 2)
    stroke = stroke[(frame.disk.radial(stroke) < 1) & ((stroke > 0) & (stroke < size)).all(axis=1)]
    if not len(stroke):
        raise InputError("That stroke is off the disk.")
    return stroke


def trace(
    frame: Frame, stroke: np.ndarray, model: Path | str | None = None, device: str | None = None
) -> Filament:
    """The filament under a rough (n, 2) stroke of x, y, with its spine, barbs and chirality.

    Parameters
    ----------
    frame : Frame
        From `read_frame`.
    stroke : (n, 2) array
        The x, y of points along the filament.
    model : path or str, optional
        A model file, or a known model's name. By default the shipped one.
    device : str, optional
        "cpu", "cuda", "cuda:1" or "mps". By default the best there is.

    Returns
    -------
    Filament

    Examples
    --------
    >>> trace(frame, np.array([[900, 700], [980, 730], [1040, 790]])).chirality
    """
    loaded = load_model(model, device)
    mask = trace_mask(loaded, Stages(frame), stroke)
    return edits.draw(mask, frame.shape, loaded.card.name).described(frame)
