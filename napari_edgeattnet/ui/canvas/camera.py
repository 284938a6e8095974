"""napari's camera, in the frame's pixels."""

import napari
import numpy as np
from napari.layers import Layer

from napari_edgeattnet.filaments import Box
from napari_edgeattnet.ui.canvas.painting import Projection

CLOSEST = 130  # GONG pixels across the canvas; any closer shows only noise


def _in_world(viewer: napari.Viewer, frame: Layer, points: np.ndarray) -> np.ndarray:
    """From our x, y of pixel corners to napari's displayed axes, the vertical one first."""
    world = np.array([frame.data_to_world(point[::-1] - 0.5) for point in points])
    return world if viewer.dims.displayed[-2] < viewer.dims.displayed[-1] else world[:, ::-1]


def projection(viewer: napari.Viewer, frame: Layer, size: tuple[int, int]) -> Projection:
    camera = viewer.scene.camera
    ways = np.array([-1 if way in ("up", "left") else 1 for way in map(str, camera.orientation2d)])
    world = _in_world(viewer, frame, np.array([[0.0, 0], [1, 0], [0, 1]]))
    screen = ((world - camera.center[-2:]) * ways * camera.zoom)[:, ::-1] + np.divide(size, 2)
    return Projection(screen[1:] - screen[0], screen[0])


def zoom_to(viewer: napari.Viewer, frame: Layer, box: Box, share: float) -> None:
    """Centre a box, filling a share of the canvas."""
    corners = _in_world(viewer, frame, np.array([(x, y) for x in box[::2] for y in box[1::2]]))
    camera = viewer.scene.camera
    camera.center = tuple(corners.mean(axis=0))
    camera.zoom = share * float(np.min(viewer.canvas.size / np.ptp(corners, axis=0)))


def why_not_flat(viewer: napari.Viewer) -> str:
    """The mode of napari's in which the frame cannot be labelled, if it is in one."""
    dims = viewer.dims
    if dims.ndisplay == 3:
        return "3D view"
    if viewer.canvas.grid.enabled:
        return "grid view"
    return "" if min(dims.displayed) >= dims.ndim - 2 else "view along other axes"


def set_upright(viewer: napari.Viewer, frame: Layer) -> None:
    viewer.dims.ndisplay, viewer.canvas.grid.enabled = 2, False
    viewer.dims.order = tuple(range(viewer.dims.ndim))
    viewer.scene.camera.orientation2d = ("down", "right")
    frame.scale, frame.rotate, frame.affine = np.abs(frame.scale), 0, np.eye(3)
