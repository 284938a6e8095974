"""Filaments as lines and tags in the frame's pixels. Nothing here knows how they are painted."""

from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from napari_edgeattnet.filaments import (
    Barb,
    BarbStatus,
    Chirality,
    Filament,
    Mask,
    Outline,
    curves,
)
from napari_edgeattnet.filaments.evidence import FARTHEST_ANGLE
from napari_edgeattnet.filaments.outline import rings
from napari_edgeattnet.frames import Disk
from napari_edgeattnet.ui import palette

AFAR = 0.6  # screen pixels to a frame pixel, below which only outlines and numbers show
_rims: WeakKeyDictionary[Outline, list[np.ndarray]] = WeakKeyDictionary()


class Dash(Enum):
    """The lengths of a dash and of a gap, on the screen."""

    SOLID = ()
    DASHED = (9, 3)
    DOTTED = (2, 3)


class Line(NamedTuple):
    points: np.ndarray  # (n, 2) of x, y
    colour: str
    width: float = 1.4  # on the screen
    dash: Dash = Dash.SOLID
    is_edged: bool = True  # with a dark edge, which keeps it apart from other lines
    least_zoom: float = 0  # screen pixels to a frame pixel, below which it is left out


class Tag(NamedTuple):
    """Text beside a point, which keeps its size at any zoom."""

    point: np.ndarray
    text: str
    colour: str
    away: tuple[float, float] = (0, -1)  # the side of the point that it lies on
    is_filled: bool = False
    least_zoom: float = 0


type Mark = Line | Tag


def circle(centre: Iterable[float], radius: float, points: int = 32) -> np.ndarray:
    angles = np.linspace(0, 2 * np.pi, points + 1)
    return np.array(list(centre)) + radius * np.column_stack([np.cos(angles), np.sin(angles)])


def rim(mask: Mask) -> list[np.ndarray]:
    """A mask's closed edges, with the pixels' staircase straightened."""
    simple = (cv2.approxPolyDP(ring.astype(np.float32), 0.8, True)[:, 0] for ring in rings(mask))
    return [curves.closed(ring) for ring in simple]


def outline(
    filament: Filament, colour: str, dash: Dash = Dash.SOLID, width: float = 1.4
) -> list[Line]:
    if filament.outline not in _rims:
        _rims[filament.outline] = rim(filament.mask)
    return [Line(ring, colour, width, dash) for ring in _rims[filament.outline]]


def pixel_edges(filament: Filament, colour: str, dash: Dash) -> list[Line]:
    """The outline with every step of its pixels, for work with a brush."""
    return [Line(curves.closed(ring), colour, 1.4, dash) for ring in rings(filament.mask)]


def new_edges(old: Iterable[Filament], new: Iterable[Filament]) -> list[np.ndarray]:
    """The stretches of outline that an edit would make."""
    known = [curves.resampled(curves.closed(ring)) for one in old for ring in rings(one.mask)]
    stretches = []
    for ring in (ring for one in new for ring in rim(one.mask)):
        points = curves.resampled(ring)
        apart = curves.nearest(np.concatenate(known), points)[0] if known else np.inf
        is_new = np.convolve(np.broadcast_to(apart, len(points)) > 1.2, np.ones(5))[2:-2] > 0
        breaks = np.flatnonzero(np.diff(is_new)) + 1
        stretches += np.split(points, breaks)[0 if is_new[0] else 1 :: 2]
    return stretches


def state_style(filament: Filament, is_pending: bool) -> tuple[str, Dash, str]:
    """The colour, the dashes and the sign of a filament's state."""
    if not filament.in_scope:
        return palette.MUTED, Dash.DOTTED, "×"
    if is_pending:
        return palette.PENDING, Dash.DASHED, "?"
    return palette.ACCEPTED, Dash.SOLID, "✓"


def is_veiled(filament: Filament, blind: bool) -> bool:
    """In blind mode nothing may hint at a class until the person has chosen one."""
    return blind and filament.class_is_offered


