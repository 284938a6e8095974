"""MAGFiLO's categories, and what other files' names for them mean."""

import re
from functools import lru_cache

from napari_edgeattnet.coco.schema import Json
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Chirality

SKIP = "skip"  # what a category that is no filament can be mapped to
AMBIGUOUS = 4  # in some copies of MAGFiLO; shown as Unidentifiable, and kept while untouched
NAMES = {**{int(chirality): chirality.word for chirality in Chirality}, AMBIGUOUS: "Ambiguous"}

CATEGORY_BY_WORD = frozendict(
    dict.fromkeys(["left", "sinistral"], int(Chirality.LEFT))
    | dict.fromkeys(["right", "dextral"], int(Chirality.RIGHT))
    | dict.fromkeys(["unidentifiable", "unidentified", "unknown"], int(Chirality.UNIDENTIFIABLE))
    | {"ambiguous": AMBIGUOUS}
)
_OTHER_THINGS = {"not", "non", "no", "spine", "spines", "barb", "limb"}


@lru_cache(1024)
def words_of(name: str) -> frozenset[str]:
    """The words and numbers of a name in any style: leftFilament, LEFT_FILAMENT, left-filament."""
    return frozenset(re.findall(r"[^\W\d_]+|\d+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))


@lru_cache(1024)
def stated_category(name: str) -> int | None:
    """MAGFiLO's id for a category's name, or None for a plain "filament".

    A number alone never says which chirality it is.
    """
    words = words_of(name)
    stated = {CATEGORY_BY_WORD[word] for word in words if word in CATEGORY_BY_WORD}
    if len(stated) == 1 and not words & _OTHER_THINGS:
        return stated.pop()
    if words - {"solar"} in ({"filament"}, {"filaments"}):
        return None
    raise InputError(
        f"category {name!r} is none of Left, Right, Unidentifiable or Filament; "
        "say what it is with `edgeattnet import --category`"
    )


def category_of(name: str) -> int:
    """MAGFiLO's id for a category's name."""
    return stated_category(name) or int(Chirality.UNIDENTIFIABLE)


def category_list(used: set[int]) -> list[Json]:
    ids = sorted(used | set(map(int, Chirality)))
    return [{"supercategory": "filament", "id": id_, "name": NAMES[id_]} for id_ in ids]
