"""The three classes of MAGFiLO, and the sign that tells Left from Right."""

from enum import IntEnum

import numpy as np

from napari_edgeattnet.filaments import curves


class Chirality(IntEnum):
    LEFT = 1  # sinistral
    RIGHT = 2  # dextral
    UNIDENTIFIABLE = 3

    @classmethod
    def of_sign(cls, value: float) -> Chirality:
        return cls.RIGHT if value > 0 else cls.LEFT if value < 0 else cls.UNIDENTIFIABLE

    @property
    def sign(self) -> int:
        return {Chirality.LEFT: -1, Chirality.RIGHT: 1}.get(self, 0)

    @property
    def opposite(self) -> Chirality:
        return Chirality.of_sign(-self.sign)

    @property
    def word(self) -> str:
        return self.name.capitalize()


def slant(tangent: np.ndarray, direction: np.ndarray) -> np.ndarray:
    """+1 for a direction that leaves the spine at 45° like an exit to the right, -1 to the left.

    It is 0 along and across the spine, and the same whichever way the spine is drawn.
    """
    along = tangent[..., 0] * direction[..., 0] + tangent[..., 1] * direction[..., 1]
    across = curves.cross(tangent, direction)
    return 2 * along * across / np.maximum(along**2 + across**2, 1e-18)
