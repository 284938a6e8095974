"""Pictures that compare predictions, after Figures 5 and 6 of the paper."""

import io
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from napari_edgeattnet.coco.pictures import Images
from napari_edgeattnet.evaluation.pairing import Pair
from napari_edgeattnet.filaments import Box, Filament
from napari_edgeattnet.filaments.curves import closed
from napari_edgeattnet.filaments.outline import rings
from napari_edgeattnet.files import SIGNATURE

Sides = Mapping[str, Sequence[Pair]]  # each model's pairs, for the same records in the same order
_TRUE, _PREDICTED = "#56B4E9", "#F0E442"


def box_plots(sides: Sides) -> Figure:
    """For twelve frames, the spread of pairwise IoU and the mean multiscale IoU."""
    first = next(iter(sides.values()))
    chosen = np.sort(np.random.default_rng(0).permutation(len(first))[:12]).tolist()
    figure = Figure((10, 1.5 + 1.7 * len(sides)), layout="constrained")
    rows = figure.subplots(len(sides), sharex=True, squeeze=False)[:, 0]
    for axes, (name, pairs) in zip(rows, sides.items(), strict=True):
        tallies = [pairs[index].tally for index in chosen]
        axes.boxplot([one.pairwise for one in tallies], positions=range(len(chosen)))
        means = [np.mean(one.multiscale or np.nan) for one in tallies]
        axes.plot(means, "D", color="#0072B2", markersize=4, label="mean multiscale IoU")
        axes.set(ylim=(0, 1), ylabel="Pairwise IoU")
        axes.set_title(name, loc="left", parse_math=False)
    rows[0].legend(loc="lower right", bbox_to_anchor=(1, 1), frameon=False)
    names = [first[index].truth.frame for index in chosen]
    rows[-1].set_xticks(range(len(chosen)), names, rotation=30, ha="right", parse_math=False)
    return figure


def side_by_side(sides: Sides, images: Images) -> Figure:
    """The labels beside each model's outlines: two frames, each with a close-up for the barbs."""
    first = next(iter(sides.values()))
    chosen = sorted(range(len(first)), key=lambda index: -len(first[index].true))[:2]
    figure = Figure((3.3 * (len(sides) + 1), 6.7 * len(chosen)), layout="constrained")
    grid = figure.subplots(2 * len(chosen), len(sides) + 1, squeeze=False)
    for (whole, close), index in zip(grid.reshape(len(chosen), 2, -1), chosen, strict=True):
        truth, true = first[index].truth, first[index].true
        image = images.read(truth).image if truth in images else np.zeros(truth.shape)
        columns = [
            ("Labels", true),
            *((name, pairs[index].predicted) for name, pairs in sides.items()),
        ]
        detail = Box.of_frame(truth.shape)
        if true:
            box = max(true, key=lambda one: one.mask.area).mask.box
            detail = Box.around(np.array([[box.x0 + box.x1, box.y0 + box.y1]]) / 2).grown(
                0.6 * max(box.shape)
            )
        for column, (name, filaments) in enumerate(columns):
            colour = _PREDICTED if column else _TRUE
            draw_outlines(whole[column], image, filaments, colour)
            draw_outlines(close[column], image, filaments, colour, detail)
            whole[column].set_title(name if column else f"Labels: {truth.frame}", parse_math=False)
    return figure


def draw_outlines(
    axes: Axes,
    image: np.ndarray,
    filaments: Sequence[Filament],
    colour: str = _PREDICTED,
    box: Box | None = None,
) -> None:
    box = box or Box.of_frame(image.shape)
    pixels = box.cut(image)
    darkest, brightest = np.percentile(pixels[::3, ::3], [0.2, 99.8])
    extent = (box.x0, box.x1, box.y1, box.y0)
    axes.imshow(pixels, "gray", vmin=darkest, vmax=1.15 * brightest + 1, extent=extent)
    lines = [closed(ring) for one in filaments for ring in rings(one.mask)]
    axes.add_collection(LineCollection(lines, colors=colour, linewidths=0.7), autolim=False)
    axes.set(xlim=extent[:2], ylim=extent[2:], xticks=[], yticks=[])


def as_png(figure: Figure) -> bytes:
    stream = io.BytesIO()
    figure.savefig(stream, format="png", dpi=100, metadata={"Creator": SIGNATURE})
    return stream.getvalue()
