"""A filament's type, note and basis."""

from dataclasses import replace

import pytest

from napari_edgeattnet.coco import read_records, write_records
from napari_edgeattnet.editing import Editor
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Decider, Filament, Labels, edits

NOTE = '=Zoë\'s "sigmoid",\n<b>erupts</b> 日'


def remarked(filament):
    return edits.set_note(edits.set_basis(edits.set_type(filament, "polar crown"), "arcade"), NOTE)


def remarks_of(filament):
    return filament.type, filament.basis, filament.note


def test_they_survive_a_file_even_on_labels_as_published(labels_file, tmp_path):
    record = read_records(labels_file)[0]
    imported = dict.fromkeys(("outline_by", "spine_by", "class_by"), Decider.IMPORTED)
    first, second = (one.updated(**imported) for one in record.labels.filaments[:2])
    write_records([replace(record, labels=Labels((remarked(first), second)))], tmp_path / "a.json")
    found = read_records(tmp_path / "a.json")[0].labels.filaments
    assert list(map(remarks_of, found)) == [("polar crown", "arcade", NOTE), (None, None, "")]


def test_they_are_saved_and_survive_a_merge(editor, labelled, files):
    first, second = editor.labels.filaments[:2]
    editor.update("note", first, remarked(first))
    saved = Editor(labelled, files[0], "ada").labels.find(first.id)
    assert remarks_of(saved) == ("polar crown", "arcade", NOTE)
    merged = edits.merge(saved, edits.set_note(second, "faint"), editor.stages.contrast)
    assert (merged.type, set(merged.note.split("; "))) == ("polar crown", {NOTE, "faint"})


def test_a_proposal_with_a_note_is_not_renewed(editor):
    proposal = Filament(editor.labels.filaments[0].outline)
    assert not Labels((proposal,)).renewed([]).filaments
    assert Labels((edits.set_note(proposal, "look again"),)).renewed([]).filaments


def test_an_unknown_type_is_refused(editor):
    with pytest.raises(InputError, match="none of active region, intermediate"):
        edits.set_type(editor.labels.filaments[0], "loop")
