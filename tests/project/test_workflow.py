"""States and verdicts, as several people meet them."""

import json
import shutil
import unicodedata
from dataclasses import replace

import pytest

from napari_edgeattnet.coco import State, read_records
from napari_edgeattnet.editing import Editor, commands
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Chirality, Decider, Labels
from napari_edgeattnet.project import Project, add_files, export_project, import_records
from napari_edgeattnet.review import Session
from napari_edgeattnet.review.comparison import Comparison, project_agreement
from napari_edgeattnet.review.gallery import Gallery
from napari_edgeattnet.review.queue import Choice, Order

NAME, OTHER = "20200101120000Bh", "20200201120000Bh"


@pytest.fixture
def project(picture, tmp_path):
    project = Project(tmp_path / "project")
    add_files(project, [picture(f"{NAME}.jpg"), picture(f"{OTHER}.jpg", 1)])
    return project


@pytest.fixture
def exported(project, tmp_path):
    def run(**options):
        export_project(project, tmp_path / "out.json", **options)
        return {one.author: one for one in read_records(tmp_path / "out.json")}

    return run


def review(project, reviewer, whose=None):
    editor = Editor(project, NAME, reviewer)
    comparison = Comparison(project, editor)
    comparison.chosen = whose
    return editor, comparison


def classify(editor, chirality):
    editor.select(editor.labels.filaments[0])
    commands.set_class(editor, chirality)


def states(project):
    return {one.author: one.state for one in project.headers(NAME)}


def test_an_approved_import_is_exported_beside_its_correction(project, finish, exported, tmp_path):
    elsewhere = Project(tmp_path / "elsewhere")
    add_files(elsewhere, project.frames()[NAME])
    import_records(project, [finish(elsewhere, NAME, "survey").record], [])
    classify(Editor(project, NAME, "a"), Chirality.LEFT)
    assert exported().keys() == {"a"}
    review(project, "vera", "survey")[1].approve()
    assert exported().keys() == {"a", "survey"}
    assert exported(only_approved=True).keys() == exported(form="coco").keys() == {"survey"}


def test_undo_brings_back_no_approval_and_takes_away_no_comment(project, finish):
    a, b = finish(project, NAME, "a"), finish(project, NAME, "b")
    review(project, "vera", "a")[1].approve()
    classify(a, Chirality.LEFT)
    review(project, "vera", "b")[1].approve()
    a.undo()
    assert states(project) == {"a": State.DONE, "b": State.APPROVED}
    review(project, "vera", "b")[1].send_back("Look again")
    for step in (b.undo, b.redo, lambda: classify(b, Chirality.LEFT)):
        step()
        assert (b.state, b.comments[0].is_open) == (State.SENT_BACK, True)
    commands.toggle_done(b, despite_faults=True)
    assert (states(project)["b"], b.comments[0].is_open) == (State.DONE, False)


def test_a_reviewer_keeps_their_own_opinion(project, finish, exported):
    for name, chirality in (("a", Chirality.LEFT), ("b", Chirality.RIGHT)):
        classify(finish(project, NAME, name), chirality)
    before = project_agreement(project)
    _, comparison = review(project, "b")
    comparison.step(1)
    comparison.pick(list(comparison.sides).index("a"))
    comparison.approve()
    first = Editor(project, NAME, "b").labels.filaments[0]
    classes = {name: one.labels.nearest_to(first).chirality for name, one in exported().items()}
    assert classes == {"a": Chirality.LEFT, "b": Chirality.RIGHT, "b (resolution)": Chirality.LEFT}
    assert (first.chirality, project_agreement(project)) == (Chirality.RIGHT, before)
    assert exported(only_approved=True)["b (resolution)"].resolves == ("a", "b")


def test_a_class_that_nobody_looked_at_has_no_vote(project, finish, exported):
    guess = finish(project, NAME, "a").labels.filaments[0]
    finish(project, NAME, "b")
    assert project_agreement(project).kappa is None
    chosen = Chirality.LEFT if guess.chirality is Chirality.RIGHT else Chirality.RIGHT
    classify(finish(project, NAME, "c"), chosen)
    consensus = review(project, "vera")[0].labels
    assert consensus.nearest_to(guess).chirality is chosen
    assert [one.class_by for one in consensus.filaments].count(Decider.MODEL) == 4
    deciders = {(one.outline_by, one.class_by) for one in exported()["a"].labels.filaments}
    assert deciders == {(Decider.ACCEPTED, Decider.MODEL)}


def test_the_gallery_changes_nobodys_file(project, finish, exported):
    a = finish(project, NAME, "a")
    before = project.records(NAME).path_of("a").read_bytes()
    gallery = Gallery(project, "vera")
    gallery.load([NAME])
    item = gallery.shown("Class left to the model", None, "By time")[0]
    gallery.approve([item], chosen := Chirality(item.chirality % 3 + 1))
    reviewed = exported()["a"].labels.find(item.id)
    assert (reviewed.chirality, reviewed.class_by) == (chosen, Decider.REVIEWED)
    assert project.records(NAME).path_of("a").read_bytes() == before
    a.catch_up()
    assert [(one.author, one.filament) for one in a.comments] == [("vera", item.id)]


@pytest.mark.parametrize(
    "names", [("kso", "KSO"), ("Zoë", unicodedata.normalize("NFD", "zoë ")), ("Weiß", "WEISS")]
)
def test_one_person_under_two_spellings_is_one_annotator(project, finish, names):
    finish(project, NAME, names[0])
    assert Editor(project, NAME, names[1]).state is State.DONE
    finish(project, OTHER, names[1], sun=1)
    assert [one.annotator for one in project.headers()] == [names[0]] * 2


