"""What a person may say of a filament, beside its outline and its class."""

from enum import StrEnum

LONGEST_NOTE = 2000  # characters


class FilamentType(StrEnum):
    """Where a filament lies in the Sun's field."""

    ACTIVE_REGION = "active region"
    INTERMEDIATE = "intermediate"
    QUIESCENT = "quiescent"
    POLAR_CROWN = "polar crown"


class Basis(StrEnum):
    """What a person read a filament's chirality from."""

    BARBS = "barbs"
    THREADS = "threads"
    FIBRILS = "fibrils"  # of its channel
    ARCADE = "arcade"  # the skew of the coronal loops above it
    FOOTPOINTS = "footpoints"  # the polarity at its ends, or where it drains
    OTHER_FRAMES = "other frames"
    OTHER = "other"
