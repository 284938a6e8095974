"""Our napari layers. They are views: pictures are swapped in, and never read back."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any

import cv2
import napari
import numpy as np
from napari.layers import Image, Labels, Layer
from napari.utils.colormaps import Colormap, CyclicLabelColormap

from napari_edgeattnet.editing import Editor
from napari_edgeattnet.filaments import Box, Filament
from napari_edgeattnet.ui import palette
from napari_edgeattnet.ui.stages import (
    FRAME,
    MASKS,
    STAGES,
    Picture,
    Stage,
    adjusted,
    local_limits,
)
from napari_edgeattnet.ui.state import WindowState

PROJECT_KEY = "edgeattnet_project"  # in the metadata of our layers
_THUMBNAIL = 32
_TRANSFORMS = ("scale", "translate", "rotate", "affine")


class Layers:
    """Found by their stage's name, so renaming does no harm.

    A hidden layer is filled in the background too, so it can be saved or used in the console.
    """

    def __init__(
        self, viewer: napari.Viewer, state: WindowState, on_ready: Callable[[], None]
    ) -> None:
        """`on_ready` is called when `make_another` has something to do."""
        self._viewer, self._state, self._on_ready = viewer, state, on_ready
        self._layers: dict[str, Layer] = {}
        self._covers: dict[str, Box | None] = {}
        self._sources: dict[str, object] = {}  # what each layer, and the contrast, was made from
        self._ready: dict[str, Picture] = {}  # for layers that are not made yet
        self._limits = FRAME.limits  # of the stage in view, before the sliders
        self._is_ours = False  # whether the change that napari is telling of is our own
        viewer.layers.events.removed.connect(self._on_removed)

    def __iter__(self) -> Iterator[Layer]:
        return iter(list(self._layers.values()))

    def __contains__(self, layer: object) -> bool:
        return any(layer is one for one in self._layers.values())

    def get(self, name: str) -> Layer | None:
        return self._layers.get(name)

    def update(self) -> None:
        state, editor = self._state, self._state.editor
        for name in self._layers.keys() - state.layers.keys():
            self._remove(name)
        for stage in list(state.layers.values()):
            is_visible = stage.name in state.visible
            if is_visible or not (editor and editor.awaits_proposals):  # proposals come first
                self._seek(stage, editor)
            elif stage.name in self._layers and self._sources.pop(stage.name, None):
                self._fill(stage, None)
            if is_visible and stage.name in self._ready:
                self._make(stage)
            if (layer := self._layers.get(stage.name)) is not None and layer.visible != is_visible:
                with self._own_change():
                    layer.visible = is_visible
        if editor:
            self._set_contrast(editor)

    def make_another(self) -> bool:
        """Hidden layers are made one at a time, since napari takes a while over each."""
        name = next(iter(self._ready.keys() & self._state.layers.keys()), None)
        if name:
            self._make(self._state.layers[name])
        return name is not None

    def activate(self) -> None:
        if self._viewer.layers.selection.active not in self and FRAME.name in self._layers:
            self._viewer.layers.selection.active = self._layers[FRAME.name]

    def close(self) -> None:
        self._viewer.layers.events.removed.disconnect(self._on_removed)
        for name in reversed(list(self._layers)):
            self._remove(name)

    @contextmanager
    def _own_change(self) -> Iterator[None]:
        was, self._is_ours = self._is_ours, True
        try:
            yield
        finally:
            self._is_ours = was

    def _seek(self, stage: Stage, editor: Editor | None) -> None:
        """Have the stage's picture made, unless the layer has it."""
        state, name = self._state, stage.name
        stand_in = state.stand_in if stage is FRAME else None
        sources = editor, stage, editor and stage.depends_on(editor), id(stand_in)
        before: Any = self._sources.get(name)
        if before == sources:
            return
        self._sources[name] = sources
        state.tasks.cancel(("layer", name))
        if editor is None:
            self._fill(stage, None)
        elif stage is FRAME:
            self._fill(stage, Picture(editor.frame.image if stand_in is None else stand_in))
        else:
            if before and before[0] is not editor:  # never another frame's picture
                self._fill(stage, None)
            state.tasks.start(
                lambda _: stage.draw(editor),
                partial(self._receive, stage),
                key=("layer", name),
                lane="" if name in state.visible else "hidden layers",
            )

    def _receive(self, stage: Stage, picture: Picture | None) -> None:
        self._fill(stage, picture)
        if stage.name in self._state.visible:
            self.update()
        self._on_ready()

    def _fill(self, stage: Stage, picture: Picture | None) -> None:
        layer = self._layers.get(stage.name)
        if layer is None:
            self._ready.pop(stage.name, None)
            self._ready |= {stage.name: picture} if picture else {}
            return
        # Not a number is clear, so the frame shows until the picture comes.
        blank = np.array(np.nan if layer.data.dtype.kind == "f" else 0, layer.data.dtype)
        pixels = picture.pixels if picture else np.broadcast_to(blank, layer.data.shape)
        # Told of new data, the viewer works out every layer's extent again, which is slow.
        is_alike = layer.data.shape == pixels.shape
        with self._own_change(), layer.events.data.blocker() if is_alike else nullcontext():
            layer.data = pixels
            self._finish(stage, picture)
        if stage is self._state.view.stage and self._state.stand_in is None:
            self._sources.pop("limits", None)

    def _finish(self, stage: Stage, picture: Picture | None) -> None:
        layer, session = self._layers[stage.name], self._state.session
        layer.editable = False  # which greys out napari's brush and transform
        layer.help = ""  # napari's names keys that are ours here
        if session:
            layer.metadata.update({PROJECT_KEY: str(session.project.folder), "frame": session.name})
        if picture:
            self._covers[stage.name] = picture.covers
            self._place(stage.name)
        if not layer.visible:  # napari makes thumbnails only of what it shows
            layer.thumbnail = _thumbnail(layer) if picture else np.zeros_like(layer.thumbnail)

    def _make(self, stage: Stage) -> None:
        picture = self._ready.pop(stage.name)
        layer = self._layers[stage.name] = _new_layer(stage, picture.pixels)
        layer.visible, layer.locked = stage.name in self._state.visible, stage is FRAME
        listed, order = self._viewer.layers, [one.name for one in (*STAGES, MASKS)]
        later = order[order.index(stage.name) + 1 :] if stage.name in order else [MASKS.name]
        above = [listed.index(self._layers[name]) for name in later if name in self._layers]
        # Selecting it and then the other again would take napari a third longer.
        was, listed._activate_on_insert = listed._activate_on_insert, stage is FRAME
        layer.scale_factor = 1 / self._viewer.scene.camera.zoom  # or set in mid-insert, Qt warns
        with self._own_change():
            listed.insert(min(above, default=len(listed)), layer)
            self._finish(stage, picture)
        listed._activate_on_insert = was
        if listed.selection.active is layer:
            self._viewer.help = ""
        layer.events.visible.connect(partial(self._on_visible, stage.name))
        layer.events.editable.connect(lambda: setattr(layer, "editable", False))
        if stage is not MASKS:
            layer.events.contrast_limits.connect(partial(self._on_limits, stage))
        for name in _TRANSFORMS:
            getattr(layer.events, name).connect(partial(self._on_transform, stage.name))

    def _remove(self, name: str) -> None:
        layer = self._layers.pop(name)
        self._sources.pop(name, None)
        if layer in self._viewer.layers:
            # napari frees a layer in whichever OpenGL context is current, even another viewer's.
            self._viewer.window._qt_viewer.canvas.native.makeCurrent()
            self._viewer.layers.remove(layer)

    def _on_removed(self, event: Any) -> None:
        """A deleted stage stays away until it is asked for; the frame comes back when needed."""
        state = self._state
        for name in [name for name, layer in self._layers.items() if layer is event.value]:
            del self._layers[name]
            self._sources.pop(name, None)
            state.tasks.cancel(("layer", name))
            if name != FRAME.name:
                state.layers.pop(name, None)
                state.visible.discard(name)
                state.tasks.post(self._leave_deleted_stage)

    def _leave_deleted_stage(self) -> None:
        if self._state.view.stage.name not in self._state.layers:
            self._state.view.stage = FRAME

    def _on_visible(self, name: str, event: Any) -> None:
        state = self._state
        if not self._is_ours and name in state.layers:
            if not event.source.visible and state.view.stage.name == name:
                state.visible.discard(name)
                state.view.stage = FRAME
            state.show_layer(state.layers[name], event.source.visible)

    def _photograph(self) -> Stage:
        """The stage that brightness and contrast act on."""
        return FRAME if self._state.view.stage.is_map else self._state.view.stage

    def _set_contrast(self, editor: Editor) -> None:
        """It follows the selection, not its edits, so the picture holds still under the brush."""
        view, stage, ringed = self._state.view, self._photograph(), editor.ringed
        layer = self._layers.get(stage.name)
        if layer is None:
            return
        selected = ringed if isinstance(ringed, Filament) else editor.selected
        sources = editor, stage, selected and selected.id
        if self._sources.get("stage") != stage:
            self._sources["stage"], self._limits = stage, stage.limits
        if not (view.has_local_contrast and stage.is_photograph):
            self._sources.pop("limits", None)
        elif self._sources.get("limits") != sources:
            self._sources["limits"] = sources
            local = selected and local_limits(editor, layer.data, selected.mask.box)
            self._limits = local or stage.limits
        limits = adjusted(self._limits, view.brightness, view.contrast)
        if not np.allclose(layer.contrast_limits, limits):
            with self._own_change():
                layer.contrast_limits = limits

    def _on_limits(self, stage: Stage, event: Any) -> None:
        """What a person sets with napari's own slider stays."""
        view = self._state.view
        if not self._is_ours and stage is self._photograph():
            self._limits = tuple(event.source.contrast_limits)
            with view.events.blocked():
                view.has_local_contrast, view.brightness, view.contrast = False, 0, 0
            self._state.redraw()

    def _on_transform(self, name: str, event: Any) -> None:
        """Scaling or moving one layer takes all the others along."""
        frame = self._layers.get(FRAME.name)
        if self._is_ours or frame is None:
            return
        with self._own_change():
            if not self._covers.get(name) and event.source is not frame:
                _copy_transform(event.source, frame, event.source.scale, event.source.translate)
            for other in self._layers:
                self._place(other)
        self._state.redraw()

    def _place(self, name: str) -> None:
        layer, frame, box = self._layers[name], self._layers.get(FRAME.name), self._covers.get(name)
        if frame is not None and layer is not frame:
            size, corner = (box.shape[0] / len(layer.data), box.origin) if box else (1, np.zeros(2))
            shift = frame.rotate @ (frame.scale * (corner[::-1] + (size - 1) / 2))
            _copy_transform(frame, layer, frame.scale * size, frame.translate + shift)


