"""A chirality that is stated in an annotation's attributes, not by its category."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from napari_edgeattnet.coco.categories import CATEGORY_BY_WORD, NAMES, stated_category, words_of
from napari_edgeattnet.coco.schema import Json
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Chirality

_FIELDS = ("attributes", "extra", "metadata", "chirality")
_CHIRALITY = {"chirality", "handedness"}
# Words that may stand beside "left" and leave it a chirality. "Side" or "limb" may not.
_NEUTRAL = _CHIRALITY | {"attributes", "barb", "barbs", "bearing", "category", "class", "filament"}
_NEUTRAL |= {"handed", "is", "kind", "label", "type"}
_UNSET = {"", "undefined", "none", "null", "nan", "n/a", "na", "false", "no", "0", "?", "-"}
_UNSURE = ("u", "unclear", "uncertain", "undetermined", "unsure")
_SPELT_OUT = frozendict(l="left", r="right") | dict.fromkeys(_UNSURE, "unidentifiable")
_SIDES = {int(Chirality.LEFT), int(Chirality.RIGHT)}


class Attribute(NamedTuple):
    name: str
    value: Any

    @property
    def is_the_chirality(self) -> bool:
        """By its name; chirality_confidence is something else."""
        words = words_of(self.name)
        return bool(words & _CHIRALITY) and words <= _NEUTRAL

    @property
    def words(self) -> frozenset[str]:
        """What it says: nothing while it is unset, and its name if it is a ticked box."""
        text = str(self.value).strip("_ ").lower()
        if text in _UNSET:
            return frozenset()
        if self.is_the_chirality:
            return words_of(_SPELT_OUT.get(text, str(self.value)))
        if text in ("true", "yes", "1"):
            return words_of(self.name)
        if text in ("sinistral", "dextral"):  # which mean one thing under any name
            return words_of(text)
        return words_of(self.name) | words_of(str(self.value))

    @property
    def category(self) -> int | None:
        """The class that it states, if it states one."""
        stated = {CATEGORY_BY_WORD.get(word) for word in self.words - _NEUTRAL}
        return stated.pop() if len(stated) == 1 else None


def attributes_of(annotation: Json) -> list[Attribute]:
    """CVAT's dict of attributes, V7's list under `extra`, or a list of names with values."""
    return [one for key in _FIELDS if key in annotation for one in _within(key, annotation[key])]


def _within(name: str, value: Any) -> Iterator[Attribute]:
    if isinstance(value, list):
        for item in value:
            yield from _within(name, item)
    elif _is_named_value(value):
        yield from _within(str(value["name"]), value["value"])
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _within(key, item)
    else:
        yield Attribute(name, value)


def _is_named_value(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() >= {"name", "value"}


def category_with(name: str, attributes: list[Attribute]) -> int:
    """MAGFiLO's id for a category's name and the attributes together. They must agree."""
    category, source = stated_category(name), f"category {name!r}"
    # "Unknown" is what such an attribute is until somebody sets it, so a side outweighs it.
    for attribute in sorted(attributes, key=lambda one: one.category not in _SIDES):
        stated = f"attribute {attribute.name}={attribute.value!r}"
        if attribute.category is None:
            if attribute.is_the_chirality and attribute.words:
                raise InputError(f"{stated} is none of Left, Right or Unidentifiable")
        elif category is None:
            category, source = attribute.category, stated
        elif attribute.category in _SIDES - {category}:
            raise InputError(f"{source} says {NAMES[category]}, but {stated}; correct one of them")
    return category or int(Chirality.UNIDENTIFIABLE)


def has_unclear_side(attributes: list[Attribute]) -> bool:
    """Whether one says left or right, but perhaps of something else than the chirality."""
    words = (word for one in attributes if one.category is None for word in one.words)
    return any(CATEGORY_BY_WORD.get(word) in _SIDES for word in words)


def agreeing(annotation: Json) -> Json:
    """The annotation without the attributes that state another class than its category."""
    kept = (None, annotation["category_id"])

    def is_stale(name: str, value: Any) -> bool:
        is_one = _is_named_value(value) or not isinstance(value, list | dict)
        return is_one and any(one.category not in kept for one in _within(name, value))

    def pruned(name: str, value: Any) -> Any:
        if isinstance(value, list):
            return [pruned(name, item) for item in value if not is_stale(name, item)]
        if isinstance(value, dict) and not _is_named_value(value):
            return {
                key: pruned(key, item) for key, item in value.items() if not is_stale(key, item)
            }
        return value

    return {
        key: pruned(key, value) if key in _FIELDS else value
        for key, value in annotation.items()
        if not (key in _FIELDS and is_stale(key, value))
    }
