"""Where solar north and east lie in a frame's pixels, as far as that is known."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Orientation:
    """The default is GONG's: north up, and east left."""

    north: float | None = 0.0  # degrees anticlockwise from up, as the frame is shown
    is_mirrored: bool | None = False  # east is clockwise from north
    doubt: str = ""  # why either is not known
    awaits_time: bool = False  # the time alone would settle it

    @classmethod
    def of_matrix(cls, to_sky: np.ndarray) -> Orientation:
        """From the matrix that takes steps in x and y to steps west and north, at any scale."""
        west, north = to_sky / np.linalg.norm(to_sky, axis=1, keepdims=True)
        is_mirrored = bool(np.linalg.det(to_sky) > 0)
        x, y = north + west[::-1] * ((-1, 1) if is_mirrored else (1, -1))
        return cls(round(float(np.degrees(np.arctan2(-x, -y))), 6) + 0.0, is_mirrored)

    @property
    def to_sky(self) -> np.ndarray:
        """The matrix that takes steps in x and y to steps west and north."""
        if self.north is None:
            raise ValueError(self.doubt)
        cos, sin = np.cos(np.radians(self.north)), np.sin(np.radians(self.north))
        west = np.array([cos, -sin])
        return np.array([-west if self.is_mirrored else west, [-sin, -cos]])

    def __str__(self) -> str:
        if self.north is None:
            return f"Orientation unknown: {self.doubt}"
        if abs(self.north) < 0.5:
            return f"North up, east {'right' if self.is_mirrored else 'left'}"
        sense = "anticlockwise" if self.north > 0 else "clockwise"
        north = "down" if abs(self.north) > 179.5 else f"{abs(self.north):.0f}° {sense} from up"
        return f"North {north}" + ", mirrored" * bool(self.is_mirrored)


UPRIGHT = Orientation()
