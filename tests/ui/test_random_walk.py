"""Whatever is pressed and dragged, the picture, the editor and the disk agree."""

from napari_edgeattnet.filaments import curves
from napari_edgeattnet.ui import drawing

KEYS = [
    *[
        "Down",
        "Down",
        "Up",
        "Left",
        "Right",
        "Ctrl+Z",
        "Ctrl+Z",
        "Ctrl+Shift+Z",
        "Delete",
        "Escape",
    ],
    *"A123ODF-=JJXU[]GK.04C",
    *["Shift+S", "Shift+D", "Shift+H", "Shift+M", "Shift+A"],
]


def summary(record):
    return record.state, {
        one.id: (
            one.mask,
            one.chirality,
            one.class_by,
            one.in_scope,
            one.track,
            one.barbs,
            one.spine.tolist(),
        )
        for one in record.labels.filaments
    }


def test_a_random_walk(begin, team, random):
    person, edits = begin(team), 0
    for step in range(90):
        editor, revision = person.editor, person.editor.revision
        if step == 50:
            person.leave()
            person = begin(team)
            assert person.editor.frame.name == editor.frame.name
        elif editor.selected and random.random() < 0.4:
            start = random.choice(editor.selected.spine)
            reach = curves.unit(random.normal(size=2)) * random.uniform(12, 40)
            person.press(random.choice([*"WWWSPEN"]))
            person.drag(start - reach * random.integers(2), start + reach)
        else:
            person.press(random.choice(KEYS))
        edits += editor.revision > revision
        editor = person.editor
        drawn = {one.points.tobytes() for one in person.marks if isinstance(one, drawing.Line)}
        if person.state.view.stage.name not in ("Edge map", "Probability"):
            for one in person.filaments:
                exact = drawing.pixel_edges(one, "", drawing.Dash.SOLID)[0].points
                assert drawn & {drawing.rim(one.mask)[0].tobytes(), exact.tobytes()}
        if editor.revision:
            stored = team.load(editor.frame.name, editor.record.author).record
            assert summary(stored) == summary(editor.record)
    assert edits > 15
