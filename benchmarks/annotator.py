"""A simulated annotator brings proposals to the human labels, through the product's gestures.

It knows the answer. A filament is finished at IoU 0.8 with every barb of the human outline in
the polygon. It picks the gesture that would help most if made perfectly, makes it with a shaky
hand, and undoes it if it did harm. Every attempt counts. See held_out.py for the models.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from hand import CAREFUL, REACH, ROUGH, SAME_TIP, barb_stroke, edge_strokes, lacking, shaky
from held_out import IS_FIRST_RELEASE, Editor, each_frame, gestures

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Barb, Filament, Mask, Outline, curves, edits
from napari_edgeattnet.filaments.mask import depth
from napari_edgeattnet.filaments.spine import find_spine

GOAL = 0.8
PATIENCE, TRIES = 20, 5  # for a filament's outline, and for each barb
WORTH_A_KEY = 0.01  # of IoU


class Move(NamedTuple):
    """A gesture, and the stroke that makes it. One without a stroke is a key or a click."""

    make: Callable[..., gestures.Gesture]
    stroke: np.ndarray | None = None
    shake: float = CAREFUL


class Annotator:
    def __init__(self, editor: Editor, seed: int = 0) -> None:
        self.editor, self.random = editor, np.random.default_rng(seed)
        self.finished: set[str] = set()
        self.counts = Counter()

    def correct(self, truth: Sequence[Filament]) -> list[Counter]:
        """What each true filament took: strokes, the pixels that they ran, and keys and clicks."""
        efforts = [self._finish(true) for true in truth]
        for false in [one for one in self.editor.labels.filaments if one.id not in self.finished]:
            self.editor.update("delete", false)
            efforts[-1]["keys"] += 1
        return efforts

    def _finish(self, true: Filament) -> Counter:
        self.true, self.wanted, self.counts = true, _bare_barbs(true.outline), Counter()
        tries = Counter()
        while True:
            self.editor.select(self.current)
            barb = next((barb for barb in self.lacking if tries[barb] < TRIES), None)
            if self.iou < GOAL and tries["outline"] < PATIENCE:
                tries["outline"] += 1 if self._improve_outline() else PATIENCE
            elif barb and self.current:
                self._add_barb(barb, tries[barb])
                tries[barb] += 1
            else:
                break
        current = self.current
        self.counts.update(
            filaments=1,
            finished=int(self.iou >= GOAL and not self.lacking),
            outlined=int(self.iou >= GOAL),
            barbs=len(self.wanted),
            barbs_lacking=len(self.lacking),
            keys=int(current is None or current.chirality != true.chirality),
        )
        self.finished |= {current.id} if current else set()
        return self.counts

    @property
    def current(self) -> Filament | None:
        free = (one for one in self.editor.labels.filaments if one.id not in self.finished)
        touching = (one for one in free if one.mask.shared_area(self.true.mask))
        return max(touching, key=lambda one: one.mask.iou(self.true.mask), default=None)

    @property
    def iou(self) -> float:
        return self.current.mask.iou(self.true.mask) if self.current else 0

    @property
    def lacking(self) -> list[Barb]:
        return lacking(self.wanted, _bare_barbs(self.current.outline) if self.current else ())

    def _make(self, move: Move, kind: str, is_worse: Callable[[], bool]) -> None:
        stroke = move.stroke
        if stroke is None:
            self.counts["keys"] += 1
        else:
            self.counts.update({"strokes": 1, kind: 1, "pixels": round(curves.length(stroke))})
            stroke = shaky(stroke, move.shake, self.random)
        with suppress(InputError):
            before, gesture = self.editor.labels, move.make(stroke)
            gesture.apply(self.editor)
            self.counts["keys"] += gesture.name == "forced"
            if self.editor.labels is not before and is_worse():
                self.editor.undo()
                self.counts["keys"] += 1

    def _improve_outline(self) -> bool:
        before, moves = self.iou, list(self._outline_moves())
        gains = [self._promise(move) - before for move in moves]
        best = int(np.argmax(gains))
        keys = [place for place, move in enumerate(moves) if move.stroke is None]
        if keys and gains[key := max(keys, key=gains.__getitem__)] > max(
            WORTH_A_KEY, gains[best] / 2
        ):
            best = key
        if gains[best] > 0:
            self._make(moves[best], "outline strokes", lambda: self.iou < before)
        return gains[best] > 0

    def _promise(self, move: Move) -> float:
        try:
            result = move.make(move.stroke).result()
        except InputError:
            return 0
        return max((one.mask.iou(self.true.mask) for one in result), default=0)

    def _outline_moves(self) -> Iterator[Move]:
        editor, current, true = self.editor, self.current, self.true
        spine, body = curves.resampled(true.spine), partial(self._shape, "BODY")
        if current is None:
            yield Move(body, spine, ROUGH)
            for faint in editor.faint:
                if faint.mask.shared_area(true.mask):
                    yield _key((), lambda faint=faint: faint)
            return
        if self.iou < 0.7:
            yield Move(self._retrace, spine, ROUGH)
        for edit in (edits.tighten, edits.loosen):
            yield _key((current,), partial(edit, current, editor.stages.contrast))
        for other in editor.labels.filaments:
            is_free = other is not current and other.id not in self.finished
            if is_free and other.mask.shared_area(true.mask):
                yield Move(
                    body, np.array([one.spine[len(one.spine) // 2] for one in (current, other)])
                )
        beyond = np.flatnonzero(~current.mask.grown(5).contains(spine))
        for run in np.split(beyond, np.flatnonzero(np.diff(beyond) > 1) + 1):
            if len(run) > 15:  # extend over a stretch that is missing
                yield Move(body, spine[max(0, run[0] - 15) : run[-1] + 15], ROUGH)
        for end, outwards in ((0, -1), (-1, 1)):
            along = curves.tangents(spine)[end]
            if current.mask.grown(4).contains(spine[end] + 10 * outwards * along)[0]:
                across = along[::-1] * (-30, 30)
                yield Move(body, np.array([spine[end] - across, spine[end] + across]))
        yield from self._brush_moves(true.mask | current.mask)
        if not IS_FIRST_RELEASE:
            for stroke, _ in edge_strokes(true.mask, current.mask):
                yield Move(partial(self._shape, "EDGE"), stroke)

    def _brush_moves(self, within: Mask) -> Iterator[Move]:
        """Along the largest wrong pieces, with a brush as wide as each."""
        ours, theirs = self.current.mask, self.true.mask
        for mode, wrong in (("paint", theirs - ours), ("erase", ours - theirs)):
            wrong &= within
            for core in wrong.grown(-1).pieces(least=3)[:3] if wrong else ():
                piece = core.grown(1)
                width = round(
                    2 * np.percentile(depth(np.pad(piece.pixels, 1))[1:-1, 1:-1][piece.pixels], 90)
                )
                brush = partial(gestures.brush, self.editor, width=width, mode=mode)
                yield Move(brush, find_spine(piece))

    def _add_barb(self, barb: Barb, tries: int) -> None:
        """A ghost if there is one; then a drag; and where that does not show, the brush."""
        before, near = len(self.lacking), Mask.of_stroke(barb.line, 24)
        ghost = None if tries or IS_FIRST_RELEASE else self._ghost_of(barb)
        if ghost:
            self.counts["ghosts"] += 1
            contrast = self.editor.stages.contrast
            move = _key(
                (self.current,), partial(edits.add_barb, self.current, *ghost.line, contrast)
            )
        else:
            move = Move(partial(self._shape, "BARB"), barb_stroke(barb, self.current.mask))
        if tries % 3 and (IS_FIRST_RELEASE or tries > 1):
            move = max(self._brush_moves(near), key=self._promise, default=move)
        self._make(move, "barb strokes", lambda: len(self.lacking) > before)

    def _ghost_of(self, barb: Barb) -> Barb | None:
        self.editor.find_ghosts()
        apart = {one: np.linalg.norm(np.subtract(one.tip, barb.tip)) for one in self.editor.ghosts}
        return min((one for one in apart if apart[one] <= SAME_TIP), key=apart.get, default=None)

    def _shape(self, meant: str, stroke: np.ndarray) -> gestures.Gesture:
        """Shape's own guess; if the preview names another kind of gesture, a modifier is held."""
        guess = gestures.shape(self.editor, stroke, REACH)
        kind = {"redraw edge": "EDGE", "add barb": "BARB", "aim barb": "", "carve": ""}
        if IS_FIRST_RELEASE or kind.get(guess.name, "BODY") == meant:
            return guess
        forced = gestures.shape(self.editor, stroke, REACH, gestures.Force[meant])
        return gestures.Gesture("forced", forced.old, forced.result)

    def _retrace(self, stroke: np.ndarray) -> gestures.Gesture:
        """As deleting it and tracing it does."""
        editor, current = self.editor, self.current
        analysis = editor.look if IS_FIRST_RELEASE else editor.analysis
        avoid = editor.neighbours_of(current, near=self.true.mask.box.grown(80))
        traced = edits.draw(analysis.trace(stroke, avoid), editor.frame.shape, current.model)
        return gestures.Gesture("forced", (current,), lambda: [traced])


@lru_cache(8)
def _bare_barbs(outline: Outline) -> Sequence[Barb]:
    """Without the marks, which other tools do not read."""
    return Filament(outline).barbs


def _key(old: tuple[Filament, ...], edit: Callable[[], Filament]) -> Move:
    return Move(lambda _: gestures.Gesture("key", old, lambda: [edit()]))


def report(every: int = 1) -> None:
    efforts = [
        effort
        for record, editor, _ in each_frame(every)
        for effort in Annotator(editor).correct(record.labels.filaments)
    ]
    total = sum(efforts, Counter())
    count = total["filaments"]
    print(
        f"{count} filaments: {total['finished'] / count:.0%} finished; "
        f"{total['outlined'] / count:.0%} at IoU {GOAL}; "
        f"{1 - total['barbs_lacking'] / total['barbs']:.0%} of {total['barbs']} barbs shown"
    )
    for name in ("strokes", "outline strokes", "barb strokes", "pixels", "keys", "ghosts"):
        median = np.median([effort[name] for effort in efforts])
        print(f"{name.capitalize()} for each: mean {total[name] / count:.2f}, median {median:g}")


if __name__ == "__main__":
    report()
