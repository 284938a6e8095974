"""Every command, by menu. The menus, the palette, the keys and the buttons are made from this."""

from collections.abc import Callable
from copy import replace
from functools import partial

from napari_edgeattnet.editing import commands as edit
from napari_edgeattnet.editing import stepping
from napari_edgeattnet.filaments import Chirality
from napari_edgeattnet.ui.commands import (
    across_time,
    disappearances,
    field,
    files,
    labelling,
    lesson,
    remarks,
    teamwork,
    viewing,
)
from napari_edgeattnet.ui.commands.command import Command, Needs
from napari_edgeattnet.ui.stages import STAGES
from napari_edgeattnet.ui.state import Tool, WindowState

type Run = Callable[[WindowState], object]
# By what they need.
_always = partial(Command, needs=Needs.NOTHING)
_project = partial(Command, needs=Needs.PROJECT)
_frame = partial(Command, needs=Needs.FRAME)
_filament = partial(Command, needs=Needs.FILAMENT)


def _call(function: Callable[..., object], *arguments: object) -> Run:
    return lambda state: function(state, *arguments)


def _edit(command: Callable[..., str], *arguments: object, **options: object) -> Run:
    return lambda state: command(state.open_editor, *arguments, **options)


def _visit(command: Callable[..., str | None], *arguments: object) -> Run:
    return lambda state: state.visit(command, *arguments)


def _summon(name: str) -> Run:
    return lambda state: state.summoned.emit(name)


def _switch(id_: str, keys: str, title: str, field: str, needs: Needs = Needs.NOTHING) -> Command:
    """Turns a field of the view on and off."""

    def is_on(state: WindowState) -> bool:
        return getattr(state.view, field)

    def run(state: WindowState) -> None:
        setattr(state.view, field, not is_on(state))

    return Command(id_, keys, title, run, needs=needs, is_on=is_on)


def _held(id_: str, keys: str, title: str, field: str) -> Command:
    """Turns a field of the view on for as long as its key is held."""
    return replace(
        _switch(id_, keys, title, field, needs=Needs.FRAME),
        release=lambda state: setattr(state.view, field, False),
    )


def _tool(tool: Tool, keys: str, title: str, hint: str) -> Command:
    run = _call(labelling.choose_tool, tool)
    return _frame(tool.value, keys, title, run, hint, is_on=lambda state: state.view.tool is tool)


def _class(chirality: Chirality, title: str) -> Command:
    def is_on(state: WindowState) -> bool:
        one = state.selected
        is_shown = one is not None and not (state.is_blind and one.class_is_offered)
        return bool(is_shown and one and one.chirality is chirality)

    run = _edit(edit.set_class, chirality)
    return _filament(chirality.word.lower(), str(int(chirality)), title, run, is_on=is_on)


def _stage(place: int) -> Command:
    stage = STAGES[place]
    return _frame(
        f"stage_{stage.name.lower().replace(' ', '_')}",
        "",
        stage.name,
        _call(viewing.show_stage, stage),
        is_on=lambda state: state.view.stage is stage,
    )


