"""All that one annotator says about one frame."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from napari_edgeattnet.filaments.filament import Filament
from napari_edgeattnet.filaments.outline import Outline
from napari_edgeattnet.frames import Frame


@dataclass(frozen=True)
class Labels:
    filaments: tuple[Filament, ...] = ()
    rejected: tuple[Outline, ...] = ()  # proposals that a person deleted

    @property
    def in_scope(self) -> list[Filament]:
        return [filament for filament in self.filaments if filament.in_scope]

    @property
    def pending(self) -> list[Filament]:
        return [filament for filament in self.filaments if filament.is_pending]

    def find(self, filament_id: str | None) -> Filament | None:
        return next((filament for filament in self.filaments if filament.id == filament_id), None)

    def nearest_to(self, other: Filament) -> Filament | None:
        """The filament here that is most like one of somebody else's."""
        touching = (one for one in self.filaments if one.mask.shared_area(other.mask))
        return max(touching, key=lambda one: one.mask.iou(other.mask), default=None)

    def adding(self, *new: Filament) -> Labels:
        return replace(self, filaments=(*self.filaments, *new))

    def replacing(self, old: Filament, *new: Filament) -> Labels:
        """With `new` in the place of `old`; with none, it is taken out."""
        places = (new if filament.id == old.id else (filament,) for filament in self.filaments)
        return replace(self, filaments=tuple(filament for place in places for filament in place))

    def covers(self, proposal: Filament) -> bool:
        """Whether a proposal's place is taken by a filament, or was rejected."""
        mask = proposal.mask
        taken = (*(filament.outline for filament in self.filaments), *self.rejected)
        return any(
            mask.shared_area(other.mask) > 0.25 * min(mask.area, other.mask.area) for other in taken
        )

    def renewed(self, proposals: Iterable[Filament]) -> Labels:
        """With new proposals in the place of those that nobody has touched."""
        kept = replace(self, filaments=tuple(f for f in self.filaments if not f.is_untouched))
        return kept.adding(*(proposal for proposal in proposals if not kept.covers(proposal)))

    def described(self, frame: Frame) -> Labels:
        described = tuple(filament.described(frame) for filament in self.filaments)
        return replace(self, filaments=described)
