"""An editor on each labelled frame, with the proposals of a model that never saw it.

$EDGEATTNET_FOLDS names a folder with fold-0.safetensors and so on, each trained without that
fold of folds.py. Without it the shipped model is used, which flatters every figure.
To measure the first release, put a checkout of it on PYTHONPATH.
"""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from folds import FOLD_OF, RECORDS
from real_data import file_of

from napari_edgeattnet.coco import Record

try:
    from napari_edgeattnet.editing import Editor, commands, gestures
    from napari_edgeattnet.editing.analysis import analyse
    from napari_edgeattnet.project import Project, add_files, export_project
except ImportError:
    from napari_edgeattnet.review.exchange import export_project
    from napari_edgeattnet.review.looking import look_at as analyse

    from napari_edgeattnet.review import Editor, Project, commands, gestures

    add_files = Project.add_frames

__all__ = ["Editor", "Project", "commands", "export_project", "gestures"]

IS_FIRST_RELEASE = not hasattr(gestures, "Force")


def model_for(record: Record) -> str | None:
    folder = os.environ.get("EDGEATTNET_FOLDS")
    return folder and str(Path(folder) / f"fold-{FOLD_OF[record.frame]}.safetensors")


def proposed(record: Record, project: Project) -> Editor:
    add_files(project, [file_of(record)])
    editor = Editor(project, file_of(record), "simulated")
    editor.receive(analyse(editor.stages, model_for(record), None), renew=False)
    return editor


def each_frame(every: int = 1) -> Iterator[tuple[Record, Editor, Project]]:
    for record in list(RECORDS.values())[::every]:
        with tempfile.TemporaryDirectory() as folder:
            project = Project(folder)
            yield record, proposed(record, project), project
