"""MAGFiLO's categories, and what other files' category names mean."""

import re

from napari_edgeattnet.coco.schema import Json
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Chirality

SKIP = "skip"  # what a category that is no filament can be mapped to
AMBIGUOUS = 4  # in some copies of MAGFiLO; shown as Unidentifiable, and kept while untouched
NAMES = {**{int(chirality): chirality.word for chirality in Chirality}, AMBIGUOUS: "Ambiguous"}

_WORDS = {
    Chirality.LEFT: {"left", "sinistral"},
    Chirality.RIGHT: {"right", "dextral"},
    Chirality.UNIDENTIFIABLE: {"unidentifiable", "unidentified", "unknown"},
    AMBIGUOUS: {"ambiguous"},
}


def category_of(name: str, attributes: object = None) -> int:
    """MAGFiLO's id for a category name. A number alone never says which chirality it is."""
    if isinstance(attributes, dict):
        name = " ".join(
            [name, *(str(attributes[key]) for key in attributes if key.lower() == "chirality")]
        )
    words = set(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))
    matches = [int(category) for category, known in _WORDS.items() if words & known]
    if len(matches) == 1 and not words & {"not", "non", "no"}:
        return matches[0]
    if words in (
        {"filament"},
        {"filaments"},
        {"solar", "filament"},
        {"solar", "filaments"},
    ) and not re.search(r"\d", name):
        return int(Chirality.UNIDENTIFIABLE)
    raise InputError(
        f"category {name!r} is none of Left, Right, Unidentifiable or Filament; "
        "say what it is with `edgeattnet import --category`"
    )


def category_list(used: set[int]) -> list[Json]:
    ids = sorted(used | set(map(int, Chirality)))
    return [{"supercategory": "filament", "id": id_, "name": NAMES[id_]} for id_ in ids]
