"""Which telescope a frame is from. Those named here have conventions of their own."""

import re

from napari_edgeattnet.frames.cards import Cards
from napari_edgeattnet.frames.names import gong_time

GONG, BIG_BEAR, KANZELHOEHE = "GONG", "Big Bear", "Kanzelhöhe"
SYNTHETIC = "synthetic Sun"  # made here, in the likeness of GONG's frames
_SIGNS = frozendict({BIG_BEAR: r"BBSO|BIG ?BEAR", KANZELHOEHE: r"KANZ|\bKSO\b|\bKHPI\b"})


def telescope_of(name: str, cards: Cards | None = None) -> str | None:
    """By the header's word, or else by the frame's name."""
    cards = cards or Cards()
    stated = cards.text("TELESCOP", "OBSERVAT", "INSTRUME")
    if GONG in stated.upper() or (not stated and gong_time(name)):
        return GONG
    words = " ".join(map(cards.text, ("TELESCOP", "OBSERVAT", "ORIGIN", "INSTITUT")))
    for telescope, sign in _SIGNS.items():
        if re.search(sign, words, re.IGNORECASE) or re.match(f"({sign})_", name, re.IGNORECASE):
            return telescope
    return stated or None
