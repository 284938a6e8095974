"""Figures of a catalogue, each written as PNG and PDF."""

from pathlib import Path

import numpy as np
from astropy.table import Table
from matplotlib.collections import LineCollection
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from napari_edgeattnet.coco import Record
from napari_edgeattnet.filaments import Chirality, Decider
from napari_edgeattnet.filaments.curves import closed
from napari_edgeattnet.filaments.outline import rings
from napari_edgeattnet.files import SIGNATURE, replacing
from napari_edgeattnet.frames import Frame, gong_site
from napari_edgeattnet.frames.frame import GONG
from napari_edgeattnet.solar.hemispheres import SOURCES, hemispheric_rule
from napari_edgeattnet.solar.viewpoint import Viewpoint

_STYLES = {
    Chirality.LEFT: ("Sinistral", "#0072B2", "<"),
    Chirality.RIGHT: ("Dextral", "#D55E00", ">"),
    Chirality.UNIDENTIFIABLE: ("Unidentifiable", "#999999", "."),
}
FORMS = ("png", "pdf")


def save(figure: Figure, folder: Path, name: str) -> None:
    for form in FORMS:
        with replacing(folder / f"{name}.{form}") as stream:
            figure.savefig(stream, format=form, dpi=250, metadata={"Creator": SIGNATURE})


def _nothing_to_draw() -> Figure:
    figure = Figure((7.2, 1))
    figure.text(0.5, 0.5, "No filament has a known time and place on the Sun.", ha="center")
    return figure


def latitude_against_time(table: Table) -> Figure:
    """A panel for each source of classes."""
    table = table[~table["latitude"].mask & table["in_scope"]]
    if not len(table):
        return _nothing_to_draw()
    sources = np.array([SOURCES.get(Decider(one), "Carried classes") for one in table["class_by"]])
    titles = sorted(set(sources))
    figure = Figure((7.2, 0.8 + 2.8 * len(titles)), layout="constrained")
    panels = figure.subplots(len(titles), sharex=True, squeeze=False)[:, 0]
    for axes, title in zip(panels, titles, strict=True):
        for chirality, (label, colour, marker) in reversed(_STYLES.items()):
            rows = table[(sources == title) & (table["chirality"] == chirality.word)]
            times = np.array(rows["time"], "datetime64[s]")
            axes.scatter(
                times,
                np.array(rows["latitude"]),
                16,
                colour,
                marker=marker,
                label=label,
                linewidths=0,
            )
        axes.axhline(0, color="black", linewidth=0.5)
        axes.set(ylim=(-90, 90), yticks=range(-90, 91, 30), ylabel="Latitude (°)")
        axes.set_title(title, loc="left")
    panels[0].legend(
        ncols=3, loc="lower right", bbox_to_anchor=(1, 0.98), frameon=False, handletextpad=0
    )
    panels[-1].xaxis.set_major_formatter(ConciseDateFormatter(AutoDateLocator()))
    panels[-1].set_xlabel("Time (UTC)")
    return figure


def hemispheres(table: Table) -> Figure:
    counts = hemispheric_rule(table)
    if not counts:
        return _nothing_to_draw()
    figure = Figure((7.2, 1.1 + 0.7 * len(counts)), layout="constrained")
    axes = figure.subplots()
    for row, count in enumerate(counts):
        if count.decided:
            share, low, high = 100 * np.array(count.share)
            colour = _STYLES[Chirality.RIGHT if count.rule == "dextral" else Chirality.LEFT][1]
            axes.errorbar(
                share,
                row,
                xerr=[[max(share - low, 0)], [max(high - share, 0)]],
                fmt="o",
                color=colour,
                capsize=3,
            )
    labels = [
        f"{one.source}: {one.rule} in the {one.hemisphere}\n"
        f"{one.decided} decided, {one.undecided_share:.0%} undecided"
        for one in counts
    ]
    axes.axvline(50, color="black", linewidth=0.5)
    axes.set_yticks(range(len(counts)), labels)
    axes.set(
        xlim=(0, 100),
        ylim=(len(counts) - 0.4, -0.6),
        xlabel="Share of decided tracks (%), with 95% interval",
    )
    return figure


def frame_figure(frame: Frame, record: Record) -> Figure:
    figure = Figure((7.2, 7.6), layout="constrained")
    axes, disk = figure.subplots(), frame.disk
    middle = np.median(
        frame.image[int(disk.y), :][abs(np.arange(frame.shape[1]) - disk.x) < disk.radius / 2]
    )
    extent = (0, frame.shape[1], frame.shape[0], 0)
    axes.imshow(frame.image, "gray", vmin=0.2 * middle, vmax=1.3 * middle, extent=extent)
    if viewpoint := Viewpoint.of(frame):
        axes.add_collection(
            LineCollection(viewpoint.grid(), colors="white", linewidths=0.3, alpha=0.6)
        )
    colours = {
        **{one: style[1] for one, style in _STYLES.items()},
        Chirality.UNIDENTIFIABLE: "white",
    }
    for one in record.labels.in_scope:
        lines = [closed(ring) for ring in rings(one.mask)]
        axes.add_collection(LineCollection(lines, colors=colours[one.chirality], linewidths=0.7))
    handles = [Line2D([], [], color=colours[one], label=style[0]) for one, style in _STYLES.items()]
    axes.legend(
        handles=handles,
        loc="upper left",
        facecolor="black",
        labelcolor="white",
        edgecolor="none",
        fontsize=8,
    )
    reach = 1.06 * disk.radius
    axes.set(
        xlim=(disk.x - reach, disk.x + reach),
        ylim=(disk.y + reach, disk.y - reach),
        xticks=[],
        yticks=[],
        facecolor="black",
    )
    when = f"{frame.time:%Y-%m-%d %H:%M} UTC" if frame.time else frame.name
    axes.set_title(
        ", ".join(
            filter(None, [f"{frame.telescope or ''} Hα".strip(), gong_site(frame.name), when])
        ),
        parse_math=False,
    )
    notes = [
        f"{frame.orientation}; Stonyhurst grid every 15°." if viewpoint else "",
        f"Labels: {record.author} ({record.state}).",
        "Image: NSO/AURA/NSF." if frame.telescope == GONG else "",
    ]
    axes.set_xlabel(" ".join(filter(None, notes)), fontsize=8, parse_math=False)
    return figure
