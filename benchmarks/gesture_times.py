"""Each gesture, from letting go until it is saved and checked, with no window.

They are made at many places on the three human outlines whose length is nearest 600 px, among
the other labels of their frames. Times are CPU time on one thread, and beside them wall time.
"""

import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np
import torch
from folds import RECORDS
from hand import REACH
from held_out import IS_FIRST_RELEASE, Editor, Project, commands, gestures, proposed

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Chirality, Filament, Labels, curves, edits

LENGTH, PLACES = 600, np.linspace(0.1, 0.9, 9)


def moves(editor: Editor, filament: Filament, share: float) -> dict[str, Callable[[], object]]:
    spine, contrast = curves.resampled(filament.spine), editor.stages.contrast
    place, barb = int(share * len(spine)), filament.barbs[int(share * len(filament.barbs))]
    middle, aside = spine[place], curves.tangents(spine)[place, ::-1] * (-1, 1)
    ray = middle + np.arange(80)[:, None] * aside
    edge = ray[filament.mask.contains(ray).argmin()]
    analysis = editor.look if IS_FIRST_RELEASE else editor.analysis

    def edit(function: Callable[..., Filament], *given: object) -> Callable[[], None]:
        return lambda: editor.update("edit", filament, function(filament, *given))

    def shape(*stroke: np.ndarray, force: str = "") -> Callable[[], str]:
        held = [gestures.Force[force]] if force and not IS_FIRST_RELEASE else []
        return lambda: gestures.shape(editor, np.array(stroke), REACH, *held).apply(editor)

    def trace() -> None:
        traced = analysis.trace(spine, filament.mask - filament.mask)
        editor.update("trace", filament, edits.draw(traced, editor.frame.shape))

    found = {
        "Add a barb": shape(middle, edge + 10 * aside, force="BARB"),
        "Add a barb that the outline hid": edit(edits.add_barb, middle, edge - aside, contrast),
        "Re-aim a barb": edit(edits.aim_barb, barb, np.add(barb.tip, 5), contrast),
        "Remove a barb": edit(edits.remove_barb, barb),
        "Doubt a barb": edit(edits.doubt_barb, barb),
        "Split": shape(edge + 5 * aside, middle - 50 * aside, force="BODY"),
        "Paint": lambda: gestures.brush(editor, ray[:40], 8, "paint").apply(editor),
        "Tighten": partial(commands.refit, editor, looser=False),
        "Loosen": partial(commands.refit, editor, looser=True),
        "Move the spine": edit(edits.drag_spine, middle, middle + 6 * aside),
        "Set the class": partial(commands.set_class, editor, Chirality.LEFT),
        "Trace (network)": trace,
        "Extend (network)": shape(spine[-20], 3 * spine[-1] - 2 * spine[-20], force="BODY"),
    }
    if not IS_FIRST_RELEASE:
        rim = filament.mask.rim
        stretch = np.roll(rim, -curves.nearest(rim, edge)[1], axis=0)[:120:8] + 3 * aside
        found |= {
            "Redraw an edge": shape(*stretch, force="EDGE"),
            "Carve": shape(edge + 6 * aside, (edge + middle) / 2, force="BARB"),
            "Tighten at the cursor": partial(gestures.wheel, editor, edge, looser=False),
            "Seek ghosts (network)": partial(analysis.suggest_barbs, filament),
        }
    return found


def timed(editor: Editor, move: Callable[[], object]) -> np.ndarray:
    before, started = editor.labels, np.array([time.process_time(), time.perf_counter()])
    move()
    editor.faults()
    spent = 1000 * ([time.process_time(), time.perf_counter()] - started)
    if editor.labels is not before:
        editor.undo()
    return spent


def main() -> None:
    torch.set_num_threads(1)
    labelled = [(record, one) for record in RECORDS.values() for one in record.labels.filaments]
    labelled.sort(key=lambda pair: abs(curves.length(pair[1].spine) - LENGTH))
    times = defaultdict(list)
    for record, chosen in labelled[:3]:
        with tempfile.TemporaryDirectory() as folder:
            editor, labels = proposed(record, Project(folder)), record.labels.filaments
            drawn = tuple(edits.draw(one.mask, editor.frame.shape) for one in labels)
            editor.commit("draw", Labels(drawn))
            filament = editor.labels.filaments[labels.index(chosen)]
            editor.faults()
            for share in PLACES:
                for title, move in moves(editor, filament, share).items():
                    editor.select(filament)
                    with suppress(InputError):
                        times[title].append(timed(editor, move))
    baseline = np.median(times["Paint"], axis=0)[0]
    print(f"{'ms':<32}{'n':>3}{'median':>8}{'90%':>6}{'wall':>6}  to Paint")
    for title, spent in times.items():
        (cpu, wall), slow = np.median(spent, axis=0), np.percentile(spent, 90, axis=0)[0]
        print(f"{title:<32}{len(spent):3}{cpu:8.0f}{slow:6.0f}{wall:6.0f}{cpu / baseline:10.2f}")


if __name__ == "__main__":
    main()
