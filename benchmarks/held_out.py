"""An editor on each labelled frame, with the proposals of a model that never saw it.

Without $EDGEATTNET_FOLDS (see folds.py) the shipped model is used, which flatters every figure.
Proposals are kept in build/, by the weights and the code that made them.

To measure the first release, put a checkout of it on PYTHONPATH. It cannot load the folds' models,
so it starts from the proposals that this release has kept, and traces with its own shipped model.
"""

import hashlib
import os
import pickle
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace

from folds import FOLD_OF, RECORDS, model_without
from real_data import file_of

from napari_edgeattnet.coco import Record
from napari_edgeattnet.filaments import Filament, Outline
from napari_edgeattnet.frames import Stages
from napari_edgeattnet.model.library import model_path
lazy from napari_edgeattnet.model.inference import load_model

try:
    from napari_edgeattnet.editing import Editor, commands, gestures
    from napari_edgeattnet.editing.analysis import Analysis, analyse
    from napari_edgeattnet.project import Project, add_files, export_project
except ImportError:
    from napari_edgeattnet.review.exchange import export_project
    from napari_edgeattnet.review.looking import Look as Analysis
    from napari_edgeattnet.review.looking import look_at as analyse

    from napari_edgeattnet.review import Editor, Project, commands, gestures

    add_files = Project.add_frames

__all__ = ["Editor", "Project", "commands", "export_project", "gestures"]

IS_FIRST_RELEASE = not hasattr(gestures, "Force")
ROOT, FOLDER = Path(__file__).parents[1], os.environ.get("EDGEATTNET_FOLDS")


def analysed(stages: Stages) -> Analysis:
    frame, weights = stages.frame, model_path(None)
    if FOLDER:
        weights = Path(FOLDER, f"fold-{FOLD_OF[frame.name]}.safetensors")
    code = sorted(ROOT.glob("napari_edgeattnet/model/*.py"))
    key = hashlib.sha256(b"".join(path.read_bytes() for path in (weights, *code))).hexdigest()
    kept = ROOT / "build" / "proposals" / key[:16] / f"{frame.name}.pickle"
    if FOLDER and IS_FIRST_RELEASE and not kept.exists():
        sys.exit("Run this with the present release first, for its proposals.")
    source = model_without(frame.name) if FOLDER and not IS_FIRST_RELEASE else None
    if not kept.exists():
        found = analyse(stages, source, None)
        rows = [(one.mask, one.confidence, one in found.proposals) for one in found.faint]
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(pickle.dumps(rows))
    model, proposals, faint = load_model(source), [], []
    for mask, confidence, is_proposed in pickle.loads(kept.read_bytes()):
        one = Filament(Outline(mask, frame.shape), confidence=confidence, model=model.card.name)
        faint.append(one.described(frame) if is_proposed else one)
        proposals += faint[-1:] * is_proposed
    return Analysis(model, SimpleNamespace(stages=stages), proposals, faint)


def proposed(record: Record, project: Project) -> Editor:
    add_files(project, [file_of(record)])
    editor = Editor(project, file_of(record), "simulated")
    editor.receive(analysed(editor.stages), renew=False)
    return editor


def matched(record: Record, editor: Editor) -> list[tuple[Filament, Filament]]:
    both = ((true, one) for true in record.labels.filaments for one in editor.labels.filaments)
    return [(true, one) for true, one in both if true.mask.iou(one.mask) > 0.5]


def each_frame(every: int = 1) -> Iterator[tuple[Record, Editor, Project]]:
    for record in list(RECORDS.values())[::every]:
        with tempfile.TemporaryDirectory() as folder:
            project = Project(folder)
            yield record, proposed(record, project), project