@pytest.mark.parametrize("take", [False, True])
@pytest.mark.parametrize(
    "pattern", ["{} (Ada's conflicted copy 2026-03-01).json", "{}.sync-conflict-20260301-AB.json"]
)
def test_a_conflicted_copy_is_offered(project, finish, exported, tmp_path, pattern, take):
    finish(project, NAME, "a")
    laptop = Project(shutil.copytree(project.folder, tmp_path / "laptop"))
    classify(Editor(project, NAME, "a"), Chirality.LEFT)
    classify(Editor(laptop, NAME, "a"), Chirality.RIGHT)
    path = project.records(NAME).path_of("a")
    shutil.copy(laptop.records(NAME).path_of("a"), path.with_name(pattern.format(path.stem)))
    path.with_name(f"{path.stem} (half synced).json").write_text('{"format": 2, "rev')
    assert "Conflicted copies that were not used: 1" in export_project(project, tmp_path / "1.json")
    editor = Editor(project, NAME, "a")
    editor.settle_conflict(take)
    assert exported()["a"].labels.filaments[0].chirality == 1 + take
    assert not editor.work.conflicted_copies
    aside = [json.loads(one.read_text()) for one in path.parent.glob("set-aside/*")]
    assert 2 - take in {one["annotations"][0]["category_id"] for one in aside}


def test_an_approval_is_not_for_what_a_sync_tool_puts_in_its_place(project, finish, tmp_path):
    finish(project, NAME, "a")
    laptop = Project(shutil.copytree(project.folder, tmp_path / "laptop"))
    here = Editor(project, NAME, "a")
    classify(here, Chirality.LEFT)
    classify(Editor(laptop, NAME, "a"), Chirality.RIGHT)
    review(project, "vera", "a")[1].approve()
    shutil.copy(laptop.records(NAME).path_of("a"), project.records(NAME).path_of("a"))
    assert states(project) == {"a": State.DONE}
    with pytest.raises(InputError, match="another window"):
        classify(here, Chirality.UNIDENTIFIABLE)


def test_an_image_with_no_annotations_is_not_known_to_be_empty(project, exported, tmp_path):
    image = {"id": 1, "file_name": f"{NAME}.jpg", "height": 768, "width": 768}
    document = {"images": [image], "annotations": [], "categories": []}
    (tmp_path / "in.json").write_text(json.dumps(document))
    assert "not taken to be empty" in str(
        import_records(project, read_records(tmp_path / "in.json"), [])
    )
    assert exported()["imported"].state is State.UNLABELLED
    assert json.loads((tmp_path / "out.json").read_text())["images"] == [image]
    editor = Editor(project, NAME, "a")
    assert editor.awaits_proposals
    editor.receive(None, renew=False)
    commands.toggle_done(editor)
    assert {name: one.state for name, one in exported().items()} == {"a": State.DONE}


def test_an_import_does_not_end_an_approval(project, finish):
    record = finish(project, NAME, "a").record
    review(project, "vera", "a")[1].approve()
    approved = replace(record.under("b"), state=State.APPROVED, labels=Labels())
    assert "has an approved record" in str(import_records(project, [approved], []))
    assert states(project) == {"a": State.APPROVED, "b": State.DONE}


def test_checking_all_frames_keeps_the_frame(project):
    session = Session(project, "a")
    session.choose(Choice(order=Order.UNCERTAINTY, without_flawed=True))
    session.queue.note(NAME, flaw="cloud", uncertainty=0)
    session.queue.note(OTHER, uncertainty=9)
    editor = session.editor
    session.sort_again()
    session.close()
    assert (session.name, session.editor, session.names[session.index]) == (NAME, editor, NAME)


@pytest.mark.parametrize(
    "twin",
    ["labels/{} (1)", "labels/{}.sync-conflict-20260301-AB", "labels/{}-LAPTOP", "labels (1)/{}"],
)
def test_work_in_a_conflicted_folder_is_taken_in_once(project, finish, exported, tmp_path, twin):
    laptop = Project(shutil.copytree(project.folder, tmp_path / "laptop"))
    classify(finish(project, NAME, "a"), Chirality.LEFT)
    classify(finish(laptop, NAME, "a"), Chirality.RIGHT)
    finish(laptop, NAME, "b")
    review(laptop, "vera", "b")[1].approve()
    folder = laptop.records(NAME).path_of("b").parent
    shutil.copytree(folder, project.folder / twin.format(folder.name))
    assert {name: one.state for name, one in exported().items()} == {
        "a": State.DONE,
        "b": State.APPROVED,
    }
    Editor(project, NAME, "a").settle_conflict(take_the_copy=True)
    classify(Editor(project, NAME, "b"), Chirality.LEFT)
    assert [one.labels.filaments[0].chirality for one in exported().values()] == [2, 1]
    assert not project.conflicted_copies()


def test_the_frames_of_a_conflicted_list_are_kept(project, picture, finish, tmp_path):
    laptop = Project(shutil.copytree(project.folder, tmp_path / "laptop"))
    add_files(laptop, [picture("sun.jpg", 2)])
    laptop.listing.state_north_up(["sun"])
    finish(laptop, "sun", "a", sun=2)
    shutil.copytree(laptop.folder / "labels", project.folder / "labels")
    shutil.copy(laptop.listing.path, project.folder / "project (Ada's conflicted copy).json")
    export_project(project, project.folder / "project-labels.json")
    editor = Editor(Project(project.folder), "sun", "a")
    assert (editor.state, editor.frame.may_be_mirrored) == (State.DONE, False)
