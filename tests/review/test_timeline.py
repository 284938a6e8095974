import shutil

import numpy as np
import pytest

from napari_edgeattnet.coco import read_records
from napari_edgeattnet.editing import commands
from napari_edgeattnet.editing.carrying import take_carried
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Chirality, Decider
from napari_edgeattnet.project import Project, add_files, export_project, import_records
from napari_edgeattnet.review import Session, timeline


@pytest.fixture
def later(turning, tmp_path):
    """A session on the last frame. The first is finished, and the second is only context."""
    project = Project(tmp_path / "project")
    import_records(project, [turning[0][2]], [turning[0][1]])
    add_files(project, [turning[2][1]])
    project.context.mkdir()
    shutil.copy(turning[1][1], project.context)
    session = Session(project, "ada", frames=[turning[2][1].stem])
    session.wait()
    yield session
    session.close()


def test_the_loop_holds_filaments_still_and_context_stays_out_of_the_queue(later, turning):
    stills = timeline.loop(later, later.editor)
    assert [still.name for still in stills] == [path.stem for _, path, _ in turning]
    assert len(later.names) == 2
    for known in turning[2][0].filaments:
        x, y = known.spine.astype(int).T
        here = np.median(later.editor.frame.image[y, x])
        assert [np.median(still.image[y, x]) for still in stills] == pytest.approx(
            [here] * 3, abs=12
        )


def test_carried_labels_are_refitted_proposals_that_spare_a_persons_work(later, turning, tmp_path):
    editor = later.editor
    commands.select_next(editor)
    commands.set_class(editor, Chirality.UNIDENTIFIABLE)
    own = editor.selected
    assert take_carried(editor, timeline.carried_into(later, editor)[1]) == 5
    assert len(editor.labels.filaments) == 6
    for true in turning[2][2].labels.filaments:
        found = editor.labels.nearest_to(true)
        assert found.mask.iou(true.mask) > 0.6
        assert found is own or (found.is_pending and found.chirality == true.chirality)
    commands.toggle_done(editor)
    export_project(later.project, tmp_path / "out.json")
    last = read_records(tmp_path / "out.json")[-1]
    assert [one.class_by for one in last.labels.filaments].count(Decider.CARRIED) == 5
    with pytest.raises(InputError, match="is done"):
        take_carried(editor, editor.labels)
