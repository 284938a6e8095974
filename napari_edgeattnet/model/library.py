"""Finding model files and reading their cards. This module needs no torch."""

import json
from pathlib import Path

from safetensors import SafetensorError, safe_open

from napari_edgeattnet.errors import InputError, blaming
from napari_edgeattnet.files import user_folder
from napari_edgeattnet.model.card import Card

DEFAULT = "default"
CARD_KEY = "edgeattnet"
SUFFIX = ".safetensors"


def models_folder() -> Path:
    return user_folder() / "models"


def known_models() -> dict[str, Path]:
    """The shipped model, then this user's own, oldest first."""
    own = sorted(models_folder().glob(f"*{SUFFIX}"), key=lambda path: path.stat().st_mtime)
    shipped = Path(__file__).with_name(DEFAULT + SUFFIX)
    return {DEFAULT: shipped} | {path.stem: path for path in own if path.stem != DEFAULT}


def model_path(model: Path | str | None) -> Path:
    """The file of a model, given as a known name or a path."""
    known = known_models()
    path = known.get(str(model or DEFAULT)) or Path(str(model)).absolute()
    if not path.is_file():
        raise InputError(f"{model}: no such model file; known models: {', '.join(known)}")
    return path


def read_card(path: Path) -> Card:
    with blaming(path):
        try:
            with safe_open(path, "numpy") as stored:
                text = (stored.metadata() or {}).get(CARD_KEY)
        except SafetensorError as error:
            raise InputError("is cut short, or is not a safetensors file") from error
        if text is None:
            raise InputError("is not a model of napari-edgeattnet")
        fields = json.loads(text)
        if isinstance(fields, dict):
            if fields.get("format") not in (1, 2):
                raise InputError("is from a newer napari-edgeattnet; upgrade to open it")
            fields["format"] = 2  # format 1 differs only in its tracer, which the refiner replaces
        return Card.model_validate(fields)
