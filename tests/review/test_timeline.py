import shutil

import numpy as np
import pytest

from napari_edgeattnet.project import Project, add_files, import_records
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