def _copy_transform(source: Layer, layer: Layer, scale: np.ndarray, translate: np.ndarray) -> None:
    for name, value in (("scale", scale), ("translate", translate), ("rotate", source.rotate)):
        if not np.allclose(getattr(layer, name), value):
            setattr(layer, name, value)
    if not np.allclose(layer.affine.affine_matrix, source.affine.affine_matrix):
        layer.affine = source.affine.affine_matrix


def _new_layer(stage: Stage, pixels: np.ndarray) -> Layer:
    if stage is MASKS:
        tint = CyclicLabelColormap(colors=["transparent", palette.ACCEPTED, palette.ACCEPTED])
        return Labels(pixels, name=stage.name, visible=False, opacity=stage.opacity, colormap=tint)
    colormap: object = stage.colormap
    if stage.colormap.startswith("#"):
        *low, high = stage.colormap.split()
        colours = [*low, *(f"{one}00" for one in (*low, high)), high]
        stops = [0, 0.499, 0.501, 1] if low else [0, 1]
        colormap = Colormap(colours, controls=stops, name=stage.name.lower())
    return Image(
        pixels,
        name=stage.name,
        visible=stage is FRAME,
        colormap=colormap,
        contrast_limits=stage.limits,
        interpolation2d="linear",
        opacity=stage.opacity,
    )


def _thumbnail(layer: Layer) -> np.ndarray:
    pixels = layer.data[:: 1 + len(layer.data) // 512, :: 1 + len(layer.data) // 512]
    size = np.maximum(np.multiply(pixels.shape[::-1], _THUMBNAIL / max(pixels.shape)), 1)
    is_labels = isinstance(layer, Labels)
    values = np.nan_to_num((pixels > 0 if is_labels else pixels).astype(np.float32))
    if is_labels or layer.colormap.colors[0, 3] == 0:  # thin lines would average out to nothing
        values = cv2.dilate(values, np.ones((len(values) // _THUMBNAIL + 1,) * 2, np.uint8))
    small = cv2.resize(values, size.astype(int).tolist(), interpolation=cv2.INTER_AREA)
    if is_labels:
        return np.dstack([small] * 4)
    low, high = layer.contrast_limits
    shares = ((small - low) / (high - low)).clip(0, 1)
    return layer.colormap.map(shares.ravel()).reshape(*shares.shape, 4)
