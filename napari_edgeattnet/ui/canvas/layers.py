"""Our napari layers. They are views: data is swapped in, and never read back."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from functools import cache
from typing import Any

import napari
import numpy as np
from napari.layers import Image, Labels, Layer, Vectors
from napari.utils.colormaps import CyclicLabelColormap
from napari.utils.colormaps.standardize_color import transform_color

from napari_edgeattnet.filaments import Box, Filament
from napari_edgeattnet.ui.canvas.drawing import Lines
from napari_edgeattnet.ui.canvas.stages import ATTENTION, FRAME, STAGES

FILAMENTS = "Filaments"
GUIDE, OUTLINES, ANATOMY, POINTER = "70° guide", "Outlines", "Spines and barbs", "Pointer"
GRID = "Heliographic grid"
_LINE_WIDTHS = {GRID: 0.8, GUIDE: 1.0, OUTLINES: 1.4, ANATOMY: 2.0, POINTER: 1.5}  # on the screen
OVERLAYS = (FILAMENTS, *_LINE_WIDTHS)
_STAGES = {stage.name: stage for stage in STAGES}
_ROLES = (*_STAGES, *OVERLAYS)  # from the bottom up
NOTHING = np.zeros((1, 1), np.float32)


class Layers:
    """Found by role, so renaming does no harm; one that is deleted is put back.

    Each is made when it is first needed, since napari takes a while over every layer.
    """

    def __init__(self, viewer: napari.Viewer, equip: Callable[[str, Layer], None]) -> None:
        self._viewer, self._equip = viewer, equip
        self._by_role: dict[str, Layer] = {}
        self._covers: dict[str, tuple[float, np.ndarray]] = {}  # pixel size, corner's x and y
        self._is_placing = False

    def __getitem__(self, role: str) -> Layer:
        if role not in self._by_role:
            layer = self._by_role[role] = _new_layer(role)
            layer.locked = True
            layer.events.mode.connect(self._keep_mode)
            for name in ("scale", "translate", "affine"):
                getattr(layer.events, name).connect(self._follow_transform)
            self._place(role, self[FRAME.name])
            self._equip(role, layer)
            self.restore()
            self.fit_line_widths()
        return self._by_role[role]

    def __iter__(self) -> Iterator[Layer]:
        return (self._by_role[role] for role in _ROLES if role in self._by_role)

    def is_visible(self, role: str) -> bool:
        return role in self._by_role and self[role].visible

    def make_another(self) -> bool:
        """Gives False once all have been made."""
        missing = next((role for role in _ROLES if role not in self._by_role), None)
        return missing is not None and self[missing] is not None

    def restore(self) -> None:
        listed, ours = self._viewer.layers, list(self)
        for index, layer in enumerate(ours):
            if layer not in listed:
                active = listed.selection.active
                later = (listed.index(other) for other in ours[index:] if other in listed)
                for other in ours:  # napari would set it halfway through inserting, and Qt warn
                    other.scale_factor = 1 / self._viewer.scene.camera.zoom
                listed.insert(next(later, len(listed)), layer)
                listed.selection.active = active or layer
                layer.help = ""  # napari's names keys that are ours here

    def show_picture(self, role: str, picture: np.ndarray, covers: Box | None = None) -> None:
        if picture is NOTHING and role not in self._by_role:
            return
        _swap(self[role], picture)
        if covers:
            self._covers[role] = covers.shape[0] / len(picture), covers.origin
            self._place(role, self[FRAME.name])

    def show_masks(self, filaments: Sequence[Filament], shape: tuple[int, int]) -> None:
        numbers = np.zeros(shape, np.uint16)
        for number, filament in enumerate(filaments, 1):
            numbers[filament.mask.box.slices][filament.mask.pixels] = number
        _swap(self[FILAMENTS], numbers)

    def show_lines(self, role: str, lines: Sequence[Lines]) -> None:
        if not lines and not (role in self._by_role and len(self[role].data)):
            return
        layer = self[role]
        ends = np.concatenate([np.empty((0, 2, 2)), *(line.segments for line in lines)])[..., ::-1]
        vectors = np.stack([ends[:, 0] - 0.5, ends[:, 1] - ends[:, 0]], axis=1)
        if not lines:
            layer.data = vectors
            return
        colours = np.array([_rgba(line.colour) for line in lines])
        # The mesh is built once, when the colours follow; and lines do not change the extent.
        with layer.events.set_data.blocker(), layer.events.data.blocker():
            layer.data = vectors
        layer.edge_color = colours.repeat([len(line.segments) for line in lines], axis=0)

    def fit_line_widths(self) -> None:
        for role in _LINE_WIDTHS.keys() & self._by_role.keys():
            wanted = _LINE_WIDTHS[role] * self.pixels_per_screen_pixel()
            if abs(self[role].edge_width / wanted - 1) > 0.15:
                self[role].edge_width = wanted

    def pixels_per_screen_pixel(self) -> float:
        return float(1 / (self._viewer.scene.camera.zoom * np.abs(self[FRAME.name].scale).mean()))

    def point_at(self, world: Sequence[float]) -> np.ndarray:
        """From napari's rows and columns of pixel centres to our x, y of corners."""
        return np.asarray(self[FRAME.name].world_to_data(world))[::-1] + 0.5

    def points_beside(self, world: Sequence[float], steps: np.ndarray) -> list[np.ndarray]:
        """Like `point_at`, for places that lie some x, y steps of the screen from there."""
        camera, worlds = self._viewer.scene.camera, np.tile(world, (len(steps), 1))
        ways = [-1 if way in ("up", "left") else 1 for way in map(str, camera.orientation2d)]
        worlds[:, self._viewer.dims.displayed[-2:]] += steps[:, ::-1] * ways / camera.zoom
        return [self.point_at(one) for one in worlds]

    def zoom_to(self, box: Box, share: float) -> None:
        """Centre a box, filling a share of the canvas."""
        corners = np.array(
            [
                self[FRAME.name].data_to_world((y - 0.5, x - 0.5))
                for x in box[::2]
                for y in box[1::2]
            ]
        )
        shown = [axis - (self._viewer.dims.ndim - 2) for axis in self._viewer.dims.displayed[-2:]]
        corners = corners[:, shown if min(shown) >= 0 else [0, 1]]
        camera = self._viewer.scene.camera
        camera.center = tuple(corners.mean(axis=0))
        camera.zoom = share * float(np.min(self._viewer.canvas.size / np.ptp(corners, axis=0)))
        self.fit_line_widths()

    def _keep_mode(self, event: Any) -> None:
        """napari's own brush and transform would change the view and not the labels."""
        if event.source.mode != "pan_zoom":
            event.source.mode = "pan_zoom"

    def _follow_transform(self, event: Any) -> None:
        """Scaling or moving one layer takes all the others along."""
        if not self._is_placing:
            is_patch = any(
                self[role] is event.source and (size != 1 or corner.any())
                for role, (size, corner) in self._covers.items()
            )
            for role in self._by_role:
                self._place(role, self[FRAME.name] if is_patch else event.source)

    def _place(self, role: str, like: Layer) -> None:
        layer, (size, corner) = self[role], self._covers.get(role, (1, np.zeros(2)))
        scale, offset = like.scale * size, corner[::-1] + (size - 1) / 2
        translate = like.translate + like.scale * offset
        self._is_placing = True
        try:
            if not (np.allclose(layer.scale, scale) and np.allclose(layer.translate, translate)):
                layer.scale, layer.translate = scale, translate
            if not np.allclose(layer.affine.affine_matrix, like.affine.affine_matrix):
                layer.affine = like.affine.affine_matrix
        finally:
            self._is_placing = False