def anatomy(filament: Filament, blind: bool, width: float = 1.8) -> list[Line]:
    """The spine in its class's colour, and then each barb in its bearing's."""

    def colour(chirality: Chirality) -> str:
        is_hidden = is_veiled(filament, blind)
        return palette.BEARINGS[Chirality.UNIDENTIFIABLE if is_hidden else chirality]

    lines = [Line(filament.spine, colour(filament.chirality), width)]
    for barb in filament.barbs:
        if barb.status is BarbStatus.UNCERTAIN:
            lines.append(Line(barb.line, palette.MUTED, width, Dash.DOTTED))
        else:
            lines.append(Line(barb.line, colour(barb.bearing), width))
    return lines


def bearings(filament: Filament, blind: bool) -> list[Tag]:
    """L or R beyond each barb that counts, and ? beyond an uncertain one."""
    tags = []
    for barb in () if is_veiled(filament, blind) else filament.barbs:
        away = tuple(curves.unit(barb.line[1] - barb.line[0]))
        if barb.status is BarbStatus.UNCERTAIN:
            tags.append(Tag(barb.line[1], "?", palette.MUTED, away, least_zoom=AFAR))
        elif barb.bearing.sign:
            colour = palette.BEARINGS[barb.bearing]
            tags.append(Tag(barb.line[1], barb.bearing.word[0], colour, away, least_zoom=AFAR))
    return tags


def number(filament: Filament, place: int, is_pending: bool, is_selected: bool, blind: bool) -> Tag:
    """Above the filament, where it hides none of it. If selected, with its class."""
    edge = filament.mask.rim
    colour, _, sign = state_style(filament, is_pending)
    names_class = is_selected and filament.in_scope and not is_veiled(filament, blind)
    words = str(place), filament.chirality.word * names_class, sign * (sign != "?" or names_class)
    text = " ".join(filter(None, words))
    return Tag(edge[edge[:, 1].argmin()], text, colour, is_filled=is_selected)


def ghosts(filament: Filament, offered: Iterable[Barb], blind: bool) -> list[Line]:
    """A small ring at each tip, and dots to it. Their slant would give the bearing away."""
    lines, scale = [], filament.outline.scale
    for ghost in offered:
        lines.append(Line(circle(ghost.tip, 1.5 * scale, 16), palette.SUGGESTED, 2))
        if not is_veiled(filament, blind):
            lines.append(Line(ghost.line, palette.SUGGESTED, 1.2, Dash.DOTTED, is_edged=False))
    return lines


def streaks(filament: Filament, blind: bool) -> list[Line]:
    """The fibrils behind a suggested class, whichever way they bear, until it is decided."""
    if blind or not (filament.evidence and filament.class_is_offered and filament.chirality.sign):
        return []
    return [  # a line on each side, so that none is taken for a barb
        Line(
            one.line + side * curves.normals(one.line),
            palette.BEARINGS[one.bearing],
            1.2,
            is_edged=False,
            least_zoom=1.5,
        )
        for one in filament.evidence.streaks
        for side in (-filament.outline.scale, filament.outline.scale)
    ]


def ring(around: Barb | Filament, scale: float) -> list[Line]:
    if isinstance(around, Barb):
        return [Line(circle(around.tip, 5 * scale), palette.CURSOR)]
    return [Line(edge, palette.CURSOR) for edge in rim(around.mask.grown(6 * scale))]


def arrow(stroke: np.ndarray, colour: str) -> list[Line]:
    back = curves.unit(stroke[-2] - stroke[-1]) * min(curves.length(stroke) / 4, 6)
    aside = back[::-1] * (-0.6, 0.6)
    head = stroke[-1] + np.array([back + aside, (0, 0), back - aside])
    return [Line(stroke, colour, 3), Line(head, colour, 3)]


def guide(disk: Disk) -> list[Line]:
    """The meridians 70° east and west, beyond which MAGFiLO's annotators left filaments out."""
    meridians = circle((0, 0), disk.radius, 240) * (np.sin(FARTHEST_ANGLE), 1) + (disk.x, disk.y)
    return [Line(meridians, palette.MUTED, 1, Dash.DOTTED, is_edged=False)]
