import cv2
import pytest

from napari_edgeattnet.coco import State
from napari_edgeattnet.editing import Editor, commands
from napari_edgeattnet.filaments import Decider, Labels, edits
from napari_edgeattnet.synthetic import generate_sun


@pytest.fixture(scope="session")
def small_suns():
    return [generate_sun(seed, filaments=5, side=768) for seed in (1, 2, 3)]


@pytest.fixture
def picture(small_suns, tmp_path):
    """Writes one of the small Suns below the test's folder."""

    def write(name, sun=0, side=768):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        image = small_suns[sun].frame().image
        cv2.imwrite(str(path), cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA))
        return path

    return write


@pytest.fixture(scope="session")
def proposals(small_suns):
    """Each small Sun's true filaments, as if the model had proposed them."""

    def proposed(known):
        drawn = edits.draw(known.mask, (768, 768))
        return drawn.updated(outline_by=Decider.MODEL, chirality=known.chirality, model="m")

    return [tuple(map(proposed, sun.filaments)) for sun in small_suns]


@pytest.fixture(scope="session")
def finish(proposals):
    """A person opens a frame, gets those proposals, and presses D without looking."""

    def run(project, frame, name="ada", sun=0):
        editor = Editor(project, frame, name, blind=True)
        editor.receive(None, renew=False)
        editor.commit("proposals", Labels(proposals[sun]))
        commands.toggle_done(editor, despite_faults=True)
        assert editor.state is State.DONE
        return editor

    return run
