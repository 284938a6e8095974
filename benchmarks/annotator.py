"""A simulated annotator brings proposals to the human labels, through the product's gestures.

It knows the answer. It picks the gesture that would help most if made perfectly, makes it with a
shaky hand, and undoes it if it did harm. Every attempt and every undo counts.
"""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
from real_data import MODEL, file_of, records

from napari_edgeattnet.coco import Record
from napari_edgeattnet.editing import Editor, gestures
from napari_edgeattnet.editing.analysis import analyse
from napari_edgeattnet.editing.gestures import Gesture
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.evaluation.anatomy import missing_barbs
from napari_edgeattnet.filaments import Barb, Filament, Mask, curves, edits
from napari_edgeattnet.filaments.mask import depth
from napari_edgeattnet.filaments.spine import find_spine
from napari_edgeattnet.project import Project

GOAL, PATIENCE, REACH = 0.75, 12, 2
ROUGH, CAREFUL = 3, 1.5  # jitter in frame pixels: long strokes, and work zoomed in
Hand = Callable[[np.ndarray, float], np.ndarray]


class Effort(NamedTuple):
    outline: int  # gestures
    reached: bool
    missing_barbs: int
    barb_gestures: int
    barbs_left: int
    wrong_class: bool


class Annotator:
    def __init__(self, editor: Editor, seed: int = 0) -> None:
        self.editor, self.random = editor, np.random.default_rng(seed)
        self.owners: dict[str, Filament] = {}  # the true filament that each finished one is for

    def correct(self, truth: Sequence[Filament]) -> tuple[list[Effort], int]:
        """All outlines, then deleting what is left over, then the barbs."""
        outlines = [(self._fit_outline(true), self._iou(true) >= GOAL) for true in truth]
        false = [one for one in self.editor.labels.filaments if one.id not in self.owners]
        for one in false:
            self.editor.update("delete", one)
        efforts = []
        for true, outline in zip(truth, outlines, strict=True):
            missing, barb_gestures, left = (
                self._missing(true),
                self._add_barbs(true),
                self._missing(true),
            )
            current = self._current(true)
            is_wrong = current is None or current.chirality != true.chirality
            efforts.append(Effort(*outline, len(missing), barb_gestures, len(left), is_wrong))
        return efforts, len(false)

    def _missing(self, true: Filament) -> list[Barb]:
        current = self._current(true)
        return missing_barbs(true.barbs, current.barbs if current else ())

    def _current(self, true: Filament) -> Filament | None:
        free = (
            one for one in self.editor.labels.filaments if self.owners.get(one.id, true) is true
        )
        touching = (one for one in free if one.mask.shared_area(true.mask))
        return max(touching, key=lambda one: one.mask.iou(true.mask), default=None)

    def _iou(self, true: Filament) -> float:
        current = self._current(true)
        return current.mask.iou(true.mask) if current else 0

    def _shaky(self, stroke: np.ndarray, jitter: float) -> np.ndarray:
        return curves.shaken(stroke, jitter, self.random)

    def _fit_outline(self, true: Filament) -> int:
        count = 0
        while (before := self._iou(true)) < GOAL and count < PATIENCE:
            self.editor.select(self._current(true))
            options = list(self._options(true))
            gains = [(_promise(option, true) - before) / cost for cost, option in options]
            cost, option = options[int(np.argmax(gains))]
            if max(gains) <= 0:
                count = PATIENCE
                break
            count += cost
            with suppress(InputError):
                option(self._shaky).apply(self.editor)
            if self._iou(true) < before:
                self.editor.undo()
                count += 1
        if current := self._current(true):
            self.owners[current.id] = true
        return count

    def _options(self, true: Filament) -> Iterator[tuple[int, Callable[[Hand], Gesture]]]:
        editor, current, spine = self.editor, self._current(true), curves.resampled(true.spine)

        def shape(stroke: np.ndarray, jitter: float, hand: Hand) -> Gesture:
            return gestures.shape(editor, hand(stroke, jitter), REACH)

        def brush(piece: Mask, mode: str, hand: Hand) -> Gesture:
            stroke = hand(find_spine(piece), CAREFUL)
            width = 2 * np.percentile(depth(np.pad(piece.pixels, 1))[1:-1, 1:-1][piece.pixels], 90)
            return gestures.brush(editor, stroke, round(width), mode)

        def key(edit: Callable[[], Filament], old: tuple[Filament, ...], _hand: Hand) -> Gesture:
            return Gesture("key", old, lambda: [edit()])

        def retrace(hand: Hand) -> Gesture:
            mask = editor.analysis.trace(
                hand(spine, ROUGH), editor.neighbours_of(current, near=near)
            )
            return Gesture(
                "trace", (current,), lambda: [edits.draw(mask, editor.frame.shape, MODEL)]
            )

        near = true.mask.box.grown(80)
        yield 1, partial(shape, spine, ROUGH)
        for faint in editor.faint:
            if current is None and faint.mask.shared_area(true.mask):
                yield 1, partial(key, lambda faint=faint: faint, ())
        if current is None:
            return
        yield 2, retrace  # delete it, then trace
        for edit in (edits.tighten, edits.loosen):
            yield 1, partial(key, partial(edit, current, editor.stages.contrast), (current,))
        for other in editor.labels.filaments:
            is_free = other is not current and other.id not in self.owners
            if is_free and other.mask.shared_area(true.mask):
                ends = [one.spine[len(one.spine) // 2] for one in (current, other)]
                yield 1, partial(shape, np.array(ends), CAREFUL)
        beyond = np.flatnonzero(~current.mask.grown(5).contains(spine))
        for run in np.split(beyond, np.flatnonzero(np.diff(beyond) > 1) + 1):
            if len(run) > 15:  # extend over a stretch that is missing
                yield 1, partial(shape, spine[max(0, run[0] - 15) : run[-1] + 15], ROUGH)
        for end in (0, -1):
            across = curves.tangents(spine)[end, ::-1] * (-30, 30)
            yield 1, partial(shape, np.array([spine[end] - across, spine[end] + across]), CAREFUL)
        for mode, wrong in (
            ("paint", true.mask - current.mask),
            ("erase", current.mask - true.mask),
        ):
            for piece in wrong.grown(-1).pieces(least=3)[:3]:
                yield 1, partial(brush, piece.grown(1), mode)

    def _add_barbs(self, true: Filament) -> int:
        count, tries = 0, dict.fromkeys(true.barbs, 0)
        while current := self._current(true):
            missing = missing_barbs(true.barbs, current.barbs)
            barb = next((barb for barb in missing if tries[barb] < 3), None)
            if barb is None:
                break
            tries[barb] += 1
            count += 1
            self.editor.select(current)
            # A person starts well inside the body, on the barb's line.
            body = (current.mask.grown(-2) or current.mask).points
            behind = barb.root - 5 * curves.unit(np.subtract(barb.tip, barb.root))
            start = body[curves.nearest(body, behind)[1]]
            stroke = np.array([start, barb.tip]) + self.random.normal(0, CAREFUL, (2, 2))
            with suppress(InputError):
                gestures.shape(self.editor, stroke, REACH).apply(self.editor)
                after = self._current(true)
                if not after or len(missing_barbs(true.barbs, after.barbs)) >= len(missing):
                    self.editor.undo()
                    count += 1
        return count


def _promise(option: Callable[[Hand], Gesture], true: Filament) -> float:
    try:
        result = option(lambda stroke, _jitter: stroke).result()
    except InputError:
        return 0
    return max((one.mask.iou(true.mask) for one in result), default=0)


def proposed(record: Record, project: Project) -> Editor:
    editor = Editor(project, file_of(record), "simulated")
    editor.receive(analyse(editor.stages, MODEL, None), renew=False)
    return editor


def annotate(editor: Editor, record: Record, seed: int = 0) -> tuple[list[Effort], int]:
    """The effort for each filament, and how many false proposals are left to delete."""
    return Annotator(editor, seed).correct(record.labels.filaments)


def report() -> None:
    with tempfile.TemporaryDirectory() as folder:
        results = [annotate(proposed(one, Project(folder)), one) for one in records(test=True)]
    outline, reached, missing, for_barbs, left, wrong = np.array(
        [effort for efforts, _ in results for effort in efforts]
    ).T
    false = sum(count for _, count in results)
    print(
        f"{len(outline)} filaments; {reached.mean():.0%} reached IoU {GOAL} in {PATIENCE} gestures"
    )
    print(f"Gestures to that IoU: median {np.median(outline)}, mean {outline.mean():.2f}")
    print(f"Missing barbs: {missing.sum()}, of which {left.sum()} could not be added")
    print(f"Gestures for each missing barb: {for_barbs.sum() / missing.sum():.2f}")
    print(
        f"Class keys for each filament: {wrong.mean():.2f}; deletions: {false / len(outline):.2f}"
    )


if __name__ == "__main__":
    report()
