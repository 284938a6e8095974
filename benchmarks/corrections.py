"""Added barbs and redrawn edges, on the proposals that match a human outline. See held_out.py.

It also prints the weights for filaments/snapping.py. Each fold is scored with those of the others.
"""

import json
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from unittest.mock import patch

import numpy as np
from folds import FOLD_OF, FOLDS
from hand import CAREFUL, REACH, barb_stroke, edge_strokes, lacking, shaky
from held_out import (
    IS_FIRST_RELEASE,
    Editor,
    Project,
    commands,
    each_frame,
    export_project,
    gestures,
    matched,
)
from pycocotools import mask as coco_mask
from scipy.optimize import minimize

import napari_edgeattnet as ea
from napari_edgeattnet.coco import Record
from napari_edgeattnet.filaments import Filament, curves, edits
lazy from napari_edgeattnet.filaments import snapping

ON_OUTLINE = 6  # a barb whose root lies farther out needs the body extended first
Shake = Callable[[np.ndarray], np.ndarray]


def read_back(editor: Editor, project: Project) -> dict[str, Filament]:
    """What `describe` makes of each polygon in the exported file, drawn by pycocotools."""
    commands.toggle_done(editor, despite_faults=True)
    export_project(project, path := project.folder / "exported.json")
    found = {}
    for one in json.loads(path.read_text())["annotations"]:
        drawn = coco_mask.frPyObjects(one["segmentation"], *editor.frame.shape)
        found[one["id"]] = ea.describe(editor.frame, coco_mask.decode(coco_mask.merge(drawn)) > 0)
    return found


def add_barbs(
    record: Record, editor: Editor, project: Project, random: np.random.Generator
) -> Counter:
    """One drag for each barb that a proposal lacks, with no second try. Then export."""
    counts, added = Counter(), {}
    for true, proposal in matched(record, editor):
        editor.select(proposal)
        for barb in lacking(Filament(true.outline).barbs, proposal.barbs):
            if proposal.mask.distance_to(np.array(barb.root)) > ON_OUTLINE:
                continue
            filament = editor.selected
            stroke = barb_stroke(barb, filament.mask) + random.normal(0, CAREFUL, (2, 2))
            counts["drawn"] += 1
            with suppress(ea.InputError):
                counts["guessed"] += gestures.shape(editor, stroke, REACH).name == "add barb"
            with suppress(ea.InputError):
                barbed = edits.add_barb(filament, *stroke, editor.stages.contrast)
                editor.update("add barb", filament, barbed)
                added.setdefault(proposal.id, []).append(barb)
    exported = read_back(editor, project) if added else {}
    for key, barbs in added.items():
        counts["added"] += len(barbs)
        counts["found"] += len(barbs) - len(lacking(barbs, exported[key].barbs))
    return counts


def redraw_five(
    true: Filament, filament: Filament, editor: Editor, shake: Shake, longest: int
) -> list[float]:
    """The IoU at first and after each stroke. None is undone, however it turns out."""
    ious = [filament.mask.iou(true.mask)]
    for _ in range(5):
        for stroke, _ in edge_strokes(true.mask, filament.mask, longest)[:1]:
            with suppress(ea.InputError):
                filament = edits.redraw(filament, shake(stroke), editor.stages.contrast)
        ious.append(filament.mask.iou(true.mask))
    return ious


def main() -> None:
    random, counts = np.random.default_rng(0), Counter()
    wandering = partial(shaky, shake=CAREFUL, random=random)
    hands = {
        "strokes of up to 150 px": (wandering, 150),
        "strokes of up to 60 px": (wandering, 60),
        "up to 150 px, cutting corners": (lambda one: curves.shaken(one, CAREFUL, random), 150),
    }
    ious = {title: [] for title in ({} if IS_FIRST_RELEASE else hands)}
    weights = {} if IS_FIRST_RELEASE else snapping_weights()
    for record, editor, project in each_frame():
        for title, runs in ious.items():
            snapping.WEIGHTS = weights[FOLD_OF[record.frame]]
            runs += [redraw_five(*pair, editor, *hands[title]) for pair in matched(record, editor)]
        counts += add_barbs(record, editor, project, random)
    print(
        f"Of {counts['drawn']} barbs drawn, {counts['added']} were added, and {counts['found']} "
        f"({counts['found'] / counts['added']:.1%} of those) are in the exported polygon. "
        f"Shape guesses {counts['guessed'] / counts['drawn']:.0%} with no modifier."
    )
    for title, runs in ious.items():
        print(
            f"Redrawing {len(runs)} proposals, {title}: median IoU "
            f"{np.median(runs, axis=0).round(3).tolist()}; "
            f"{np.mean(np.diff(runs) <= -0.02):.1%} of strokes lose 0.02"
        )


def snapping_weights() -> dict[int | None, np.ndarray]:
    """A logistic regression of the true outline on the votes, without each fold and with all."""
    random, cases, weights = np.random.default_rng(1), [], {}

    def noting(*given: object) -> object:
        box, where, values = snapping.votes(*given)
        cases.append((FOLD_OF[record.frame], values, true.mask.within(box)[where]))
        return snapping.snapped(*given)

    with patch("napari_edgeattnet.filaments.edits.edges.snapped", noting):
        for record, editor, _ in each_frame():
            for true, proposal in matched(record, editor):
                redraw_five(true, proposal, editor, lambda one: shaky(one, CAREFUL, random), 150)
    for fold in (*FOLDS, None):
        signed = np.vstack([v * (2 * t[:, None] - 1) for at, v, t in cases if at != fold])
        surprise = lambda w, signed=signed: np.logaddexp(0, -signed @ w).mean()  # noqa: E731
        weights[fold] = minimize(surprise, snapping.WEIGHTS).x
    print("WEIGHTS =", weights[None].round(2).tolist())
    return weights


if __name__ == "__main__":
    main()
