"""The reader, writer and sample that napari.yaml names."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import napari
lazy from napari.utils.notifications import show_info

from napari_edgeattnet.errors import InputError
lazy from napari_edgeattnet.frames import find_frames, read_frame
lazy from napari_edgeattnet.frames.names import is_frame_file
lazy from napari_edgeattnet.project import Project, export_project
lazy from napari_edgeattnet.synthetic import sample_folder
lazy from napari_edgeattnet.ui.window import show_dock
lazy from napari_edgeattnet.ui.workspace import Workspace

PROJECT_KEY = "edgeattnet_project"  # in the metadata of our layers
_SAMPLE = "edgeattnet://sample/synthetic-sun.fits"  # as in napari.yaml
LayerData = list[tuple[Any, ...]]


def get_reader(path: str | list[str]) -> Callable[[str | list[str]], LayerData] | None:
    return read if all(map(_is_ours, _paths(path))) else None


def _paths(path: str | list[str]) -> list[Path]:
    if path == _SAMPLE:
        return [sample_folder()]
    return [Path(one) for one in (path if isinstance(path, list) else [path])]


def _is_ours(path: Path) -> bool:

    if path.is_dir():
        return (path / "project.json").is_file() or any(map(is_frame_file, path.rglob("*")))
    if path.suffix.lower() != ".json" or not path.is_file():
        return is_frame_file(path)
    with path.open("rb") as stream:
        start = stream.read(2**16).replace(b"\0", b"")
    marks = (b'"annotations"', b'"file_name"', b'"licenses"')
    return path.name == "project.json" or any(mark in start for mark in marks)


def read(path: str | list[str]) -> LayerData:
    """Open in the Review dock; where there is no window, give the frames as plain images."""
    viewer = napari.current_viewer()
    if viewer is None:
        return _as_images(_paths(path))

    show_dock(viewer, "Review")
    Workspace.of(viewer).open(_paths(path))
    return [(None,)]  # napari's way to say that the layers are taken care of


def _as_images(paths: list[Path]) -> LayerData:

    frames = map(read_frame, find_frames(paths))
    return [(frame.image, {"name": frame.name}, "image") for frame in frames]


def write_labels(path: str, layers: LayerData) -> list[str]:
    """Layers are only views, so this exports the project that they show."""

    folders = [attributes.get("metadata", {}).get(PROJECT_KEY) for _, attributes, _ in layers]
    folder = next(filter(None, folders), None)
    if folder is None:
        raise InputError(f"{path}: only the layers of the Review dock can be saved as MAGFiLO")
    show_info(export_project(Project.existing(folder), Path(path)))
    return [path]
