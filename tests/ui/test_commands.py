"""The window's behaviour, with no window."""

import itertools
import re
import shutil
import threading
from pathlib import Path

import numpy as np
import pytest
from napari.utils.shortcuts import default_shortcuts
from npe2 import PluginManager
from skimage.color import deltaE_ciede2000, rgb2lab

import napari_edgeattnet
from napari_edgeattnet.coco import State, read_records
from napari_edgeattnet.filaments import Chirality, Decider, edits
from napari_edgeattnet.model.inference import Model
from napari_edgeattnet.project import Project, add_files
from napari_edgeattnet.training.events import Stepped, Validated
from napari_edgeattnet.ui import captions, palette
from napari_edgeattnet.ui.commands.lesson import STEPS, Lesson
from napari_edgeattnet.ui.commands.table import COMMANDS, perform
from napari_edgeattnet.ui.drawing import Line, Tag
from napari_edgeattnet.ui.keymap import Keymap, spelled
from napari_edgeattnet.ui.plugin import get_reader
from napari_edgeattnet.ui.stages import ATTENTION
from napari_edgeattnet.ui.tuning_run import Countdown


def test_a_frame_is_labelled_from_the_keyboard_and_is_there_on_reopening(begin, project, tmp_path):
    person = begin(project)
    count = len(person.filaments)
    person.press("A", "A", "2", "A", "Delete", "O", "D", "Right")
    person.leave()
    person = begin(None)
    person.choose("open_last")
    assert person.state.session.index == 1
    person.press("Left")
    accepted, chosen, _, *rest = person.filaments
    assert (accepted.class_by, chosen.class_by) == (Decider.ACCEPTED, Decider.CHOSEN)
    assert (chosen.chirality, len(rest)) == (Chirality.RIGHT, count - 4)
    assert person.editor.state is State.DONE
    person.answer(tmp_path / "out.json")
    person.choose("export")
    person.wait_until(lambda: "Exported" in person.message)
    (record,) = read_records(tmp_path / "out.json")
    assert [one.mask for one in record.labels.in_scope] == [
        one.mask for one in person.editor.labels.in_scope
    ]


def test_nothing_is_saved_until_the_annotator_has_a_name_which_is_then_remembered(begin, project):
    person = begin(project, name=None)
    person.press("Down", "D")
    person.click(person.filaments[0].spine[3])
    assert "name first" in person.message
    assert not project.labelled()
    person.answer("Ada")
    person.choose("rename")
    person.press("D")
    assert project.load(person.editor.frame.name, "Ada").record.state is State.DONE
    assert begin(project, name=None).editor.annotator == "Ada"


def test_keys_pressed_while_a_stroke_or_a_frame_is_under_way_keep_their_order(person):
    first, second = person.editor, person.state.session.names[1]
    person.press("N")
    for kind, x in (("press", 900), ("move", 930), ("release", 960)):
        person.mouse(kind, (x, 1000))
    for command in (
        "left",
        "next_frame",
        "next_frame",
        "previous_frame",
        "next_filament",
        "delete",
    ):
        perform(person.state, command)
    person.settle()
    assert (first.selected.chirality, len(first.labels.filaments)) == (Chirality.LEFT, 7)
    assert (person.editor.frame.name, len(person.filaments)) == (second, 5)


def test_one_thread_runs_every_network(person, monkeypatch):
    threads = []
    for name in ("run", "attention"):
        method = getattr(Model, name)

        def noting(*arguments, real=method):
            threads.append(threading.current_thread())
            return real(*arguments)

        monkeypatch.setattr(Model, name, noting)
    ATTENTION.draw(person.editor)
    spine = person.editor.selected.spine
    person.press("Delete", "W")
    person.drag(*spine)
    person.press("Z")
    person.state.session.switch_model("default")
    person.settle()
    assert len(threads) > 3
    assert len(set(threads)) == 1
    assert threads[0] is not threading.current_thread()


