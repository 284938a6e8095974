"""What was left out of a label file, or assumed about it."""

from collections import defaultdict
from enum import Enum

from napari_edgeattnet.wording import counted

_IDS_SHOWN = 3


class Remark(Enum):
    """Each is a noun, and a sentence about some of them."""

    BOX = "annotation", "Left out {} with only a bounding box and no outline"
    POINTS = "annotation", "Left out {} with only points and no outline"
    BOX_IGNORED = "annotation", "Took the box of {} as out of scope, and not as background"
    EMPTY = "detection", "Left out {} with an empty mask"
    REPEATED = "annotation", "Left out the second copy of {}"
    CUT = "annotation", "Cut {} at the edge of the image"
    IGNORED = "annotation", "Took {} marked 'ignore' as out of scope"
    MODEL_MADE = "annotation", "Took {} with a score or another mark of a model as proposed"
    SIDE = "annotation", "Ignored a left or right in {}, as its attribute is not named chirality"
    CLASSES = "category id", "Ignored all predicted classes, as the truth has no class for {}"
    GONG_SIZE = "image", "Took {} with no stated size as GONG's 2048 × 2048 px"
    UNOPENED = "image", "Left out {} with neither a size nor an annotation"


class Remarks:
    """Gathers ids under each remark, so that a long file gives a few sentences."""

    def __init__(self, *unsaid: Remark) -> None:
        self._said = [remark for remark in Remark if remark not in unsaid]
        self._ids: dict[Remark, list[object]] = defaultdict(list)

    def add(self, remark: Remark, id_: object) -> None:
        self._ids[remark].append(id_)

    def sentences(self) -> list[str]:
        return [_sentence(remark, self._ids[remark]) for remark in self._said if self._ids[remark]]


def _sentence(remark: Remark, ids: list[object]) -> str:
    noun, text = remark.value
    shown = ", ".join(map(str, ids[:_IDS_SHOWN])) + (", ..." if ids[_IDS_SHOWN:] else "")
    return f"{text.format(counted(len(ids), noun))} (id{'s' if ids[1:] else ''} {shown})."
