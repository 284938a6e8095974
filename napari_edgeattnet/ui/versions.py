"""What a reviewer is shown of the annotators' work: one version in each pane."""

from collections.abc import Sequence

import numpy as np

from napari_edgeattnet.filaments import Box, Filament
from napari_edgeattnet.review.comparison import Comparison
from napari_edgeattnet.ui import drawing, palette
from napari_edgeattnet.ui.drawing import Line, Mark
from napari_edgeattnet.ui.keymap import Keymap
from napari_edgeattnet.ui.stages import Pane
from napari_edgeattnet.wording import counted


def panes(comparison: Comparison, picture: np.ndarray, keymap: Keymap) -> list[Pane]:
    """At a place, only what each annotator drew there; otherwise all of their outlines."""
    found, here = [], comparison.here
    for number, (name, filaments) in enumerate(comparison.sides.items(), 1):
        version = here.versions[name] if here else filaments
        marks: list[Mark] = []
        for one in version:
            marks += drawing.outline(one, palette.ACCEPTED, width=1.2)
            if here:
                marks += [*drawing.anatomy(one, blind=False), *drawing.bearings(one, blind=False)]
        title = f"{name}: {_in_words(version) if here else counted(len(version), 'filament')}"
        if here and (key := keymap.keys.get(f"take_{number}")):
            title = f"[{key[0]}] {title}"
        found.append(Pane(title, picture, marks=tuple(marks)))
    return found


def _in_words(version: Sequence[Filament]) -> str:
    if len(version) == 1:
        return f"{version[0].chirality.word}, {counted(len(version[0].barbs), 'barb')}"
    return ", ".join(one.chirality.word for one in version) or "nothing here"


def disputes(comparison: Comparison) -> list[Line]:
    """Corners around the place in dispute; with none chosen, around each."""
    here = comparison.here
    shown = (one for one in comparison.disagreements if here is None or one is here)
    return [line for place in shown for line in _corners(place.mask.box.grown(10))]


def _corners(box: Box) -> list[Line]:
    arm = min(*box.shape, 75) / 3
    return [
        Line(np.array([(x + across, y), (x, y), (x, y + down)]), palette.DISPUTED, 2)
        for x, across in ((box.x0, arm), (box.x1, -arm))
        for y, down in ((box.y0, arm), (box.y1, -arm))
    ]