def test_the_lesson_can_be_followed_to_its_end_and_is_given_once(begin):
    person = begin(None)
    lesson = person.state.part(Lesson)
    person.choose("open_sample")

    def follow_the_arrow():
        person.drag(*lesson.stroke)

    deeds = [
        lambda: person.press("A"),
        lambda: person.press("H", "H"),
        lambda: person.press("W"),
        follow_the_arrow,
        lambda: person.click(person.editor.selected.barbs[0].line.mean(axis=0), "Ctrl"),
        follow_the_arrow,
        follow_the_arrow,
        lambda: person.press("Ctrl+Z"),
        lambda: person.press("A"),
        lambda: person.press("D"),
        lesson.end,
    ]
    for step, deed in zip(STEPS, deeds, strict=True):
        assert lesson.step is step, (person.message, person.editor.history.now.action)
        deed()
    assert lesson.step is None
    later = begin(None)
    lesson = later.state.part(Lesson)
    later.choose("open_sample")
    assert lesson.step is None


def test_filaments_are_numbered_and_their_state_shows_without_colour(begin, project):
    person = begin(project)
    person.press("A", "A", "O", "Escape")
    tags = [one.text for one in person.marks if isinstance(one, Tag)]
    assert tags[:3] == ["1 ✓", "2 ×", "3"]
    assert len(tags) == len(person.filaments)
    states = palette.ACCEPTED, palette.MUTED, palette.PENDING
    lines = [one for one in person.marks if isinstance(one, Line) and one.colour in states]
    assert len({one.dash for one in lines}) == len({(one.colour, one.dash) for one in lines}) == 3


