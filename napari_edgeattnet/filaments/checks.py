"""MAGFiLO's rules for a filament, each with its fix."""

from collections.abc import Callable
from typing import NamedTuple

from napari_edgeattnet.filaments.channel import in_one_piece
from napari_edgeattnet.filaments.filament import Decider, Filament
from napari_edgeattnet.filaments.mask import Mask
from napari_edgeattnet.frames import Stages

_STRAY = 30  # GONG pixels: a smaller piece is a slip of the brush
_LIMB_SLACK = 3  # the limb is known to about a pixel, and wobbles


class Fault(NamedTuple):
    text: str
    fix: Callable[[], Filament] | None  # None: it is only pointed out


def faults(filament: Filament, stages: Stages) -> list[Fault]:
    """In the order in which they are best fixed."""
    if not filament.in_scope:
        return []
    mask, disk = filament.mask, stages.frame.disk
    first, *others = pieces = mask.pieces()
    strays = Mask.union(piece for piece in others if piece.area < _STRAY * disk.scale**2)
    found = []
    if disk.radial(mask.rim).max() > 1 + _LIMB_SLACK / disk.radius:
        on_disk = disk.distances(mask.box.shape, mask.box.origin) < disk.radius
        cut = Mask.of(mask.pixels & on_disk, mask.box)
        found.append(Fault("Off the disk", lambda: filament.reshaped(cut)))
    if strays:
        found.append(Fault("Stray pixels", lambda: filament.reshaped(mask - strays)))
    if mask - strays != first:
        found.append(
            Fault(
                "In several pieces",
                lambda: filament.reshaped(in_one_piece(pieces, stages.contrast, 5 * disk.scale)),
            )
        )
    if mask.filled() != mask:
        found.append(Fault("Has holes", lambda: filament.reshaped(mask.filled())))
    if filament.spine_is_contradicted:
        found.append(Fault("The spine does not fit the outline", None))  # it is a person's
    if filament.hidden_barbs:
        found.append(Fault("The outline hides an added barb", None))
    evidence = filament.evidence if filament.class_by is not Decider.MODEL else None
    if evidence and evidence.barbs_say.sign * filament.chirality.sign < 0:
        found.append(Fault(f"{filament.chirality.word}, against its barbs", None))
    return found