# fmt: off
# Each menu is a list of groups, with a line between two groups.
MENUS: dict[str, list[list[Command]]] = {
    "Open": [[
        _always("open_folder", "", "Open a folder of frames…", files.open_folder),
        _always("open_files", "", "Open frames or a label file…", files.open_files),
        _always("open_layer", "", "Label the image that is open in napari", _summon("Open layer")),
        _always("fetch", "", "Fetch from the GONG archive…", _summon("Fetch")),
        _always("open_sample", "", "Open the sample", files.open_sample),
    ], [
        _always("open_last", "", "Go on with the last project", files.open_last),
        _always("open_project", "", "Open a project…", files.open_project),
        _always("new_project", "", "New shared project…", files.new_project),
    ], [
        _always("rename", "", "Work as another annotator…", files.ask_name),
        _project("north_up", "", "North is up in these frames", files.toggle_north_up,
                 is_on=files.is_north_up),
    ]],
    "Export": [[
        _project("export", "Ctrl+Shift+E", "Export MAGFiLO COCO…", _call(files.export, "magfilo")),
        _project("export_coco", "", "Export plain COCO…", _call(files.export, "coco"),
                 "With integer ids"),
        _project("export_masks", "", "Export PNG masks…", _call(files.export, "png")),
        _project("export_catalogue", "", "Export a catalogue and figures…", files.export_catalogue),
        _frame("export_view", "", "Save this view as a picture…", _summon("Save view")),
    ], [
        _switch("only_approved", "", "Export only approved labels", "exports_only_approved"),
    ]],
    "Frame": [[
        _project("next_frame", "Right", "Next frame", lambda state: state.open_session.step(1)),
        _project("previous_frame", "Left", "Previous frame",
                 lambda state: state.open_session.step(-1)),
    ], [
        _frame("done", "D", "Mark the frame done", labelling.toggle_done,
               "Accepts the outlines that are left. Again reopens the frame"),
        _frame("fix", "F", "Fix the next failing check", _visit(edit.fix_fault)),
        _frame("done_anyway", "Shift+D", "Mark it done though checks fail",
               _call(labelling.toggle_done, True)),
        _frame("skip", "Shift+K", "Skip the frame…", labelling.skip, "With a reason"),
    ], [
        _frame("undo", "Ctrl+Z", "Undo", labelling.undo, repeats=True),
        _frame("redo", "Ctrl+Shift+Z", "Redo", labelling.redo, repeats=True),
    ]],
    "Filament": [[
        _frame("next_filament", "Down", "Next filament", _visit(edit.select_next, 1), repeats=True),
        _frame("previous_filament", "Up", "Previous filament", _visit(edit.select_next, -1),
               repeats=True),
        _frame("accept", "A Enter", "Accept and go on", labelling.accept,
               "Accepts the outline and the class, and goes to the next filament that waits"),
    ], [
        _class(Chirality.LEFT, "Left (sinistral)"),
        _class(Chirality.RIGHT, "Right (dextral)"),
        _class(Chirality.UNIDENTIFIABLE, "Unidentifiable"),
    ], [
        _filament("tighten", "-", "Tighten the outline", _edit(edit.refit, looser=False)),
        _filament("loosen", "=", "Loosen the outline", _edit(edit.refit, looser=True)),
        _filament("automatic_spine", "Shift+S", "Automatic spine", _edit(edit.reset_spine)),
    ], [
        _filament("scope", "O", "Out of scope", _visit(edit.toggle_scope),
                  "A real filament that is neither exported nor trained on as background",
                  is_on=lambda state: bool(state.selected and not state.selected.in_scope)),
        _filament("delete", "Delete Backspace", "Delete the filament", _visit(edit.delete)),
    ]],
    "Barbs": [[
        _frame("next_suggestion", "Z", "Next suggestion", _call(labelling.step_offer, 1),
               "A barb that may be missing; with nothing selected, a faint filament"),
        _frame("previous_suggestion", "Shift+Z", "Previous suggestion",
               _call(labelling.step_offer, -1)),
        _frame("take_suggestion", "B", "Take the ringed suggestion", labelling.take_offer),
    ], [
        _filament("next_barb", "J", "Next barb", _visit(stepping.step_barb, 1)),
        _filament("previous_barb", "Shift+J", "Previous barb", _visit(stepping.step_barb, -1)),
        _filament("remove_barb", "X", "Remove the ringed barb",
                  _edit(stepping.on_barb, edit.remove_barb)),
        _filament("doubt_barb", "U", "Mark the ringed barb uncertain",
                  _edit(stepping.on_barb, edit.doubt_barb)),
    ]],
    "Tools": [[
        _tool(Tool.SELECT, "Q", "Select",
              "Click a filament, or anything pink to add it. Drag to pan, scroll to zoom."),
        _tool(Tool.SHAPE, "W", "Shape",
              "Drag out for a barb, in for a notch, along an edge to redraw it, across to split, "
              "or along a missed filament to trace it."),
        _tool(Tool.SPINE, "S", "Spine", "Drag the spine aside, or draw it anew from end to end."),
        _tool(Tool.PAINT, "P", "Paint", "Paint onto the selected filament."),
        _tool(Tool.ERASE, "E", "Erase", "Erase from the selected filament."),
        _tool(Tool.NEW, "N", "New filament", "Paint a new filament."),
    ], [
        _frame("smaller_brush", "[", "Smaller brush", _call(labelling.resize_brush, -1),
               repeats=True),
        _frame("larger_brush", "]", "Larger brush", _call(labelling.resize_brush, 1), repeats=True),
        _held("pan", "Space", "Pan in any tool", "is_panning"),
    ]],
    "View": [[
        _frame("whole_sun", "Escape", "Whole Sun", labelling.back_out,
               "Or drop the stroke that is being drawn"),
        _switch("sun_only", "Tab", "Only the Sun", "is_sun_only"),
        _switch("layer_list", "L", "Layer list", "has_layer_list"),
    ], [
        _held("hide", "H", "Hide all lines", "hides_overlays"),
        _switch("numbers", "Shift+N", "Filament numbers", "has_numbers"),
        _switch("guide", "", "70° meridians", "has_guide"),
        _project("blind", "Shift+H", "Blind labelling", labelling.toggle_blind,
                 "Hides suggested classes and other people's labels until you have chosen",
                 is_on=lambda state: state.is_blind),
    ], [
        _frame("contrast", "Shift+C", "Brightness and contrast…", _summon("Contrast")),
        _switch("local_contrast", "K", "Contrast follows the filament", "has_local_contrast"),
        _frame("reset_contrast", "", "Reset brightness and contrast", viewing.reset_contrast),
    ]],
    "Stages": [[
        _frame("next_stage", "G", "Next stage", _call(viewing.step_stage, 1)),
        _frame("previous_stage", "Shift+G", "Previous stage", _call(viewing.step_stage, -1)),
        _frame("side_by_side", "R", "All stages side by side", viewing.toggle_side_by_side),
        _frame("all_layers", "", "Add all stages as layers", viewing.add_all_layers),
    ], list(map(_stage, range(len(STAGES))))],
    "Sun": [[
        _frame("grid", "I", "Heliographic grid", across_time.toggle_grid, "Every 15°",
               is_on=across_time.has_grid),
        _frame("loop", "T", "Loop through the nearest frames", across_time.toggle_loop,
               is_on=across_time.is_looping),
        _frame("context", "", "Fetch the half hour around this frame", across_time.fetch_context),
    ], [
        _frame("field", "Shift+I", "Magnetic field", field.toggle,
               "Polarity, inversion lines and each filament's axial field", is_on=field.is_on),
        _frame("fetch_field", "", "Fetch this frame's magnetogram", field.fetch),
        _project("open_field", "", "Open magnetograms…", field.open_files),
        _project("open_fields", "", "Open a folder of magnetograms…", field.open_folder),
    ], [
        _filament("type", "'", "Next type", remarks.next_type,
                  "Active region, intermediate, quiescent or polar crown"),
        _filament("basis", "Shift+O", "Next basis of the class", remarks.next_basis,
                  "What you read the chirality from"),
        _filament("note", ";", "Note…", remarks.write_note),
    ], [
        _project("disappearances", "Shift+T", "Disappearances", disappearances.toggle,
                 "Lists the filaments that vanish, before and after", is_on=disappearances.is_open),
        _project("vanished", "Y", "Yes, it has vanished", _call(disappearances.answer, True)),
        _project("still_there", "Shift+Y", "No, it is still there",
                 _call(disappearances.answer, False)),
    ], [
        _filament("join_track", "M", "Join a track", across_time.join_track,
                  "Here, and then on the same filament in a later frame"),
        _filament("new_track", "Shift+M", "Start a new track", _edit(edit.set_track, None),
                  "From here on. Again undoes it"),
    ]],
    "Review": [[
        _project("compare", "C", "Compare annotators", teamwork.toggle_comparing,
                 is_on=teamwork.is_comparing),
        _project("gallery", "", "Gallery…", _summon("Gallery"),
                 "The finished filaments of many frames, to approve, reclassify or send back"),
        _project("team", "", "Team…", _summon("Team"), "Assign frames, and see who has done what"),
    ], [
        _frame("next_disagreement", ".", "Next disagreement", _call(teamwork.step, 1)),
        _frame("previous_disagreement", ",", "Previous disagreement", _call(teamwork.step, -1)),
        *(_frame(f"take_{n}", str(3 + n), f"Take annotator {n}", _call(teamwork.pick, n - 1))
          for n in range(1, 7)),
        _frame("take_consensus", "0", "Take the consensus", _call(teamwork.pick, None)),
    ], [
        _frame("approve", "Shift+A", "Approve the frame's labels", teamwork.approve),
        _frame("send_back", "Shift+B", "Send back…", teamwork.send_back,
               "With a comment on the selected filament"),
    ]],
    "": [[
        _always("tune", "", "Fine-tune the model…", _summon("Fine-tune")),
    ], [
        _always("lesson", "", "Two-minute lesson", lesson.start),
        _always("keys", "F1", "Keys and gestures…", _summon("Keys")),
    ]],
}
# fmt: on
COMMANDS = {one.id: one for groups in MENUS.values() for group in groups for one in group}

GESTURES = {
    "Click": "Select a filament, or add a pink suggestion",
    "Ctrl+click a barb": "Remove it",
    "Shift+click a barb": "Mark it uncertain, or certain again",
    "Shift+wheel": "Tighten or loosen the outline around the cursor",
    "Shape: drag outwards": "Add a barb; Ctrl forces it",
    "Shape: drag inwards": "Carve a notch; Ctrl forces it",
    "Shape: along an edge": "Redraw that stretch; Shift forces it",
    "Shape: from a barb's tip": "Aim the barb",
    "Shape: along a filament": "Trace a missed one, or a proposal anew",
    "Shape: from an end": "Extend the filament",
    "Shape: across": "Split it",
    "Shape: to another": "Merge the two",
    "Shape: with Ctrl+Shift": "Force a trace, an extension, a split or a merge",
}


def perform(state: WindowState, id_: str) -> None:
    """Run a command in its turn. One whose key is held cannot wait."""
    command = COMMANDS[id_]
    if command.release:
        command.run(state)
    else:
        state.attempt(lambda: command.run(state))
