"""The reader, writer and sample that napari.yaml names."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import napari
lazy from napari.utils.notifications import show_info, show_warning

from napari_edgeattnet.errors import InputError
lazy from napari_edgeattnet.frames import find_frames, read_frame
lazy from napari_edgeattnet.frames.names import FITS_SUFFIXES, gong_time, is_frame_file
lazy from napari_edgeattnet.project import Project, export_project
lazy from napari_edgeattnet.synthetic import sample_folder
lazy from napari_edgeattnet.ui.canvas.layers import PROJECT_KEY
lazy from napari_edgeattnet.ui.host import Host

_SAMPLE = "edgeattnet://sample/synthetic-sun.fits"  # as in napari.yaml
LayerData = list[tuple[Any, ...]]


def get_reader(path: str | list[str]) -> Callable[[str | list[str]], LayerData] | None:
    return read if all(map(_is_ours, _paths(path))) else None


def _paths(path: str | list[str]) -> list[Path]:
    if path == _SAMPLE:
        return [sample_folder()]
    return [Path(one) for one in (path if isinstance(path, list) else [path])]


def _is_our_frame(path: Path) -> bool:
    is_solar = path.name.lower().endswith(FITS_SUFFIXES) or gong_time(path.name) is not None
    return is_solar and is_frame_file(path)


def _is_ours(path: Path) -> bool:
    """GONG's names, FITS, label files and projects. The dock opens any other picture."""
    if path.is_dir():
        return (path / "project.json").is_file() or any(map(_is_our_frame, path.rglob("*")))
    if path.suffix.lower() != ".json" or not path.is_file():
        return _is_our_frame(path)
    with path.open("rb") as stream:
        start = stream.read(2**16).replace(b"\0", b"")
    marks = (b'"annotations"', b'"file_name"', b'"licenses"')
    return path.name == "project.json" or any(mark in start for mark in marks)


def read(path: str | list[str]) -> LayerData:
    """Open in the Review dock; where there is no window, give the frames as plain images."""
    viewer = napari.current_viewer()
    if viewer is None:
        return _as_images(_paths(path))

    host = Host.of(viewer)
    host.show_dock("Review")
    host.state.open(_paths(path))
    return [(None,)]  # napari's way to say that the layers are taken care of


def _as_images(paths: list[Path]) -> LayerData:
    frames = map(read_frame, find_frames(paths))
    return [(frame.image, {"name": frame.name}, "image") for frame in frames]


def write_labels(path: str, layers: LayerData) -> list[str]:
    """Layers are only views, so this exports the project that they show."""
    folders = [attributes.get("metadata", {}).get(PROJECT_KEY) for _, attributes, _ in layers]
    folder = next(filter(None, folders), None)
    try:
        if folder is None:
            raise InputError(f"{path}: only the layers of the Review dock can be saved as MAGFiLO")
        show_info(export_project(Project.existing(folder), Path(path)))
    except InputError as error:
        show_warning(str(error))  # napari would only say that we are "not a valid writer"
        raise
    return [path]
