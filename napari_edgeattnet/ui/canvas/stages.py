"""The pictures that a person can step through, from the frame to the model's answer."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from napari_edgeattnet.editing import Editor
from napari_edgeattnet.filaments import Box


class Picture(NamedTuple):
    pixels: np.ndarray
    covers: Box | None = None  # where in the frame, if not all of it


class Stage(NamedTuple):
    name: str
    draw: Callable[[Editor], Picture | None]  # None while there is nothing to show
    limits: tuple[float, float] = (0, 1)
    colormap: str = "gray"
    # What, besides the frame, makes the picture out of date when it changes.
    depends_on: Callable[[Editor], object] = lambda editor: editor.analysis

    @property
    def is_photograph(self) -> bool:
        """Whether local contrast applies; the model's arrays mean something as they are."""
        return self.colormap == "gray" and self.draw is not _model_input


def _preprocessed(name: str) -> Callable[[Editor], Picture]:
    return lambda editor: Picture(getattr(editor.stages, name))


def _model_input(editor: Editor) -> Picture | None:
    analysis = editor.analysis
    return Picture(analysis.output.model_input, analysis.output.canvas.box) if analysis else None


def _edge_map(editor: Editor) -> Picture | None:
    edges = editor.analysis.output.edge_map if editor.analysis else None
    return None if edges is None else Picture(edges)


def _probability(editor: Editor) -> Picture | None:
    return Picture(editor.analysis.output.probability) if editor.analysis else None


def _attention(editor: Editor) -> Picture | None:
    analysis, selected = editor.analysis, editor.selected
    shares = (
        analysis.model.attention(analysis.output, selected.mask) if analysis and selected else None
    )
    return (
        Picture(shares / shares.max(), analysis.output.canvas.box)
        if analysis and shares is not None
        else None
    )


FRAME = Stage("Frame", lambda editor: Picture(editor.frame.image), (0, 255))
ATTENTION = Stage(
    "Attention", _attention, colormap="inferno", depends_on=lambda one: (one.analysis, one.selected)
)
STAGES = (
    FRAME,
    Stage("Normalised", _preprocessed("normalised")),
    Stage("Hough disk", _preprocessed("hough_disk")),
    Stage("Disk mask", _preprocessed("masked")),
    Stage("Flattened", _preprocessed("flattened"), (0.5, 1.4)),
    Stage("Gaussian", _preprocessed("smoothed"), (0.5, 1.4)),
    Stage("CLAHE", _preprocessed("equalised")),
    Stage("Model input", _model_input, (-2.5, 2)),
    Stage("Edge map", _edge_map, (0, 0.8), "magma"),
    Stage("Probability", _probability, colormap="viridis"),
    ATTENTION,
)


def local_limits(editor: Editor, picture: np.ndarray, around: Box) -> tuple[float, float] | None:
    """Contrast limits that show faint barbs. The sky and the bright rim play no part."""
    box = around.grown(30 * editor.frame.disk.scale)
    values = box.cut(picture)[box.cut(editor.stages.on_disk)]
    if not values.size:
        return None
    dark, middle, bright = np.percentile(values[:: 1 + values.size // 20_000], [0.3, 50, 99])
    span = float(middle - dark)
    if span <= 0:
        return None
    return float(dark - 0.3 * span), float(
        middle + np.clip(2 * (bright - middle), span, 1.6 * span)
    )
