"""The filament under a rough stroke, found by a small stroke-guided network."""

from pathlib import Path

import cv2
import numpy as np

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import NO_PIXELS, Box, Filament, Mask, curves, edits
from napari_edgeattnet.filaments.channel import in_one_piece
from napari_edgeattnet.filaments.mask import depth
from napari_edgeattnet.frames import Frame, Stages
from napari_edgeattnet.model.canvas import Canvas
from napari_edgeattnet.model.inference import Model, load_model

_MARGIN = 56  # the network's view beyond the stroke, in its own pixels


def stroke_plane(stroke: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """A stroke as the tracer sees it: strongest on the line, and fading with distance."""
    line = np.zeros(shape, np.uint8)
    cv2.polylines(line, [np.floor(stroke).astype(np.int32)], False, (1,))
    return np.float32(3) * np.exp(depth(line == 0) / np.float32(-14))


def trace_mask(model: Model, stages: Stages, stroke: np.ndarray, avoid: Mask = NO_PIXELS) -> Mask:
    """The pixels of the filament along a stroke: one piece, outside `avoid` where that allows."""
    frame = stages.frame
    model = model if model.tracer else load_model()
    stroke = _on_disk(frame, stroke)
    preprocessing = model.card.preprocessing
    stride = model.card.architecture.stride
    canvas = Canvas.around_points(stroke, frame, preprocessing, _MARGIN, stride)
    guide = stroke_plane(canvas.points_onto(stroke), canvas.shape)
    planes = np.stack([canvas.model_input(stages, preprocessing), guide])
    logits = canvas.back(model.run("tracer", planes).filament[0, 0].float().numpy(), canvas.box)
    found = Mask.of((logits > 0) & canvas.box.cut(stages.on_disk), canvas.box) - avoid
    line = curves.resampled(stroke, 4)
    near = Mask.of_stroke(line, 14 * frame.disk.scale)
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
    """The filament under a rough (n, 2) stroke of x, y, with its spine, barbs and chirality."""
    loaded = load_model(model, device)
    mask = trace_mask(loaded, Stages(frame), stroke)
    return edits.draw(mask, frame.shape, loaded.card.name).described(frame)
