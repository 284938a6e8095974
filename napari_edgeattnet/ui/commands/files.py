"""Opening and exporting. Cancelling any of their dialogs changes nothing."""

import hashlib
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from napari_edgeattnet.coco.pictures import Images
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.files import safe_name, user_folder, write_atomically
from napari_edgeattnet.frames.names import SUFFIXES, is_frame_file
from napari_edgeattnet.project import Project, export_project
from napari_edgeattnet.project.exporting import FinishedWork
from napari_edgeattnet.project.magnetograms import magnetogram_places
from napari_edgeattnet.project.sources import Opened, open_paths
from napari_edgeattnet.ui.state import WindowState
lazy from napari_edgeattnet.project.confirmations import confirmations
lazy from napari_edgeattnet.solar.magnetogram_index import MagnetogramIndex
lazy from napari_edgeattnet.solar.publishing import publish
lazy from napari_edgeattnet.synthetic import sample_folder

_EXPORTS = {
    "magfilo": ("filaments.json", "MAGFiLO COCO (*.json)"),
    "coco": ("filaments-coco.json", "COCO (*.json)"),
    "png": ("filament-masks", "A new folder (*)"),
}


def open_folder(state: WindowState) -> None:
    if folder := state.dialogs.folder("Open a folder of frames"):
        state.open([folder])


def open_files(state: WindowState) -> None:
    patterns = " ".join(f"*{suffix}" for suffix in (*SUFFIXES, ".json"))
    if files := state.dialogs.files("Open frames or labels", f"Frames and labels ({patterns})"):
        state.open(files)


def open_project(state: WindowState) -> None:
    if folder := state.dialogs.folder("Open a project"):
        state.show(Opened(Project.existing(folder), set(), ""))


def open_last(state: WindowState) -> None:
    if state.settings.last_project is None:
        raise InputError("No project has been opened on this computer yet.")
    state.show(Opened(Project.existing(state.settings.last_project), set(), ""))


def new_project(state: WindowState) -> None:
    folder = state.dialogs.folder("A folder for the new project")
    if folder and (frames := state.dialogs.folder("Its folder of frames")):
        state.open([frames], Project(folder))


def open_sample(state: WindowState) -> None:
    """It has a project of its own, so that it never mixes with real frames."""
    state.tasks.start(
        lambda _: open_paths([sample_folder()]),
        state.show,
        title="Making the sample",
        holds_input=True,
    )


def open_picture(state: WindowState, name: str, pixels: np.ndarray, source: Path | None) -> None:
    """Label an image that napari has open. One that has no file is given one, to come back to."""
    if source is None or not (source.is_file() and is_frame_file(source)):
        is_colour = pixels.ndim == 3 and pixels.shape[2] in (3, 4)
        if not (pixels.ndim == 2 or is_colour):
            raise InputError(f"{name}: is not a single picture; split the stack first")
        grey = (pixels[..., :3].mean(axis=2) if is_colour else pixels).astype(np.float32)
        content = cv2.imencode(".tif", pixels if pixels.dtype == "uint8" else grey)[1].tobytes()
        folder = user_folder() / "layers" / hashlib.sha256(content).hexdigest()[:12]
        source = folder / f"{safe_name(name).rpartition('-')[0]}.tif"
        write_atomically(source, content)
    state.open([source])


def give_name(state: WindowState, name: str) -> None:
    """Work under this name, now and from the next start on."""
    if not name.strip():
        raise InputError("Type a name. It is saved with your labels.")
    state.work_as(name.strip())
    state.settings.change(annotator=name.strip())


def ask_name(state: WindowState) -> None:
    name = state.dialogs.text("Annotator", "Save my labels under the name:", state.annotator or "")
    if name is not None:
        give_name(state, name)


def is_north_up(state: WindowState) -> bool:
    return bool(state.session and state.session.project.listing.is_north_up(state.session.name))


def toggle_north_up(state: WindowState) -> None:
    is_up = not is_north_up(state)
    state.open_session.set_north_up(is_up)
    state.attempt(
        lambda: (
            "North is up and east is left in the listed frames, where their files do not say."
            if is_up
            else "Only their files now say how the listed frames are turned."
        )
    )


def export(state: WindowState, form: str) -> None:
    project, only_approved = state.open_session.project, state.view.exports_only_approved
    if path := state.dialogs.new_file("Export", *_EXPORTS[form]):
        work = partial(export_project, project, path, form=form, only_approved=only_approved)
        state.tasks.start(lambda _: work(), str, title="Exporting")


def export_catalogue(state: WindowState) -> None:
    project, only_approved = state.open_session.project, state.view.exports_only_approved
    if path := state.dialogs.new_file("Export", "filaments.csv", "Catalogue (*.csv *.ecsv *.fits)"):
        state.tasks.start(
            lambda _: _catalogue(project, only_approved, path), str, title="Measuring"
        )


def _catalogue(project: Project, only_approved: bool, path: Path) -> str:
    errors, places = list[InputError](), magnetogram_places(project)
    published = publish(
        FinishedWork(project, only_approved).records(),
        Images(project.frames()),
        path,
        errors.append,
        path.with_name(f"{path.stem}-figures"),
        magnetograms=MagnetogramIndex(places, errors.append) if places else None,
        tracks=path.with_stem(f"{path.stem}-tracks"),
        confirmations=confirmations(project),
    )
    if remarks := [*map(str, errors), *published.remarks]:
        raise InputError(f"{published.headline} Some rows lack values: {remarks[0]}.")
    return f"{published.headline} Its tracks and figures lie beside it."
