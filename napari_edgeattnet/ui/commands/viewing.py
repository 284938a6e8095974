"""The commands that change how the frame is shown."""

from collections.abc import Callable
from functools import partial

from napari_edgeattnet.editing.analysis import analyse
from napari_edgeattnet.ui import drawing, palette
from napari_edgeattnet.ui.stages import ATTENTION, FRAME, MASKS, STAGES, Pane, Stage, side_by_side
from napari_edgeattnet.ui.state import WindowState
from napari_edgeattnet.wording import counted


def show_stage(state: WindowState, stage: Stage) -> str:
    """Show it over the frame, and hide the stage that was shown."""
    editor = state.open_editor
    state.layers[stage.name] = stage
    state.visible = state.visible - {state.view.stage.name} | {FRAME.name, stage.name}
    state.view.stage = stage
    state.redraw()
    if stage is ATTENTION and not editor.selected:
        return "Select a filament, to see where the network looks from it."
    return ""


def step_stage(state: WindowState, step: int) -> str:
    return show_stage(state, STAGES[(STAGES.index(state.view.stage) + step) % len(STAGES)])


def add_all_layers(state: WindowState) -> str:
    state.layers |= {stage.name: stage for stage in (*STAGES, MASKS)}
    state.view.has_layer_list = True
    state.redraw()
    return "The stages and the masks are now layers, which follow the frame."


def toggle_side_by_side(state: WindowState) -> None:
    if state.panes:
        state.show_panes(())
    else:
        _show_panes(state, partial(side_by_side, state.open_editor), "Preparing the stages")


def compare_models(state: WindowState, models: list[str]) -> None:
    """Each model's proposals for this frame, side by side."""
    editor = state.open_editor

    def pane(model: str) -> Pane:
        proposals = analyse(editor.stages, model, state.device).proposals
        marks = tuple(line for one in proposals for line in drawing.outline(one, palette.PENDING))
        return Pane(
            f"{model}: {counted(len(proposals), 'filament')}", editor.frame.image, None, marks
        )

    _show_panes(state, lambda: list(map(pane, models)), "Running both models")


def _show_panes(state: WindowState, make: Callable[[], list[Pane]], title: str) -> None:
    editor = state.open_editor

    def show(panes: list[Pane]) -> str | None:
        if editor is not state.editor:
            return None
        state.show_panes(panes)
        state.look_at_selection()
        return "Drag and scroll: all move together. <key:whole_sun> goes back."

    state.tasks.start(lambda _: make(), show, title=title, key="panes")


def reset_contrast(state: WindowState) -> None:
    state.view.brightness = state.view.contrast = 0
    state.view.has_local_contrast = True
