"""Three people edit, undo, finish, approve, send back, import and reopen at random."""

import json
import tempfile
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import cv2
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from napari_edgeattnet.coco import Record, State, read_records
from napari_edgeattnet.editing import Editor, commands
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Chirality, Labels, edits
from napari_edgeattnet.frames import read_frame
from napari_edgeattnet.project import Project, add_files, export_project, import_records
from napari_edgeattnet.review.comparison import Comparison
from napari_edgeattnet.review.gallery import Gallery
from napari_edgeattnet.synthetic import generate_sun

NAME, PEOPLE = "20200101120000Bh", ("a", "b", "c")
people, numbers = st.sampled_from(PEOPLE), st.integers(0, 5)


class Team(RuleBasedStateMachine):
    """Each has a window for their own labels, and one for comparing. Both may be out of date."""

    def __init__(self, file, filaments, seen):
        super().__init__()
        self.scratch = tempfile.TemporaryDirectory()
        self.folder, self.file = Path(self.scratch.name), file
        self.filaments, self.seen = filaments, seen
        self.project = Project(self.folder / "project")
        add_files(self.project, [file])
        self.editors, self.comparisons, self.galleries = {}, {}, {}
        self.approved = None  # the author and the file's content, as a reviewer approved them

    def teardown(self):
        self.scratch.cleanup()

    def stored(self, author):
        path = self.project.records(NAME).path_of(author)
        return path.read_bytes() if path.exists() else None

    @contextmanager
    def leaving_opinions_alone(self, but=None):
        before = {name: self.stored(name) for name in PEOPLE if name != but}
        with suppress(InputError):  # a refusal is always allowed
            yield
        assert all(self.stored(name) == old for name, old in before.items() if old)

    def editor(self, name):
        if name not in self.editors:
            editor = self.editors[name] = Editor(self.project, NAME, name, blind=name != "c")
            editor.receive(None, renew=False)
            if not (editor.revision or editor.labels.filaments):
                editor.commit("draw", Labels(self.filaments))
        return self.editors[name]

    def comparison(self, name, fresh):
        if fresh or name not in self.comparisons:
            self.comparisons[name] = Comparison(self.project, Editor(self.project, NAME, name))
        return self.comparisons[name]

    @initialize(count=st.integers(0, 3))
    def some_have_finished(self, count):
        for name in PEOPLE[:count]:
            self.finish_or_reopen(name)

    @rule(name=people, number=numbers)
    def edit(self, name, number):
        with self.leaving_opinions_alone(but=name):
            editor = self.editor(name)
            commands.select_next(editor)
            commands.set_class(editor, Chirality(number % 3 + 1))

    @rule(name=people, forwards=st.booleans())
    def undo_or_redo(self, name, forwards):
        with self.leaving_opinions_alone(but=name):
            self.editor(name).redo() if forwards else self.editor(name).undo()

    @rule(name=people)
    def finish_or_reopen(self, name):
        with self.leaving_opinions_alone(but=name):
            commands.toggle_done(self.editor(name), despite_faults=True)

    @rule(name=people, number=numbers, fresh=st.booleans())
    def approve(self, name, number, fresh):
        with self.leaving_opinions_alone():
            comparison = self.comparison(name, fresh)
            authors = [*comparison.saved, comparison.resolution]
            author = comparison.chosen = authors[number % len(authors)]
            comparison.approve()
            self.approved = author, self.stored(author)
            self.seen["approved resolution" if "resolution" in author else "approved"] += 1

    @rule(name=people, number=numbers, fresh=st.booleans())
    def send_back(self, name, number, fresh):
        with self.leaving_opinions_alone():
            comparison = self.comparison(name, fresh)
            comparison.chosen = [*comparison.saved, None][number % (len(comparison.saved) + 1)]
            author = comparison.addressee
            comparison.send_back("Look again")
            if self.approved and self.approved[0] == author:
                self.approved = None
            self.seen["sent back"] += 1

    @rule(name=people, number=numbers)
    def resolve(self, name, number):
        with self.leaving_opinions_alone():
            comparison = self.comparison(name, fresh=True)
            if comparison.sides and comparison.places:
                comparison.go_to(comparison.places[0])
                comparison.pick(number % len(comparison.sides))

    @rule(name=people, number=numbers)
    def use_the_gallery(self, name, number):
        with self.leaving_opinions_alone():
            gallery = self.galleries.setdefault(name, Gallery(self.project, name))
            gallery.load([NAME])
            if number > 3:
                gallery.undo()
            else:
                items = gallery.shown("All filaments", None, "By annotator")
                gallery.approve(items, [None, *Chirality][number])

    @rule(name=st.sampled_from(["survey", "A"]), state=st.sampled_from(State))
    def import_labels(self, name, state):
        record = Record.of_frame(read_frame(self.file), NAME, name, Labels(self.filaments), state)
        own = self.project.load(NAME, "a")
        was_untouched = own and own.record.state in (State.PROPOSED, State.UNLABELLED)
        with self.leaving_opinions_alone(but="a" if was_untouched else None):
            self.seen["imported"] += import_records(self.project, [record], []).records

    @rule(name=people)
    def open_again(self, name):
        self.project = Project(self.project.folder)
        self.editors.pop(name, None)

    @invariant()
    def the_export_is_right(self):
        headers = self.project.headers()
        approved = [one.author for one in headers if one.state is State.APPROVED]
        assert len(approved) <= 1
        if self.approved and self.stored(self.approved[0]) == self.approved[1]:
            assert approved == [self.approved[0]]
        elif self.approved:
            self.approved = None
            self.seen["approval ended"] += 1
        if any(one.state.is_exported for one in headers):
            for form in ("magfilo", "coco"):
                export_project(self.project, path := self.folder / f"{form}.json", form)
                records, raw = read_records(path), json.loads(path.read_text())
                assert [one.author for one in records if one.state is State.APPROVED] == approved
                for kind in ("images", "annotations"):
                    assert len({one["id"] for one in raw[kind]}) == len(raw[kind])
                for record in (one for one in records if one.author in PEOPLE):
                    assert votes(record) == votes(self.project.load(NAME, record.author).record)


def votes(record):
    """The annotator's own classes, whatever a reviewer has put in their place."""
    return [one.class_by.has_vote and one.annotated_class for one in record.labels.filaments]


def test_no_sequence_breaks_the_rules(tmp_path):
    sun, file, seen = generate_sun(4, filaments=2, side=384), tmp_path / f"{NAME}.png", Counter()
    cv2.imwrite(str(file), sun.frame().image)
    drawn = (edits.set_class(edits.draw(one.mask, (384, 384)), 1) for one in sun.filaments)
    filaments = tuple(replace(one, given_spine=one.spine) for one in drawn)
    run_state_machine_as_test(
        lambda: Team(file, filaments, seen),
        settings=settings(max_examples=25, stateful_step_count=25, phases=[Phase.generate]),
    )
    happened = ("approved", "approved resolution", "approval ended", "sent back", "imported")
    assert all(seen[what] for what in happened), seen
