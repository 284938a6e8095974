import pytest

from napari_edgeattnet.review import Editor, Session


@pytest.fixture
def editor(labelled, files):
    """On the first frame, starting from its true labels."""
    return Editor(labelled, files[0], "ada")


@pytest.fixture
def session(project):
    session = Session(project, "ada")
    session.wait()
    yield session
    session.close()