def _new_layer(role: str) -> Layer:
    if stage := _STAGES.get(role):
        return Image(
            NOTHING,
            name=role,
            visible=stage is FRAME,
            colormap=stage.colormap,
            contrast_limits=stage.limits,
            interpolation2d="linear",
            opacity=0.6 if stage is ATTENTION else 1,
        )
    if role == FILAMENTS:
        tint = CyclicLabelColormap(
            colors=["transparent", "#F0E442", "#56B4E9", "#00C896", "#E890C0"]
        )
        return Labels(
            NOTHING.astype(np.uint16), name=role, visible=False, opacity=0.2, colormap=tint
        )
    opacity = 0.45 if role in (GRID, GUIDE) else 0.9
    layer = Vectors(name=role, ndim=2, vector_style="line", opacity=opacity, visible=role != GRID)
    layer._max_vectors_thumbnail = 8  # napari draws thumbnails in a slow Python loop
    return layer


def _swap(layer: Layer, pixels: np.ndarray) -> None:
    """Told of new data, the viewer works out every layer's extent again, which is slow."""
    if layer.data is not pixels:
        with layer.events.data.blocker() if layer.data.shape == pixels.shape else nullcontext():
            layer.data = pixels


@cache
def _rgba(colour: str) -> np.ndarray:
    return transform_color(colour)[0]
