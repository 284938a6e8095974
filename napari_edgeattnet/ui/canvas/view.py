"""What the canvas shows of the editor: the stage, the overlays, the contrast and the zoom."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import napari
from napari.layers import Layer
from qtpy.QtCore import QEventLoop, QObject, QTimer, Signal
from qtpy.QtWidgets import QApplication

from napari_edgeattnet.editing import Editor
from napari_edgeattnet.filaments import Barb, Box, Filament
from napari_edgeattnet.ui.canvas import drawing
from napari_edgeattnet.ui.canvas.layers import (
    ANATOMY,
    GRID,
    GUIDE,
    NOTHING,
    OUTLINES,
    OVERLAYS,
    POINTER,
    Layers,
)
from napari_edgeattnet.ui.canvas.stages import ATTENTION, FRAME, STAGES, Stage, local_limits

_CLOSEST = 130  # GONG pixels across the canvas; any closer shows only noise


class View(QObject):
    changed = Signal()

    def __init__(
        self, viewer: napari.Viewer, equip: Callable[[str, Layer], None], parent: QObject
    ) -> None:
        super().__init__(parent)
        self.editor: Editor | None = None
        self.sides: Callable[[], Mapping[str, Sequence[Filament]]] = dict  # other annotators'
        self.stage = FRAME
        self.is_blind = self.is_contrast_locked = False
        self._viewer, self.widget = viewer, viewer.window._qt_viewer.canvas.native
        self._shown: dict[str, object] = {}  # what each part was last drawn from
        self._equip_further = equip
        self.layers = Layers(viewer, self._equip)
        self._zooming = QTimer(self, singleShot=True, interval=80)
        self._zooming.timeout.connect(self.layers.fit_line_widths)
        viewer.scene.camera.events.zoom.connect(self._on_zoom)
        viewer.layers.events.removing.connect(self._on_removing)

    def _equip(self, role: str, layer: Layer) -> None:
        if role not in OVERLAYS:
            layer.events.visible.connect(self._on_visibility)
        self._equip_further(role, layer)

    def show_first_picture(self, editor: Editor | None) -> None:
        """Paint the Sun at once, since napari takes a while to make the overlays."""
        self.editor = editor
        self.take_keys()
        self._draw_stages()
        self.zoom_to_sun()
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        self.zoom_to_sun()  # the window has its final size only now

    def show_frame(self, editor: Editor | None) -> None:
        is_same = self.editor and editor and self.editor.frame.name == editor.frame.name
        self.editor, self._shown = editor, {}
        for role in (POINTER, GRID, *(() if editor else (OUTLINES, ANATOMY))):
            self.layers.show_lines(role, [])
        self.layers.show_lines(GUIDE, drawing.guide(editor.frame.disk) if editor else [])
        if editor is None:
            self.layers.show_masks([], (1, 1))
        self.redraw()
        if not is_same:
            self.zoom_to_sun()

    def redraw(self) -> None:
        self.layers.restore()
        self._draw_stages()
        if editor := self.editor:
            self._draw_filaments(editor)
            self._draw_contrast(editor)
        self.changed.emit()

    def show_stage(self, stage: Stage) -> None:
        self.stage = stage
        shown = (FRAME, stage) if stage is ATTENTION else (stage,)  # attention needs its places
        for other in STAGES:
            if self.layers.is_visible(other.name) != (other in shown):
                self.layers[other.name].visible = other in shown
        for role in (OUTLINES, ANATOMY):  # they lie just where a map has something to show
            self.layers[role].opacity = 0.95 if shown[0].colormap == "gray" else 0.15
        self.take_keys()
        self.redraw()

    def step_stage(self, step: int) -> None:
        self.show_stage(STAGES[(STAGES.index(self.stage) + step) % len(STAGES)])

    def take_keys(self) -> None:
        """Our keys and gestures work while one of our layers is the active one."""
        self.layers.restore()
        self._viewer.layers.selection.active = self.layers[self.stage.name]

    def hide_overlays(self) -> Iterator[None]:
        """Hidden until the generator is resumed, which napari does when the key is let go."""
        hidden = [self.layers[role] for role in OVERLAYS if self.layers.is_visible(role)]
        for layer in hidden:
            layer.visible = False
        yield
        for layer in hidden:
            layer.visible = True

    def zoom_to_sun(self) -> None:
        if self.editor:
            disk = self.editor.frame.disk
            self.layers.zoom_to(
                Box(int(disk.x), int(disk.y), int(disk.x), int(disk.y)).grown(disk.radius), 0.96
            )

    def zoom_to_selection(self) -> None:
        match self.editor and (self.editor.ringed or self.editor.selected):
            case Barb() as barb:
                self.zoom_to(Box.around(barb.line))
            case Filament() as filament:
                self.zoom_to(filament.mask.box)
            case _:
                self.zoom_to_sun()

    def zoom_to(self, box: Box) -> None:
        scale = self.editor.frame.disk.scale if self.editor else 1
        margin = max(15, (_CLOSEST * scale - max(box.shape)) / 2)
        self.layers.zoom_to(box.grown(margin), 0.85)

    def _is_new(self, part: str, *sources: object) -> bool:
        is_new = self._shown.get(part) != sources
        self._shown[part] = sources
        return is_new

    def _draw_stages(self) -> None:
        """A stage is computed only while it is visible."""
        editor = self.editor
        for stage in STAGES:
            is_wanted = editor is not None and self.layers.is_visible(stage.name)
            sources = editor and is_wanted and stage.depends_on(editor)
            if self._is_new(stage.name, is_wanted, sources):
                picture = stage.draw(editor) if editor and is_wanted else None
                self.layers.show_picture(stage.name, *picture or (NOTHING, None))

    def _draw_filaments(self, editor: Editor) -> None:
        filaments, selected = editor.labels.filaments, editor.selected
        if self._is_new("masks", *(filament.outline for filament in filaments)):
            self.layers.show_masks(filaments, editor.frame.shape)
        sides, blind = self.sides(), self.is_blind
        if self._is_new(
            OUTLINES, editor.labels, editor.state, selected, editor.analysis, sides, blind
        ):
            lines = [
                drawing.outline(one, drawing.FAINT, dashed=True)
                for one in ([] if sides else editor.faint)
            ]
            for one in filaments:
                is_dimmed = selected is not None and one is not selected
                colour = (
                    drawing.state_colour(one, editor.is_pending(one)) + drawing.DIMMED * is_dimmed
                )
                lines.append(drawing.outline(one, colour, dashed=not one.in_scope))
            if selected:
                lines += drawing.streaks(selected, self.is_blind)
            for number, side in enumerate(sides.values()):  # dashed, so that all show through
                lines += [
                    drawing.outline(one, drawing.annotator_colour(number), dashed=True)
                    for one in side
                ]
            self.layers.show_lines(OUTLINES, lines)
        ghosts, ringed = editor.ghosts, editor.ringed
        if self._is_new(ANATOMY, filaments, self.is_blind, ghosts, ringed):
            parts = [drawing.anatomy(one, self.is_blind) for one in editor.labels.in_scope]
            if selected:
                parts.append(drawing.ghosts(selected, ghosts, self.is_blind))
            if ringed:
                parts.append([drawing.ring(ringed, editor.frame.disk.scale)])
            self.layers.show_lines(ANATOMY, [line for part in parts for line in part])

    def _draw_contrast(self, editor: Editor) -> None:
        """It follows the selection, not its edits, so the picture holds still under the brush."""
        ringed, layer = editor.ringed, self.layers[self.stage.name]
        selected = ringed if isinstance(ringed, Filament) else editor.selected
        if self.is_contrast_locked or not self.stage.is_photograph:
            self._shown.pop("contrast", None)
        elif self._is_new("contrast", self.stage, selected and selected.id) and layer.visible:
            limits = selected and local_limits(editor, layer.data, selected.mask.box)
            if tuple(layer.contrast_limits) != (limits or self.stage.limits):
                layer.contrast_limits = limits or self.stage.limits

    def _on_visibility(self) -> None:
        self._draw_stages()

    def _on_zoom(self) -> None:
        self._zooming.start()

    def _on_removing(self) -> None:
        """napari frees a layer in whichever OpenGL context is current, even another viewer's."""
        self.widget.makeCurrent()

    def disconnect_viewer(self) -> None:
        self._viewer.layers.events.removing.disconnect(self._on_removing)
        self._viewer.scene.camera.events.zoom.disconnect(self._on_zoom)
        self._zooming.stop()
