"""What the window remembers about the person at this computer."""

from contextlib import suppress
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError

from napari_edgeattnet.files import user_folder, write_atomically


class Settings(BaseModel):
    model_config = ConfigDict(extra="allow")  # a later release's are kept

    annotator: str | None = None
    keys: dict[str, list[str]] = {}  # by command, where they are not the usual ones
    last_project: Path | None = None
    has_had_lesson: bool = False

    @classmethod
    def read(cls) -> Self:
        with suppress(OSError, ValidationError):  # it holds no work, so it is no reason to stop
            return cls.model_validate_json(_path().read_bytes())
        return cls()

    def change(self, **changes: object) -> None:
        """Save these, leaving alone what another window has saved."""
        stored = self.read().model_copy(update=changes)
        for name, value in changes.items():
            setattr(self, name, value)
        write_atomically(_path(), stored.model_dump_json(indent=2).encode())


def _path() -> Path:
    return user_folder() / "settings.json"