def test_no_two_colours_look_alike_even_to_colour_blind_eyes():
    # Machado, Oliveira and Fernandes (2009), for protanopia and deuteranopia.
    eyes = [
        np.eye(3),
        [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
        [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    ]
    sides = [palette.BEARINGS[Chirality.LEFT], palette.BEARINGS[Chirality.RIGHT]]
    colours = [
        palette.PENDING,
        palette.ACCEPTED,
        palette.SUGGESTED,
        *sides,
        palette.DISPUTED,
    ]
    linear = (np.array([list(bytes.fromhex(one[1:])) for one in colours]) / 255) ** 2.2
    for eye in eyes:
        seen = dict(zip(colours, rgb2lab((linear @ np.transpose(eye)).clip(0, 1) ** (1 / 2.2))))  # noqa: B905
        for one, other in itertools.combinations(colours, 2):
            assert deltaE_ciede2000(seen[one], seen[other]) > 10, (one, other)


def test_blind_mode_hides_every_hint_until_a_class_is_chosen(begin, project):
    person = begin(project)
    telling = {palette.BEARINGS[Chirality.LEFT], palette.BEARINGS[Chirality.RIGHT]}
    person.press("Down", "Shift+H")
    assert not telling & {one.colour for one in person.marks}
    assert "right" not in captions.evidence(person.editor.selected, blind=True).lower()
    assert not any(COMMANDS[one.word.lower()].is_on(person.state) for one in Chirality)
    person.press("1")
    assert telling & {one.colour for one in person.marks}
    assert "Barbs:" in captions.evidence(person.editor.selected, blind=True)


def test_the_fibrils_behind_a_suggested_class_show_until_it_is_decided(begin, project):
    person = begin(project)
    filament = next(one for one in person.filaments if one.chirality.sign)
    starts = np.array([one.line[0] for one in filament.evidence.streaks])

    def are_shown():
        drawn = np.array([one.points[0] for one in person.marks if isinstance(one, Line)])
        apart = np.linalg.norm(drawn - starts[:, None], axis=2)
        return (np.isclose(apart, filament.outline.scale, atol=0.01).sum(axis=1) >= 2).all()

    person.editor.select(filament)
    assert are_shown()
    person.press("3")
    assert not are_shown()


def test_every_dialog_can_be_cancelled(person):
    editor = person.editor
    for command in COMMANDS.values():
        if command.title.endswith("…"):
            person.choose(command.id)
    assert len(person.state.dialogs.asked) >= 10
    assert (person.editor, editor.revision) == (editor, 0)


def test_every_command_runs_or_says_why_not_with_nothing_open(begin):
    person = begin(None)
    for id_ in COMMANDS.keys() - {"open_sample", "lesson"}:
        person.choose(id_)
    assert person.state.session is None


def test_opening_more_frames_keeps_the_undo(person, files):
    person.editor.update("x", person.filaments[0], edits.set_scope(person.filaments[0], False))
    person.state.open([files[0]])
    person.settle()
    person.press("Ctrl+Z")
    assert person.filaments[0].in_scope


def test_the_menu_states_that_north_is_up(begin, files, tmp_path):
    project = Project(tmp_path / "p")
    add_files(project, [shutil.copy(files[0], tmp_path / "sun_20200101_120000.jpg")])
    person = begin(project)
    for is_stated in (False, True, False):
        is_placed = person.editor.frame.why_unplaced is None
        assert (COMMANDS["north_up"].is_on(person.state), is_placed) == (is_stated, is_stated)
        assert any(one.chirality.sign for one in person.filaments) == is_stated
        person.choose("north_up")


def test_a_changed_key_is_kept_taken_from_its_old_command_and_named_in_hints(begin, home):
    keymap = begin(None).state.part(Keymap)
    assert "“Accept and go on” no longer" in keymap.assign("done", "a")
    keymap = begin(None).state.part(Keymap)
    assert (keymap.command_of("A"), keymap.command_of("D")) == ("done", None)
    assert keymap.worded("<key:done>, <key:accept>") == "A, Enter"
    keymap.reset()
    assert keymap.command_of("A") == "accept"
    for content in ("{", '{"keys": {"done": ["no such key"], "gone": ["A"]}}'):
        (home / "settings.json").write_text(content)
        assert begin(None).state.part(Keymap).command_of("D") == "done"


def test_no_key_is_used_twice_or_shadows_one_that_annotators_need():
    needed = "reset_view toggle_console_visibility toggle_theme toggle_selected_visibility"
    theirs = {str(key) for name in needed.split() for key in default_shortcuts[f"napari:{name}"]}
    ours = [spelled(key) for command in COMMANDS.values() for key in command.keys.split()]
    assert len(ours) == len(set(ours))
    assert theirs.isdisjoint(ours)


def test_every_key_that_a_message_names_is_a_commands():
    source = "".join(map(Path.read_text, Path(napari_edgeattnet.__file__).parent.rglob("*.py")))
    assert set(re.findall(r"<key:(\w+)>", source)) - set(COMMANDS) == {"command"}


@pytest.mark.parametrize(
    ("name", "is_claimed"),
    [
        *((name, True) for name in ("20141027224834Lh.jpg", "20141027224834Lh.fits.fz", "a.FITS")),
        *((name, True) for name in ("filaments.json", "MAGFiLO_1.0.json", "labels.json")),
        *((name, False) for name in ("cells.png", "cells.tif", "a.jpg", "a.nii.gz", "zarr.json")),
    ],
)
def test_the_reader_claims_only_what_is_ours(name, is_claimed, tmp_path):
    (tmp_path / name).write_text('{"annotations": []}' if is_claimed else "{}")
    plugins = PluginManager()
    plugins.register("napari-edgeattnet")
    assert any(plugins.iter_compatible_readers(str(tmp_path / name))) == is_claimed
    assert (get_reader(str(tmp_path / name)) is not None) == is_claimed
    assert (get_reader(str(tmp_path)) is not None) == (is_claimed and "json" not in name)


def test_the_countdown_counts_the_checks_between_steps_too():
    now, estimates = [0.0], []
    countdown = Countdown(lambda: now[0])
    for step in range(101):
        if step % 20 == 0:
            now[0] += 10
            countdown.hear(Validated(progress=step / 100, pq=0, dice=0))
        now[0] += 1
        countdown.hear(Stepped(progress=step / 100, loss=0, seconds_left=100 - step))
        estimates.append((now[0], countdown.seconds))
    then, estimate = estimates[50]
    assert estimate == pytest.approx(now[0] + 20 - then, rel=0.2)
