import multiprocessing
import subprocess
import sys
from contextlib import closing

from napari_edgeattnet.editing import Editor, commands
from napari_edgeattnet.editing.analysis import analyse
from napari_edgeattnet.model.head_start import HeadStart


def test_early_proposals_are_the_models_own_and_edits_to_them_stay(project, files, monkeypatch):
    monkeypatch.setattr("os.process_cpu_count", lambda: 2)
    editor, before = Editor(project, files[0], "ada"), multiprocessing.active_children()
    with closing(HeadStart()) as head_start:
        (child,) = set(multiprocessing.active_children()) - set(before)
        answer = head_start.propose(editor.frame, None)
        analysis = analyse(editor.stages, None, "cpu")
        editor.take_proposals(*answer.result())
    child.join(10)
    assert (child.is_alive(), head_start.propose(editor.frame, None)) == (False, None)
    for early, own in zip(editor.labels.filaments, analysis.proposals, strict=True):
        assert early.mask.iou(own.mask) > 0.98
        assert early.chirality is own.chirality
    commands.select_next(editor)
    commands.delete(editor)
    labels = editor.labels
    editor.receive(analysis, renew=True)
    assert editor.labels is labels


def test_the_window_opens_without_waiting_for_torch():
    check = "import sys, napari_edgeattnet.ui.commands.table; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
