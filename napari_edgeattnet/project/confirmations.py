"""What people said of disappearances. It lies beside the labels, so that no approval ends."""

import uuid

from pydantic import FiniteFloat

from napari_edgeattnet.project.folder import Project
from napari_edgeattnet.project.schema import Stored, number_after
from napari_edgeattnet.solar.endings import Confirmation

_FOLDER = "disappearances"


class _File(Stored):
    """It is never changed, so a sync tool has nothing to merge. The latest counts."""

    frame: str
    place: tuple[FiniteFloat, FiniteFloat]
    has_vanished: bool
    by: str
    number: int


def confirmations(project: Project) -> list[Confirmation]:
    """The earliest first."""
    return [Confirmation(one.frame, one.place, one.has_vanished, one.by) for one in _files(project)]


def confirm(project: Project, said: Confirmation) -> None:
    number = number_after(one.number for one in _files(project))
    path = project.folder / _FOLDER / f"{uuid.uuid4().hex}.json"
    _File(**said._asdict(), number=number).write(path)


def _files(project: Project) -> list[_File]:
    files = filter(None, map(_File.read, project.folder.glob(f"{_FOLDER}*/[!.]*.json")))
    return sorted(files, key=lambda one: one.number)
