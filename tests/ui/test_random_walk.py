"""Whatever is pressed and dragged, the layers, the editor and the disk agree."""

from napari_edgeattnet.filaments import Mask, curves
from napari_edgeattnet.ui.canvas import drawing
from napari_edgeattnet.ui.canvas.layers import FILAMENTS, OUTLINES

KEYS = [
    *["Down", "Down", "Up", "Left", "Right", "Ctrl+Z", "Ctrl+Z", "Ctrl+Shift+Z", "Del", "Esc"],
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


def test_a_random_walk(sit_down, team, random):
    person, edits = sit_down(team), 0
    for step in range(90):
        person.workspace.session.wait()
        editor, revision = person.editor, person.editor.revision
        if step == 50:
            person.leave()
            person = sit_down(team)
            assert person.editor.frame.name == editor.frame.name
        elif editor.selected and random.random() < 0.4:
            start = random.choice(editor.selected.spine)
            reach = curves.unit(random.normal(size=2)) * random.uniform(12, 40)
            person.press(random.choice([*"WWWSPEN"]))
            person.drag(start - reach * random.integers(2), start + reach)
        else:
            person.press(random.choice(KEYS))
        edits += editor.revision > revision
        editor, layers = person.editor, person.workspace.view.layers
        assert Mask.of(layers[FILAMENTS].data) == Mask.union(one.mask for one in person.filaments)
        drawn = {tuple(start) for start in layers[OUTLINES].data[:, 0, ::-1] + 0.5}
        assert all(tuple(drawing.rim(one.mask)[0, 0]) in drawn for one in person.filaments)
        if editor.revision:
            stored = team.load(editor.frame.name, editor.record.author).record
            assert summary(stored) == summary(editor.record)
    assert edits > 15
