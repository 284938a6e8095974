"""The pictures that can be napari layers, from the frame to the model's answer."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from napari_edgeattnet.editing import Editor
from napari_edgeattnet.filaments import Box
from napari_edgeattnet.ui import palette
from napari_edgeattnet.ui.drawing import Mark, outline


class Picture(NamedTuple):
    pixels: np.ndarray
    covers: Box | None = None  # where in the frame, if not all of it


class Pane(NamedTuple):
    """One of several pictures that are shown side by side, with pan and zoom linked."""

    title: str
    pixels: np.ndarray  # 8-bit, grey or RGB
    covers: Box | None = None
    marks: tuple[Mark, ...] = ()


class Stage(NamedTuple):
    name: str
    draw: Callable[[Editor], Picture | None]  # on a worker thread; None if there is nothing yet
    limits: tuple[float, float] = (0, 1)
    # One of napari's; or a "#RRGGBB" that fades to clear at the low limit, or two that do between.
    colormap: str = "gray"
    opacity: float = 1
    # What, besides the frame, makes the picture out of date when it changes.
    depends_on: Callable[[Editor], object] = lambda editor: None

    @property
    def is_map(self) -> bool:
        """Whether it lies over the frame, and lets it show through."""
        return self.colormap != "gray" or self.opacity < 1

    @property
    def is_photograph(self) -> bool:
        """Whether local contrast applies; the model's arrays mean something as they are."""
        return not self.is_map and self.draw is not _model_input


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
    if analysis and selected and (shares := analysis.attention(selected.mask)) is not None:
        return Picture(shares / shares.max(), analysis.output.canvas.box)
    return None


def _masks(editor: Editor) -> Picture:
    numbers = np.zeros(editor.frame.shape, np.uint16)
    for number, filament in enumerate(editor.labels.filaments, 1):
        numbers[filament.mask.box.slices][filament.mask.pixels] = number
    return Picture(numbers)


def _analysis(editor: Editor) -> object:
    return editor.analysis


FRAME = Stage("Frame", lambda editor: Picture(editor.frame.image), (0, 255))
EDGE_MAP = Stage("Edge map", _edge_map, (0.05, 0.6), palette.EDGE_MAP, depends_on=_analysis)
PROBABILITY = Stage("Probability", _probability, (0, 1), palette.PROBABILITY, 0.8, _analysis)
ATTENTION = Stage(
    "Attention", _attention, (0, 1), "inferno", 0.6, lambda one: (one.analysis, one.selected)
)
STAGES = (
    FRAME,
    Stage("Normalised", _preprocessed("normalised")),
    Stage("Hough disk", _preprocessed("hough_disk")),
    Stage("Disk mask", _preprocessed("masked")),
    Stage("Flattened", _preprocessed("flattened"), (0.5, 1.4)),
    Stage("Gaussian", _preprocessed("smoothed"), (0.5, 1.4)),
    Stage("CLAHE", _preprocessed("equalised")),
    Stage("Model input", _model_input, (-2.5, 2), depends_on=_analysis),
    EDGE_MAP,
    PROBABILITY,
    ATTENTION,
)
# A Labels layer, in which each filament has the number that it has on the canvas.
MASKS = Stage(
    "Filaments",
    _masks,
    opacity=0.25,
    depends_on=lambda editor: [one.outline for one in editor.labels.filaments],
)


def side_by_side(editor: Editor) -> list[Pane]:
    """The paper's stages, the model's two maps, and the outlines."""
    panes = []
    for stage in STAGES[:-1]:
        if picture := stage.draw(editor):
            low, high = stage.limits
            grey = ((picture.pixels - np.float32(low)) * (255 / (high - low))).clip(0, 255)
            panes.append(Pane(stage.name, grey.astype(np.uint8), picture.covers))
    marks = (line for one in editor.labels.in_scope for line in outline(one, palette.PENDING))
    return [*panes, Pane("Filaments", editor.frame.image, None, tuple(marks))]


def local_limits(editor: Editor, picture: np.ndarray, around: Box) -> tuple[float, float] | None:
    """Contrast limits that show faint barbs. The sky and the bright rim play no part."""
    box = around.grown(30 * editor.frame.disk.scale)
    values = box.cut(picture)[box.cut(editor.stages.on_disk)]
    if not values.size:
        return None
    dark, middle, bright = np.percentile(values[:: 1 + values.size // 20_000], [0.3, 50, 99])
    span = float(middle - dark)
    if not span > 0:
        return None
    return float(dark - 0.3 * span), float(
        middle + np.clip(2 * (bright - middle), span, 1.6 * span)
    )


def adjusted(limits: tuple[float, float], brightness: int, contrast: int) -> tuple[float, float]:
    """Limits under the two sliders, which run from -100 to 100."""
    low, high = limits
    middle = (low + high) / 2 - (high - low) * brightness / 200
    half = (high - low) / 2 * 4 ** (-contrast / 100)
    return middle - half, middle + half
