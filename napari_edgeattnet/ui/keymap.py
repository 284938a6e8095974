"""Which keys run which command: the table's, with this person's changes."""

import re
from contextlib import suppress

from app_model.types import KeyBinding, KeyCode
from psygnal import Signal

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.ui.commands.table import COMMANDS
from napari_edgeattnet.ui.state import WindowState

_SHOWN = {"Right": "→", "Left": "←", "Up": "↑", "Down": "↓", "Delete": "Del", "Escape": "Esc"}


def spelled(key: str) -> str:
    """A key such as "shift+a" in app-model's spelling. Raises InputError if it is none."""
    with suppress(ValueError, IndexError):
        binding = KeyBinding.from_str(key)
        if len(binding.parts) == 1 and binding.part0.key not in (None, KeyCode.UNKNOWN):
            return str(binding)
    raise InputError(f"{key}: is not a key that can be used")


class Keymap:
    changed = Signal()

    def __init__(self, state: WindowState) -> None:
        self._settings = state.settings
        self._read()

    def _read(self) -> None:
        own: dict[str, list[str]] = {}
        for id_ in self._settings.keys.keys() & COMMANDS.keys():
            with suppress(InputError):  # mistyped in the file, so the usual key stays
                own[id_] = list(map(spelled, self._settings.keys[id_]))
        taken = {key for keys in own.values() for key in keys}
        usual = {id_: map(spelled, command.keys.split()) for id_, command in COMMANDS.items()}
        self.keys = {id_: [key for key in usual[id_] if key not in taken] for id_ in usual} | own

    def command_of(self, key: str) -> str | None:
        return next((id_ for id_, keys in self.keys.items() if key in keys), None)

    def shown(self, id_: str) -> str:
        """A command's first key as it is printed on a button; empty if it has none."""
        *modifiers, key = next(iter(self.keys[id_]), "").split("+")
        return "+".join([*modifiers, _SHOWN.get(key, key)])

    def worded(self, text: str) -> str:
        """A text with each <key:command> replaced by its key, or by its title if it has no key."""

        def key(found: re.Match[str]) -> str:
            if found[1] not in COMMANDS:
                return found[0]
            return self.shown(found[1]) or f"“{COMMANDS[found[1]].title}”"

        return re.sub(r"<key:(\w+)>", key, text)

    def assign(self, id_: str, key: str | None) -> str:
        """Give a command this key alone, or with None no key. Another command loses it."""
        key = spelled(key) if key else None
        loser = self.command_of(key) if key else None
        keys = {other: [one for one in own if one != key] for other, own in self._own.items()}
        self._store(keys | {id_: [key] if key else []})
        outcome = f"{COMMANDS[id_].title}: {self.shown(id_) or 'no key'}."
        if loser and loser != id_:
            outcome += f" “{COMMANDS[loser].title}” no longer has that key."
        return outcome

    def reset(self) -> None:
        self._store({})

    @property
    def _own(self) -> dict[str, list[str]]:
        return {id_: self.keys.get(id_, keys) for id_, keys in self._settings.keys.items()}

    def _store(self, keys: dict[str, list[str]]) -> None:
        self._settings.change(keys=keys)
        self._read()
        self.changed.emit()
