"""The field over the frame, remarks on a filament, and confirming disappearances."""

import gzip
from dataclasses import replace

import cv2
import numpy as np
import pytest

import napari_edgeattnet as ea
from napari_edgeattnet.coco import Record, State
from napari_edgeattnet.filaments import Box, Labels
from napari_edgeattnet.project import Project, import_records
from napari_edgeattnet.synthetic.magnetogram import field_under, gong_disk
from napari_edgeattnet.ui import palette
from napari_edgeattnet.ui.commands import field
from napari_edgeattnet.ui.commands.disappearances import Disappearances
from napari_edgeattnet.ui.drawing import Line, Tag


@pytest.fixture
def series(turning, tmp_path):
    """Two finished frames. The second has lost the first two filaments."""
    (_, path, first), (sun, later, second) = turning[:2]
    image, filaments = sun.frame().image, second.labels.filaments
    for one in filaments[:2]:
        hole = one.mask.grown(9).within(Box.of_frame(image.shape))
        image = cv2.inpaint(image, hole.astype("u1"), 5, cv2.INPAINT_TELEA)
    cv2.imwrite(str(later := tmp_path / later.name), image)
    second = Record.of_frame(ea.read_frame(later), later.name, "truth", Labels(filaments[2:]))
    project = Project(tmp_path / "series")
    import_records(project, [first, replace(second, state=State.DONE)], [path, later])
    return project


@pytest.fixture
def magnetogram(turning, tmp_path):
    """It has no inversion line under the last filament."""
    sun, _, record = turning[0]
    gauss = field_under(replace(sun, filaments=sun.filaments[:-1]))
    hole = cv2.resize(
        sun.filaments[-1].mask.grown(90).within(Box(0, 0, 2048, 2048)) * 1.0, gauss.shape
    )
    gong_disk(np.where(hole > 0, 20, gauss), record.time).writeto(tmp_path / "disk.fits")
    return tmp_path / "disk.fits"


def arrows(person):
    lines = (one for one in person.marks if isinstance(one, Line))
    return [one.points[1] - one.points[0] for one in lines if one.colour == palette.AXIAL]


def test_arrows_follow_the_class_and_the_frame(begin, series, magnetogram, turning):
    person = begin(series)
    person.press("Shift+I")
    person.wait_until(lambda: "no magnetogram yet" in person.message)
    person.answer([magnetogram])
    person.choose("open_field")
    person.wait_until(lambda: len(arrows(person)) == 4)
    spine = turning[0][0].filaments[0].spine
    assert arrows(person)[0] @ (spine[-1] - spine[0]) > 0  # dextral, and positive on its right
    assert [one.text for one in person.marks if isinstance(one, Tag)].count(
        "no inversion line"
    ) == 1
    assert "inversion line: 6." in field.about(person.state, None)
    person.press("Down", "1")
    assert arrows(person)[0] @ (spine[-1] - spine[0]) < 0
    person.press("Right")
    assert not arrows(person)
    person.wait_until(lambda: len(arrows(person)) == 2)
    assert "8.0 hours before" in field.caption(person.state)
    person.press("Shift+I")
    assert (arrows(person), field.caption(person.state)) == ([], "")
    colleague = begin(series, "grace")
    colleague.press("Shift+I")
    colleague.wait_until(lambda: arrows(colleague))


def test_blind_labelling_shows_no_arrow_for_a_suggested_class(begin, series, magnetogram):
    person = begin(series)
    person.press("Shift+H")
    person.answer(magnetogram.parent)
    person.choose("open_fields")
    person.press("Down")
    person.wait_until(
        lambda: "once you have chosen" in field.about(person.state, person.editor.selected)
    )
    assert not arrows(person)


def test_a_bad_magnetogram_is_not_remembered(begin, series, files):
    person = begin(series)
    person.answer([files[0]])
    person.choose("open_field")
    person.wait_until(lambda: "is a picture" in person.message)
    person.press("Shift+I")
    person.wait_until(lambda: "no magnetogram yet" in person.message)


def test_remarks_are_saved_and_undone(person):
    person.answer("erupts <soon>")
    person.press("'", "'", "Shift+O", ";")
    one = person.editor.selected
    assert (one.type, one.basis, one.note) == ("intermediate", "barbs", "erupts <soon>")
    person.press(";", "Ctrl+Z")  # a cancelled dialog is no step
    saved = person.state.session.project.load(person.editor.frame.name, "ada").record
    assert (saved.labels.find(one.id).note, saved.labels.find(one.id).basis) == ("", "barbs")


def test_disappearances_are_confirmed_for_the_table_of_tracks(begin, series):
    person = begin(series)
    listed = person.state.part(Disappearances)
    person.press("Y")
    assert "List the disappearances first" in person.message
    person.press("Shift+T")
    person.wait_until(lambda: listed.is_open)
    before, after = (pane.pixels for pane in person.state.panes)
    x, y = listed.found[0].pictures().spines[0].astype(int).T
    assert (len(listed.found), np.median(before[y, x]) < np.median(after[y, x]) - 40) == (2, True)
    person.press("Y", "Shift+Y", "Escape")
    assert not listed.is_open
    table = ea.tracks(series.folder)
    table = table[table["ending"] == "vanished"]
    table.sort("length", reverse=True)
    assert table["confirmed"].tolist() == [True, False]
    assert {one.state for one in series.headers()} == {State.DONE}
    person.press("Shift+T")
    person.wait_until(lambda: "0 to confirm" in person.message)


def test_the_window_shows_a_fetched_field_as_layers(sit_down, series, magnetogram, archive):
    packed = gzip.compress(magnetogram.read_bytes())
    archive.files = {"/oQR/zqa/202006/udzqa200606/udzqa200606t0604.fits.gz": packed}
    user = sit_down(series)
    page = user.page("Sun")
    user.choose("fetch_field")
    assert user.layer("Polarity").data.min() < -15 < 15 < user.layer("Polarity").data.max()
    assert (user.layer("Inversion lines").data.any(), user.layer("Polarity").visible) == (
        True,
        True,
    )
    user.press("Down")
    user.wait_until(lambda: "Axial field towards" in page.measuring.field.text())
    user.push(page.measuring.buttons["field"])
    assert not user.layer("Polarity").visible
    user.push(page.measuring.buttons["disappearances"])
    user.wait_until(page.disappearances.isVisible)
    user.choose_row(page.disappearances.table, 1)
    user.push(page.disappearances.buttons["vanished"])
    assert [bool(one.said) for one in user.state.part(Disappearances).found] == [False, True]
