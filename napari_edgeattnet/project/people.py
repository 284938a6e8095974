"""One spelling for each person's name."""

import unicodedata
from contextlib import suppress
from pathlib import Path

from napari_edgeattnet.coco.record import RESOLUTION, person_key
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.files import locked, safe_name
from napari_edgeattnet.project.schema import Person


class People:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def spelling(self, name: str) -> str:
        """The name as the project knows it. Raises InputError if it cannot be a person's."""
        if person_key(name).endswith(RESOLUTION):
            raise InputError(f"{name}: is how reviewers' resolutions are named; use another name")
        return self._known(name) or unicodedata.normalize("NFC", name).strip()

    def register(self, name: str) -> str:
        """The name as the project knows it from now on."""
        if known := self._known(name):
            return known
        name = unicodedata.normalize("NFC", name).strip()
        with suppress(InputError), locked(self._folder):  # saving will say what is wrong
            if known := self._known(name):
                return known
            Person(name=name).write(self._path(name))
        return name

    def _known(self, name: str) -> str | None:
        with suppress(InputError):  # it holds no work, so a damaged one is no reason to stop
            person = Person.read(self._path(name))
            return person.name if person else None
        return None

    def _path(self, name: str) -> Path:
        return self._folder / file_name_of(name)


def file_name_of(author: str) -> str:
    return f"{safe_name(person_key(author))}.json"
