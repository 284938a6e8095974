import json
import subprocess
import sys
import time
from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from napari_edgeattnet.coco import State, read_records
from napari_edgeattnet.editing import Editor, commands, gestures
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.evaluation.agreement import agreement, places
from napari_edgeattnet.filaments import Chirality, Mask, edits
from napari_edgeattnet.project import export_project
from napari_edgeattnet.review.comparison import Comparison, project_agreement
from napari_edgeattnet.review.gallery import Gallery
from napari_edgeattnet.review.queue import Choice, Order, Queue

LEFT, RIGHT, UNIDENTIFIABLE = Chirality


@pytest.fixture
def judge(team, files):
    editor = Editor(team, files[0], "vera")
    return editor, Comparison(team, editor)


def exported(project, tmp_path, **options):
    export_project(project, tmp_path / "out.json", **options)
    return {(one.frame, one.author): one.labels for one in read_records(tmp_path / "out.json")}


def test_each_kind_of_disagreement_is_found_and_nothing_is_saved_by_looking(judge, team):
    editor, comparison = judge
    kinds = sorted(place.disagreement for place in comparison.disagreements)
    assert kinds == ["class", "missed", "outline", "split or merged"]
    assert len(editor.labels.filaments) == 6
    assert len(team.headers(editor.frame.name)) == 2


def test_the_export_holds_exactly_what_was_approved(judge, team, tmp_path):
    editor, comparison = judge
    name, before = editor.frame.name, project_agreement(team)
    comparison.chosen = "grace"
    comparison.approve()
    assert list(exported(team, tmp_path, only_approved=True)) == [(name, "grace")]
    for _ in comparison.disagreements:
        comparison.step(1)
        comparison.pick(list(comparison.sides).index("truth"))
    comparison.approve()
    ((key, approved),) = exported(team, tmp_path, only_approved=True).items()
    truth = team.load(name, "truth").record.labels
    assert key == (name, "vera (resolution)")
    for one in truth.filaments:
        twin = approved.nearest_to(one)
        assert (twin.mask, twin.chirality, twin.approved_by) == (one.mask, one.chirality, "vera")
    assert len(approved.filaments) == 6
    assert len(exported(team, tmp_path)) == 5
    assert project_agreement(team) == before  # the reviewer is no third opinion


def test_an_edit_ends_an_approval(judge, team, files):
    judge[1].chosen = "grace"
    judge[1].approve()
    editor = Editor(team, files[0], "grace")
    commands.select_next(editor)
    commands.refit(editor, looser=True)
    assert (editor.state, editor.selected.approved_by) == (State.DONE, None)


def test_labels_that_changed_meanwhile_are_not_approved(judge, team, files):
    editor = Editor(team, files[0], "grace")
    commands.select_next(editor)
    commands.delete(editor)
    judge[1].chosen = "grace"
    with pytest.raises(InputError, match="grace has changed"):
        judge[1].approve()


def test_a_comment_goes_back_pinned_and_never_out(judge, team, files, tmp_path):
    editor, comparison = judge
    comparison.chosen = "grace"
    comparison.go_to(next(one for one in comparison.places if one.disagreement == "class"))
    comparison.send_back("Look at the barbs")
    assert (editor.frame.name, "grace") not in exported(team, tmp_path)
    hers = Editor(team, files[0], "grace")
    (comment,) = hers.comments
    assert (hers.state, comment.filament) == (State.SENT_BACK, hers.labels.filaments[0].id)
    commands.toggle_done(hers, despite_faults=True)
    assert (editor.frame.name, "grace") in exported(team, tmp_path)
    assert "Look at" not in (tmp_path / "out.json").read_text()


def test_the_consensus_is_the_majority(frame):
    def bar(width, chirality, y=1000):
        return edits.set_class(
            edits.draw(Mask.of_stroke([[900, y], [1100, y]], width), frame.shape), chirality
        )

    shared, lone = places(
        {"a": [bar(8, LEFT)], "b": [bar(12, LEFT)], "c": [bar(30, RIGHT), bar(5, LEFT, 500)]}
    )
    (agreed,) = shared.consensus(np.zeros(frame.shape, np.float32))
    assert (agreed.mask, agreed.chirality) == (bar(12, LEFT).mask, LEFT)
    assert lone.consensus(None) == []


def test_kappa_worked_by_hand(labels_file):
    record = read_records(labels_file)[0]

    def classed(*classes):
        filaments = map(edits.set_class, record.labels.filaments, classes)
        return replace(record, labels=replace(record.labels, filaments=tuple(filaments)))

    found = agreement([[classed(1, 1, 1, 2, 2, 3), classed(1, 1, 2, 2, 2, 1)]])
    assert (found.pq, found.spine_distance) == (1, 0)
    assert found.kappa == pytest.approx((4 / 6 - 15 / 36) / (1 - 15 / 36))


def test_blind_work_starts_from_nobodys_labels(labelled, files):
    assert Editor(labelled, files[0], "ada").labels.filaments
    assert not Editor(labelled, files[0], "ada", blind=True).labels.filaments


