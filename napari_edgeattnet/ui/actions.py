"""Every key, in one table. Bindings, buttons and the help page are all made from it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from napari_edgeattnet.editing import commands, stepping
from napari_edgeattnet.filaments import Chirality
from napari_edgeattnet.ui import labelling, teamwork
from napari_edgeattnet.ui.canvas.tools import Tool

if TYPE_CHECKING:
    from napari_edgeattnet.ui.workspace import Workspace

Run = Callable[["Workspace"], str | None]
_SHOWN = {"Right": "→", "Left": "←", "Up": "↑", "Down": "↓", "Delete": "Del", "Escape": "Esc"}


class Action(NamedTuple):
    keys: list[str]
    help: str
    run: Run

    @property
    def key(self) -> str:
        """The first key, as it is shown."""
        return _SHOWN.get(self.keys[0], self.keys[0])


def _on_editor(command: Callable[..., str], *arguments: object, **options: object) -> Run:
    return lambda work: command(work.open_editor, *arguments, **options)


def _visiting(command: Callable[..., str | None], *arguments: object) -> Run:
    return lambda work: work.visit(command, *arguments)


def _tool(tool: Tool) -> Run:
    return lambda work: work.choose_tool(tool)


def _accept(work: Workspace) -> str:
    return work.visit(commands.accept, blind=work.canvas.is_blind)


def _offer(step: int) -> Run:
    return _visiting(stepping.step_offer, step)


def _take_offer(work: Workspace) -> str:
    outcome = stepping.take_offer(work.open_editor)
    if work.open_editor.ringed:
        work.canvas.zoom_to_selection()
    return outcome


def _done(anyway: bool) -> Run:
    return lambda work: commands.toggle_done(
        work.open_editor, blind=work.canvas.is_blind, despite_faults=anyway
    )


def _pick(number: int | None) -> Run:
    return lambda work: teamwork.comparison(work).pick(number)


_TABLE: list[tuple[str, str, Run]] = [
    ("Right", "Next frame", lambda work: work.open_session.step(1)),
    ("Left", "Previous frame", lambda work: work.open_session.step(-1)),
    ("Down", "Next filament", _visiting(commands.select_next, 1)),
    ("Up", "Previous filament", _visiting(commands.select_next, -1)),
    ("A Enter", "Accept: with its class, and go on", _accept),
    ("1", "Left: sinistral", _on_editor(commands.set_class, Chirality.LEFT)),
    ("2", "Right: dextral", _on_editor(commands.set_class, Chirality.RIGHT)),
    ("3", "Unidentifiable", _on_editor(commands.set_class, Chirality.UNIDENTIFIABLE)),
    ("Delete Backspace", "Delete: the selected filament", _visiting(commands.delete)),
    ("O", "Out of scope: real, but not to be labelled", _visiting(commands.toggle_scope)),
    ("D", "Frame done: accepts the outlines left; again reopens it", _done(anyway=False)),
    ("F", "Fix: the next check that fails", _visiting(commands.fix_fault)),
    ("Shift+D", "Done anyway: though checks fail", _done(anyway=True)),
    ("Shift+K", "Skip: this frame, with a reason", teamwork.skip),
    ("Ctrl+Z", "Undo", labelling.undo),
    ("Ctrl+Shift+Z", "Redo", labelling.redo),
    ("Q", "Select: and pan", _tool(Tool.SELECT)),
    ("W", "Shape: edges, barbs, notches, trace, split, merge", _tool(Tool.SHAPE)),
    ("S", "Spine: move or redraw it", _tool(Tool.SPINE)),
    ("P", "Paint", _tool(Tool.PAINT)),
    ("E", "Erase", _tool(Tool.ERASE)),
    ("N", "New: paint a new filament", _tool(Tool.NEW)),
    ("[", "Smaller brush", lambda work: labelling.resize_brush(work, -1)),
    ("]", "Larger brush", lambda work: labelling.resize_brush(work, 1)),
    ("-", "Tighten: the outline", _on_editor(commands.refit, looser=False)),
    ("=", "Loosen: the outline", _on_editor(commands.refit, looser=True)),
    ("Shift+S", "Automatic spine", _on_editor(commands.reset_spine)),
    ("Z", "Next suggestion: a barb; with nothing selected, a faint candidate", _offer(1)),
    ("Shift+Z", "Previous suggestion", _offer(-1)),
    ("B", "Take suggestion: the ringed one", _take_offer),
    ("J", "Next barb", _visiting(stepping.step_barb, 1)),
    ("Shift+J", "Previous barb", _visiting(stepping.step_barb, -1)),
    ("X", "Remove barb: the ringed one", _on_editor(stepping.on_barb, commands.remove_barb)),
    ("U", "Uncertain barb: the ringed one", _on_editor(stepping.on_barb, commands.doubt_barb)),
    ("G", "Next stage", lambda work: work.canvas.step_stage(1)),
    ("Shift+G", "Previous stage", lambda work: work.canvas.step_stage(-1)),
    ("K", "Lock contrast", labelling.toggle_contrast_lock),
    ("Shift+H", "Blind: hide suggestions until you choose", labelling.toggle_blind),
    ("Escape", "Whole Sun: or drop the stroke", labelling.back_out),
    ("I", "Grid: heliographic, every 15°", lambda work: work.across_time.toggle_grid()),
    ("T", "Loop: through the nearest frames", lambda work: work.across_time.toggle_loop()),
    ("Y", "Carry: finished labels forward", lambda work: work.across_time.carry()),
    ("M", "Join track: here, then in a later frame", lambda work: work.across_time.join_track()),
    ("Shift+M", "New track: from here on; again undoes it", _on_editor(commands.set_track, None)),
    ("C", "Compare: the annotators of each frame", teamwork.toggle_comparing),
    (".", "Next disagreement", lambda work: teamwork.step(work, 1)),
    (",", "Previous disagreement", lambda work: teamwork.step(work, -1)),
    *(
        (str(4 + place), f"Take annotator {place + 1}: at this place", _pick(place))
        for place in range(6)
    ),
    ("0", "Take the consensus: at this place", _pick(None)),
    ("Shift+A", "Approve: the frame's labels", lambda work: teamwork.comparison(work).approve()),
    ("Shift+B", "Send back: with a comment on the selected filament", teamwork.send_back),
]
ACTIONS = {text.split(":")[0]: Action(keys.split(), text, run) for keys, text, run in _TABLE}

HIDE_KEY, PAN_KEY = "H", "Space"
GESTURES = {
    f"Hold {HIDE_KEY}": "Hide all overlays",
    f"Hold {PAN_KEY}": "Pan, in any tool",
    "Click": "Select; take a dashed candidate, or a suggested barb by its pink tip",
    "Ctrl+click a barb": "Remove it",
    "Shift+click a barb": "Mark it uncertain, or certain again",
    "Shift+wheel": "Tighten or loosen, around the cursor",
    "W: draw on an edge": "Redraw that stretch; Shift forces it",
    "W: drag outwards": "Add a barb; Ctrl forces it",
    "W: drag inwards": "Carve a notch; Ctrl forces it",
    "W: drag a barb's tip": "Re-aim it",
    "W: draw along": "Trace a missed filament, or a proposal anew",
    "W: draw from an end": "Extend the filament",
    "W: draw across": "Split",
    "W: drag to another": "Merge",
    "W: with Ctrl+Shift": "Force a trace, an extension, a split or a merge",
}
