import threading

import pytest

from napari_edgeattnet.coco import read_records
from napari_edgeattnet.editing import commands
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.evaluation import tally
from napari_edgeattnet.filaments import Chirality, Decider
from napari_edgeattnet.model.inference import Model
from napari_edgeattnet.model.library import model_path, models_folder
from napari_edgeattnet.model.weights import Weights
from napari_edgeattnet.project import add_files, export_project
from napari_edgeattnet.review import Session


def test_viewing_accepts_nothing_and_only_done_frames_are_exported(session, project, tmp_path):
    assert session.editor.labels.pending
    commands.toggle_done(session.editor)
    session.step(1)
    session.wait()
    commands.select_next(session.editor)
    commands.accept(session.editor)
    session.step(1)
    exported = export_project(project, tmp_path / "out.json")
    assert "1 done frame" in exported
    assert "left out 2 frames" in exported
    (record,) = read_records(tmp_path / "out.json")
    deciders = {(one.outline_by, one.class_by) for one in record.labels.filaments}
    assert deciders == {(Decider.ACCEPTED, Decider.MODEL)}


def test_reopening_resumes_and_undo_stays_with_its_frame(session, project):
    commands.select_next(session.editor)
    commands.delete(session.editor)
    count = len(session.editor.labels.filaments)
    session.step(2)
    with pytest.raises(InputError, match="nothing to undo"):
        session.editor.undo()
    later = Session(project, "ada")
    later.close()
    assert later.name == session.names[2]
    session.step(-2)
    session.editor.undo()
    assert len(session.editor.labels.filaments) == count + 1


def test_a_slow_model_holds_nobody_up_and_its_answer_goes_to_its_own_frame(
    project, suns, monkeypatch
):
    may_answer, threads, predict = threading.Event(), set(), Model.predict

    def slowly(model, stages):
        threads.add(threading.current_thread())
        assert may_answer.wait(30)
        return predict(model, stages)

    monkeypatch.setattr(Model, "predict", slowly)
    session = Session(project, "ada")
    session.step(1)
    assert session.is_analysing
    assert not session.editor.labels.filaments
    may_answer.set()
    for sun in (suns[1], suns[0]):
        session.wait()
        proposed = [one.mask for one in session.editor.labels.filaments]
        assert tally([one.mask for one in sun.filaments], proposed).found == len(sun.filaments)
        session.go_to(session.names[0])
    session.close()
    assert threading.current_thread() not in threads


def test_switching_models_renews_only_what_nobody_touched(session):
    weights = Weights.read(model_path(None))
    weights.card = weights.card.but(name="other")
    weights.write(models_folder() / "other.safetensors")
    editor = session.editor
    first, second, *untouched = editor.labels.filaments
    editor.select(first)
    commands.set_class(editor, Chirality.LEFT)
    editor.select(second)
    commands.delete(editor)
    session.switch_model("other")
    session.wait()
    kept, *renewed = session.editor.labels.filaments
    assert (kept.id, kept.class_by) == (first.id, Decider.CHOSEN)
    assert [one.model for one in renewed] == ["other"] * len(untouched)


def test_blind_mode_wants_a_choice(session):
    editor = session.editor
    commands.select_next(editor)
    for command in (commands.accept, commands.toggle_done):
        with pytest.raises(InputError, match="Blind"):
            command(editor, blind=True)
    commands.set_class(editor, editor.selected.chirality)
    assert editor.selected.class_by is Decider.CHOSEN


def test_a_bad_frame_is_reported_and_the_next_one_works(project, tmp_path):
    (tmp_path / "19990101000000-empty.png").touch()
    add_files(project, [tmp_path / "19990101000000-empty.png"])
    session = Session(project, "ada")
    assert "19990101000000-empty.png" in session.problem
    session.step(1)
    session.close()
    assert (session.problem, session.editor.frame.name) == (None, session.names[1])
