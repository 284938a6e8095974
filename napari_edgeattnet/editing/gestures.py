"""What a click or a stroke means, from where it starts and ends.

A stroke is an (n, 2) array of x, y. `reach` is how far a near miss still counts, in frame pixels.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from napari_edgeattnet.editing import commands
from napari_edgeattnet.editing.course import Course
from napari_edgeattnet.editing.editor import Editor, nearest
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Barb, Box, Decider, Filament, Mask, curves, edits

_BESIDE = 15  # GONG pixels from a filament, within which a stroke may be about its outline
_LONGEST_CUT = 150  # GONG pixels beyond the filament; a longer stroke traces a new one
_FAR_REACH = 14  # GONG pixels: a larger reach means that the view is zoomed out
_GHOST_RADIUS = 3  # GONG pixels around a ghost's tip, where a click always takes it


class Force(Enum):
    """What a person can tell the Shape tool, when its guess at a stroke is wrong."""

    EDGE = auto()  # redraw the edge
    BARB = auto()  # a barb if drawn outwards, and a notch if drawn inwards
    BODY = auto()  # trace, extend, split or merge


@dataclass(frozen=True)
class Gesture:
    """An edit that has not been made yet, so that it can be previewed."""

    name: str
    old: tuple[Filament, ...]
    result: Callable[[], list[Filament]]
    warning: str = ""
    is_quick: bool = True  # enough to work out while the mouse moves

    def apply(self, editor: Editor) -> str:
        return self.commit(editor, self.result())

    def commit(self, editor: Editor, new: list[Filament]) -> str:
        """`new` is the result, which may have been worked out on another thread."""
        labels = editor.labels
        if not self.old:
            labels = labels.adding(*new)
        elif not new:
            labels = edits.delete(labels, self.old[0])
        else:
            for other in self.old[1:]:
                labels = labels.replacing(other)
            labels = labels.replacing(self.old[0], *new)
        editor.commit(self.name, labels, new[0] if new else None)
        return f"{self.name.capitalize()}: saved. {self.warning}".strip()


def click(editor: Editor, point: np.ndarray, reach: float) -> str:
    """Take a ghost or a faint candidate, or select what is there."""
    if ghost := ghost_at(editor, point, reach):
        return commands.take_ghost(editor, ghost)
    if faint := candidate_at(editor, point, reach):
        return commands.take_candidate(editor, faint)
    editor.select(editor.filament_at(point, reach))
    return ""


def candidate_at(editor: Editor, point: np.ndarray, reach: float) -> Filament | None:
    """The faint candidate that is nearer to a point than any filament."""
    faint = nearest(editor.faint, point, reach)
    if faint and editor.filament_at(point, faint.mask.distance_to(point)) is None:
        return faint
    return None


def ghost_at(editor: Editor, point: np.ndarray, reach: float) -> Barb | None:
    """Seen from afar, ghosts crowd their filament, and a click on it is not meant for them."""
    scale = editor.frame.disk.scale
    ghost = min(editor.ghosts, key=lambda one: np.linalg.norm(point - one.tip), default=None)
    if ghost is None or reach > _FAR_REACH * scale:
        return None
    return ghost if np.linalg.norm(point - ghost.tip) <= max(reach, _GHOST_RADIUS * scale) else None


def wheel(editor: Editor, point: np.ndarray, *, looser: bool) -> str:
    """Loosen or tighten the selected filament around a point; far from it, as a whole."""
    filament, contrast = commands.selected(editor), editor.stages.contrast
    if filament.mask.distance_to(point) > _BESIDE * editor.frame.disk.scale:
        return commands.refit(editor, looser=looser)
    at = filament.mask.rim[curves.nearest(filament.mask.rim, point)[1]]
    if looser:
        avoid = editor.neighbours_of(filament, near=filament.mask.box.grown(4))
        editor.update("loosen", filament, edits.loosen(filament, contrast, avoid, at))
    else:
        editor.update("tighten", filament, edits.tighten(filament, contrast, at))
    return f"{'Loosened' if looser else 'Tightened'} around the cursor."


def barb_at(editor: Editor, point: np.ndarray, reach: float) -> tuple[Filament, Barb] | None:
    filament = editor.filament_at(point, reach + 2)
    barb = min(
        filament.barbs if filament else (), key=lambda one: one.distance_to(point), default=None
    )
    if filament and barb and barb.distance_to(point) <= max(reach, barb.width / 2 + 1):
        return filament, barb
    return None


def brush(editor: Editor, stroke: np.ndarray, width: float, mode: str) -> Gesture:
    """Paint or erase on the selected filament (or the one under the stroke), or paint a new one."""
    pixels = Mask.of_stroke(stroke, width)
    touched = (one for one in editor.labels.filaments if one.mask.shared_area(pixels))
    filament = None if mode == "new" else editor.selected or next(touched, None)
    if mode == "erase":
        if filament is None or not filament.mask.shared_area(pixels):
            raise InputError("The eraser works on the selected filament, and did not touch it.")
        is_all = not filament.mask - pixels
        return Gesture(
            "erase", (filament,), lambda: [] if is_all else [edits.erase(filament, pixels)]
        )
    if filament is None:
        return Gesture("new filament", (), lambda: [edits.draw(pixels, editor.frame.shape)])
    return Gesture("paint", (filament,), lambda: [edits.paint(filament, pixels)])


def spine(editor: Editor, stroke: np.ndarray, reach: float) -> Gesture:
    """Pull the spine aside, or draw it anew along the filament."""
    filament = editor.filament_at(stroke[0], reach) or editor.selected
    if filament is None:
        raise InputError("Start on a filament to move or redraw its spine.")
    old = curves.resampled(filament.spine)
    _, (start, end) = curves.nearest(old, stroke[[0, -1]])
    if abs(end - start) < len(old) / 3 and curves.length(stroke) < 0.7 * len(old):
        return Gesture(
            "move spine", (filament,), lambda: [edits.drag_spine(filament, *stroke[[0, -1]])]
        )
    return Gesture("redraw spine", (filament,), lambda: [edits.draw_spine(filament, stroke)])


def shape(editor: Editor, stroke: np.ndarray, reach: float, force: Force | None = None) -> Gesture:
    """Redraw an edge, add or aim a barb, carve, trace, retrace, extend, split or merge."""
    stroke, contrast = curves.resampled(stroke), editor.stages.contrast
    first, last = (editor.filament_at(point, min(reach, 3)) for point in stroke[[0, -1]])
    near, beside = Box.around(stroke).grown(80), _beside(editor, stroke)
    course = Course(beside, stroke) if beside else None
    if force in (Force.EDGE, Force.BARB):
        if course is None:
            raise InputError("Draw that on a filament's outline.")
        return _on_outline(editor, course, force)
    is_edge = bool(course and not force and course.follows_edge)
    held = None if force else tip_at(editor, stroke[0], reach)
    if held and not (is_edge and len(stroke) > 2 * curves.length(held[1].line)):
        owner, barb = held
        avoid = editor.neighbours_of(owner, near=near)
        return Gesture(
            "aim barb", (owner,), lambda: [edits.aim_barb(owner, barb, stroke[-1], contrast, avoid)]
        )
    if course and is_edge:
        return _on_outline(editor, course, Force.EDGE)
    if first and last and first is not last:
        return _merge(editor, first, last, near)
    if crossed := _crossed(editor, stroke):
        return Gesture("split", (crossed,), lambda: edits.split(crossed, stroke))
    filament = first or last or _followed(editor, stroke)
    if filament is None:
        model = editor.analysis.model_name if editor.analysis else None
        return Gesture(
            "trace",
            (),
            lambda: [edits.draw(_traced(editor, stroke), editor.frame.shape, model)],
            is_quick=False,
        )
    course = course if course and filament is beside else Course(filament, stroke)
    if (first or last) and not force and course.passes_through_side and not course.keeps_to_spine:
        return _on_outline(editor, course, Force.BARB)
    if filament.outline_by is Decider.MODEL and course.follows_most_of_spine:
        return Gesture(
            "retrace",
            (filament,),
            lambda: [filament.reshaped(_traced(editor, stroke, filament))],
            is_quick=False,
        )
    return Gesture(
        "extend", (filament,), lambda: [_extended(editor, filament, stroke)], is_quick=False
    )


def _on_outline(editor: Editor, course: Course, kind: Force) -> Gesture:
    filament, stroke, contrast = course.filament, course.stroke, editor.stages.contrast
    avoid = editor.neighbours_of(filament, near=Box.around(stroke).grown(30))
    if kind is Force.EDGE:
        return Gesture(
            "redraw edge", (filament,), lambda: [edits.redraw(filament, stroke, contrast, avoid)]
        )
    if course.heads_inwards:
        return Gesture("carve", (filament,), lambda: [edits.carve(filament, stroke, contrast)])
    return Gesture(
        "add barb",
        (filament,),
        lambda: [edits.add_barb(filament, stroke[0], stroke[-1], contrast, avoid)],
    )


def _beside(editor: Editor, stroke: np.ndarray) -> Filament | None:
    """The filament whose outline lies nearest to both ends of a stroke."""
    ends = stroke[[0, -1]]
    found = [editor.filament_at(point, _BESIDE * editor.frame.disk.scale) for point in ends]
    return min(
        filter(None, found), key=lambda one: sum(map(one.mask.distance_to, ends)), default=None
    )


def tip_at(editor: Editor, point: np.ndarray, reach: float) -> tuple[Filament, Barb] | None:
    held = barb_at(editor, point, reach)
    grip = held and min(max(reach, 3), curves.length(held[1].line) / 2)
    return held if held and grip and np.linalg.norm(point - held[1].tip) <= grip else None


def _merge(editor: Editor, first: Filament, second: Filament, near: Box) -> Gesture:
    avoid = editor.neighbours_of(first, second, near=near)
    opposite = first.chirality.sign * second.chirality.sign < 0
    return Gesture(
        "merge",
        (first, second),
        lambda: [edits.merge(first, second, editor.stages.contrast, avoid)],
        "Their classes were opposite: are they really one filament?" if opposite else "",
    )


def _crossed(editor: Editor, stroke: np.ndarray) -> Filament | None:
    """The filament that a short stroke runs right across."""
    if len(stroke) > 3 * _LONGEST_CUT * editor.frame.disk.scale:
        return None
    for filament in sorted(editor.labels.filaments, key=lambda one: one is not editor.selected):
        inside = filament.mask.contains(stroke)
        if (
            inside.any()
            and not inside[[0, -1]].any()
            and np.sum(~inside) <= _LONGEST_CUT * editor.frame.disk.scale
        ):
            line = curves.resampled(filament.automatic_spine)
            distances, indices = curves.nearest(line, stroke)
            along = curves.tangents(line)[indices[distances.argmin()]]
            is_across = abs(curves.cross(along, curves.unit(stroke[-1] - stroke[0]))) > 0.5
            if is_across and distances.min() < 2:
                return filament
    return None


def _followed(editor: Editor, stroke: np.ndarray) -> Filament | None:
    """The filament that a good part of the stroke runs along."""
    shares = {one: one.mask.contains(stroke).mean() for one in editor.labels.filaments}
    return max((one for one in shares if shares[one] > 0.25), key=shares.__getitem__, default=None)


def _traced(editor: Editor, stroke: np.ndarray, *own: Filament) -> Mask:
    if editor.analysis is None:
        raise InputError(
            "Tracing needs the model, which is not ready; paint with <key:new> instead."
        )
    return editor.analysis.trace(
        stroke, editor.neighbours_of(*own, near=Box.around(stroke).grown(80))
    )


def _extended(editor: Editor, filament: Filament, stroke: np.ndarray) -> Filament:
    if filament.mask.contains(stroke).all():
        raise InputError("Drag from the filament to beyond its outline.")
    return edits.extend(filament, _traced(editor, stroke, filament), editor.stages.contrast)
