"""Filaments as coloured line segments. Nothing here knows napari."""

from collections.abc import Iterable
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

# After Okabe and Ito, so that colour-blind eyes can tell them apart.
PENDING, ACCEPTED, CURSOR, FAINT, MUTED = "#F0E442", "#00E0A8", "#FFFFFF", "#F8A0D8", "#C8C8C8"
DIMMED = "70"  # the opacity of all outlines but the selected one
BEARINGS = {
    Chirality.LEFT: "#56B4E9",
    Chirality.RIGHT: "#FF7A1A",
    Chirality.UNIDENTIFIABLE: "#F0F0F0",
}

_ANNOTATORS = ("#F0E442", "#FF66CC", "#8C9EFF", "#FFFFFF", "#D55E00", "#000000")

_traced: WeakKeyDictionary[Outline, np.ndarray] = WeakKeyDictionary()


class Lines(NamedTuple):
    segments: np.ndarray  # (n, 2 ends, x and y)
    colour: str


def segments(line: np.ndarray) -> np.ndarray:
    return np.stack([line[:-1], line[1:]], axis=1).astype(np.float32)


def dashes(line: np.ndarray, dash: float) -> np.ndarray:
    return segments(curves.resampled(line, dash))[::2]


def circle(centre: Iterable[float], radius: float, points: int = 32) -> np.ndarray:
    angles = np.linspace(0, 2 * np.pi, points + 1)
    return np.array(list(centre)) + radius * np.column_stack([np.cos(angles), np.sin(angles)])


def rim(mask: Mask) -> np.ndarray:
    """A mask's edge, with the pixels' staircase straightened."""
    simple = (cv2.approxPolyDP(ring.astype(np.float32), 0.8, True)[:, 0] for ring in rings(mask))
    return np.concatenate([segments(curves.closed(ring)) for ring in simple])


def outline(filament: Filament, colour: str, dashed: bool = False) -> Lines:
    if filament.outline not in _traced:
        _traced[filament.outline] = rim(filament.mask)
    found = _traced[filament.outline]
    return Lines(np.stack([found[:, 0], found.mean(axis=1)], axis=1) if dashed else found, colour)


def annotator_colour(number: int) -> str:
    return _ANNOTATORS[number % len(_ANNOTATORS)]


def state_colour(filament: Filament, is_pending: bool) -> str:
    return MUTED if not filament.in_scope else PENDING if is_pending else ACCEPTED


def is_veiled(filament: Filament, blind: bool) -> bool:
    """In blind mode nothing may hint at a class until the person has chosen one."""
    return blind and filament.class_is_offered


def anatomy(filament: Filament, blind: bool) -> list[Lines]:
    """The spine in its class's colour, and each barb in its bearing's."""

    def colour(chirality: Chirality) -> str:
        return BEARINGS[Chirality.UNIDENTIFIABLE if is_veiled(filament, blind) else chirality]

    lines = [Lines(segments(filament.spine), colour(filament.chirality))]
    for barb in filament.barbs:
        if barb.status is BarbStatus.UNCERTAIN:
            lines.append(Lines(dashes(barb.line, 2), MUTED))
        else:
            lines.append(Lines(segments(barb.line), colour(barb.bearing)))
    return lines


def ghosts(filament: Filament, offered: Iterable[Barb], blind: bool) -> list[Lines]:
    """A small ring at each tip, and dashes to it. Their slant would give the bearing away."""
    lines, scale = [], filament.outline.scale
    for ghost in offered:
        lines.append(Lines(segments(circle(ghost.tip, 1.5 * scale, 10)), FAINT))
        if not is_veiled(filament, blind):
            lines.append(Lines(dashes(ghost.line, 1.5 * scale), BEARINGS[ghost.bearing] + DIMMED))
    return lines


def streaks(filament: Filament, blind: bool) -> list[Lines]:
    """The threads behind a suggested class, whichever way they bear, until it is decided."""
    if blind or not (filament.evidence and filament.class_is_offered and filament.chirality.sign):
        return []
    lines = []
    for one in filament.evidence.streaks:  # a line on each side, so that none is taken for a barb
        aside = curves.normals(one.line) * filament.outline.scale
        lines.append(Lines(np.stack([one.line - aside, one.line + aside]), BEARINGS[one.bearing]))
    return lines


def ring(around: Barb | Filament, scale: float) -> Lines:
    if isinstance(around, Barb):
        return Lines(segments(circle(around.tip, 5 * scale)), CURSOR)
    return Lines(rim(around.mask.grown(6 * scale)), CURSOR)


def guide(disk: Disk) -> list[Lines]:
    """The meridians 70° east and west, beyond which MAGFiLO's annotators left filaments out."""
    meridians = circle((0, 0), disk.radius, 240) * (np.sin(FARTHEST_ANGLE), 1) + (disk.x, disk.y)
    return [Lines(segments(meridians)[::2], MUTED)]
