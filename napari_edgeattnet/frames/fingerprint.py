"""A short mark of what a picture shows, which survives resizing, recompression and new contrast."""

import base64
from dataclasses import dataclass

import cv2
import numpy as np

from napari_edgeattnet.frames.frame import Frame

PATTERN = r"^(-?\d\.\d{4},){3}[A-Za-z0-9+/]{171}=$"  # of its text

_SIDE, _STEP = 128, 4  # the square is shrunk to this side, and every fourth pixel gives a bit
# The share of equal bits that makes two pictures one. Unrelated ones have half. A time in the
# name has told neighbouring frames apart already, so there a rougher copy can be allowed for.
_ALIKE, _ALIKE_IF_DATED = 0.84, 0.75


@dataclass(frozen=True)
class Fingerprint:
    """Where the chromosphere is brighter than its surroundings, in a square within the disk."""

    square: tuple[float, ...]  # its centre's x and y and half its side, in widths of the picture
    bits: bytes

    @classmethod
    def of(cls, frame: Frame) -> Fingerprint:
        disk, width = frame.disk, frame.shape[1]
        square = tuple(round(one / width, 4) for one in (disk.x, disk.y, 0.62 * disk.radius))
        return cls(square, _bits(frame.image, square))

    @classmethod
    def parse(cls, text: str) -> Fingerprint:
        *square, bits = text.split(",")
        return cls(tuple(map(float, square)), base64.b64decode(bits))

    def __str__(self) -> str:
        return "".join(f"{one:.4f}," for one in self.square) + base64.b64encode(self.bits).decode()

    def matches(self, other: np.ndarray | Fingerprint, *, is_dated: bool = False) -> bool:
        """Whether an image, or another fingerprint, shows the same Sun in the same place."""
        if isinstance(other, Fingerprint):
            is_in_place = np.allclose(self.square, other.square, atol=0.004)
            likeness = self._likeness(other.bits) * is_in_place
        else:
            likeness = self._likeness(_bits(other, self.square))
        return likeness >= (_ALIKE_IF_DATED if is_dated else _ALIKE)

    def _likeness(self, bits: bytes) -> float:
        differing = (int.from_bytes(self.bits) ^ int.from_bytes(bits)).bit_count()
        return 1 - differing / (8 * len(bits))


def _bits(image: np.ndarray, square: tuple[float, ...]) -> bytes:
    # Shrinking to a fixed width first puts every size of one picture on the same grid.
    width = 512 if square[2] > 0.12 else 2048
    height = max(1, round(width * image.shape[0] / image.shape[1]))
    small = cv2.resize(image, (width, min(height, 8 * width)), interpolation=cv2.INTER_AREA)
    x, y, half = np.multiply(square, width)
    step = 2 * half / _SIDE
    onto = np.array([[step, 0, x - half], [0, step, y - half]])
    smooth = cv2.GaussianBlur(small.astype(np.float32), (0, 0), max(0.5, step / 2))
    cut = cv2.warpAffine(smooth, onto, (_SIDE, _SIDE), flags=cv2.WARP_INVERSE_MAP | 1)
    detail = cv2.GaussianBlur(cut, (0, 0), 0.8) - cv2.GaussianBlur(cut, (0, 0), 2)
    return np.packbits(detail[_STEP // 2 :: _STEP, _STEP // 2 :: _STEP] > 0).tobytes()
