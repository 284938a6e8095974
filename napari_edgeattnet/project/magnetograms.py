"""Where a project's magnetograms are: fetched into it, beside its frames, or chosen by a person."""

import os
from collections.abc import Iterable
from pathlib import Path

from napari_edgeattnet.files import safe_name
from napari_edgeattnet.frames.finding import MAGNETOGRAM_FOLDER
from napari_edgeattnet.frames.names import is_fits_file
from napari_edgeattnet.project.folder import Project
from napari_edgeattnet.project.schema import Location, Stored


class _Link(Stored, Location):
    """To a file or a folder elsewhere. Each is a file of its own, so that sync tools merge them."""


def fetched_magnetograms(project: Project) -> Path:
    return project.folder / MAGNETOGRAM_FOLDER


def link_magnetograms(project: Project, paths: Iterable[Path]) -> None:
    own = fetched_magnetograms(project)
    for path in map(Path.absolute, paths):
        way = Path(os.path.relpath(path, own) if path.drive == own.drive else path).as_posix()
        _Link(relative=way, absolute=str(path)).write(own / f"{safe_name(path.name, way)}.json")


def magnetogram_places(project: Project) -> list[Path]:
    """The files and folders that may hold some, and are there."""
    own = fetched_magnetograms(project)
    homes = {file.parent for files in project.frames().values() for file in files}
    folders = [own, *sorted(home / MAGNETOGRAM_FOLDER for home in homes)]
    places = [one for one in folders if any(map(is_fits_file, one.glob("*")))]
    for link in filter(None, map(_Link.read, sorted(own.glob("[!.]*.json")))):
        ways = Path(os.path.normpath(own / link.relative)), Path(link.absolute)
        places += [way for way in ways if way.exists()][:1]
    return places