def test_the_gallery_approves_reclassifies_and_undoes(team, files, tmp_path):
    gallery, before = Gallery(team, "vera"), project_agreement(team)
    gallery.load(team.frames())
    first, *rest = gallery.shown("All filaments", "grace", "By time")
    gallery.approve([first], RIGHT)
    gallery.approve(rest)
    assert len(gallery.shown("Approved", None, "Largest first")) == 6
    (approved,) = exported(team, tmp_path, only_approved=True).values()
    assert (approved.find(first.id).chirality, approved.find(first.id).overruled) == (RIGHT, LEFT)
    assert project_agreement(team).kappa == before.kappa
    gallery.undo()
    gallery.undo()
    record = team.load(files[0].stem, "grace").reviewed
    assert (record.state, record.labels.find(first.id).chirality, first.chirality) == (
        State.DONE,
        LEFT,
        LEFT,
    )
    commands.toggle_done(Editor(team, files[0], "grace"))
    with pytest.raises(InputError, match="have changed"):
        gallery.approve([first])


def test_the_queue_filters_and_orders(team, files):
    names = [file.stem for file in files]
    commands.skip(Editor(team, files[2], "ada"), "thin cloud")
    queue = Queue(team, "ada")
    assert queue.chosen(Choice(state=State.SKIPPED)) == names[2:]
    assert queue.chosen(Choice(annotator="grace")) == names[:1]
    assert queue.chosen(Choice(state=State.PROPOSED, annotator="grace")) == names[1:]
    assert queue.chosen(Choice(first=date(2020, 2, 1), last=date(2020, 2, 1))) == names[1:2]
    assert (queue.chosen(Choice(site="Big Bear")), queue.chosen(Choice(site="Udaipur"))) == (
        names,
        [],
    )
    queue.survey_labels(lambda _: True)
    queue.survey_images(None, None, lambda _: True)
    queue = Queue(team, "ada")
    doubts = [
        queue.surveys[name].uncertainty for name in queue.chosen(Choice(order=Order.UNCERTAINTY))
    ]
    assert doubts[0] > doubts[1] > doubts[2] > 0
    assert 0 < queue.surveys[names[0]].disagreement < 1


def test_pace_is_ones_own_and_leaves_out_breaks(editor, labelled):
    editor.last_active -= 3600
    commands.select_next(editor)
    commands.set_class(editor, LEFT)
    assert "10.0 s a filament" in Queue(labelled, "ada").pace()
    assert "once you have finished" in Queue(labelled, "grace").pace()


def test_each_check_holds_up_done_and_has_a_one_key_fix(editor):
    commands.toggle_done(editor)
    editor.select(filament := editor.labels.filaments[0])
    spine = filament.spine
    strokes = [
        ([[5.0, 5]], 20, "paint"),
        ([[1000.0, 1000]], 2, "paint"),
        ([spine[0] - 40], 12, "paint"),
        ([spine[15]], 3, "erase"),
    ]
    for stroke, width, mode in strokes:
        gestures.brush(editor, np.array(stroke), width, mode).apply(editor)
    commands.set_class(editor, LEFT)
    assert sum(bool(fault.fix) for one, fault in editor.faults() if one is editor.selected) == 4
    with pytest.raises(InputError, match="checks to fix"):
        commands.toggle_done(editor)
    while any(fault.fix for _, fault in editor.faults()):
        commands.fix_fault(editor)
    commands.toggle_done(editor)
    fixed = editor.labels.find(filament.id)
    assert (editor.state, fixed.chirality) == (State.DONE, LEFT)
    assert [fault.text for _, fault in editor.faults()] == ["Left, against its barbs"]
    assert fixed.mask.iou(filament.mask) > 0.8


WORKER = """
import sys, time
from pathlib import Path
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.editing import Editor
from napari_edgeattnet.project import Project
editor, number = Editor(Project(sys.argv[1]), Path(sys.argv[2]), "ada"), int(sys.argv[3])
while True:
    number += 1
    try:
        filament = editor.labels.filaments[0]
        editor.update("mark", filament, filament.updated(track=f"{filament.track or ''} {number}"))
        print(number, flush=True)
        time.sleep(1.1 ** (number % 10**5) / 1000)  # or on a busy machine the other never wins
    except InputError:
        pass
"""


def test_two_processes_killed_at_random_lose_no_finished_edit(labelled, files, random):
    finished, starts = set(), iter(range(0, 10**8, 10**5))

    def start():
        command = [sys.executable, "-c", WORKER, labelled.folder, files[0], str(next(starts))]
        return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)

    workers, kills = [start(), start()], 0
    while workers:
        with workers.pop(0) as victim:
            finished.add(victim.stdout.readline())
            time.sleep(random.uniform(0.1, 0.9))
            victim.kill()
            finished.update(victim.stdout)
        kills += 1
        workers += [start()] if kills < 5 else []
    for path in labelled.folder.rglob("*.json"):
        json.loads(path.read_bytes())
    kept = labelled.load(files[0].stem, "ada").record.labels.filaments[0].track.split()
    assert len(finished) >= kills
    assert {line.strip() for line in finished} <= set(kept)


def test_the_gallery_sends_back_with_a_pinned_comment_and_undoes_it(team, files):
    gallery = Gallery(team, "vera")
    gallery.load(team.frames())
    first, second, *rest = gallery.shown("All filaments", "grace", "By time")
    with pytest.raises(InputError, match="needs a reason"):
        gallery.send_back([first], " ")
    gallery.send_back([second], "This barb is a fibril")
    assert [one.is_sent_back for one in (first, second)] == [False, True]
    gallery.approve([first, second, *rest])
    record = team.load(files[0].stem, "grace").record
    assert record.state is State.SENT_BACK
    assert [(one.text, one.filament) for one in record.comments] == [
        ("This barb is a fibril", second.id)
    ]
    gallery.undo()
    gallery.undo()
    assert team.load(files[0].stem, "grace").record.state is State.DONE
    assert not second.is_sent_back
