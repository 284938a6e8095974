"""Filaments, their anatomy and their edits: immutable values and pure functions."""

from napari_edgeattnet.filaments.barbs import Barb, BarbStatus
from napari_edgeattnet.filaments.chirality import Chirality
from napari_edgeattnet.filaments.filament import Decider, Filament, describe
from napari_edgeattnet.filaments.labels import Labels
from napari_edgeattnet.filaments.mask import NO_PIXELS, Box, Mask
from napari_edgeattnet.filaments.outline import Outline
from napari_edgeattnet.filaments.remarks import Basis, FilamentType

__all__ = [
    "NO_PIXELS",
    "Barb",
    "BarbStatus",
    "Basis",
    "Box",
    "Chirality",
    "Decider",
    "Filament",
    "FilamentType",
    "Labels",
    "Mask",
    "Outline",
    "describe",
]
