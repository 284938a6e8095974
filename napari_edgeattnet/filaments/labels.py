"""All that one annotator says about one frame."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

from napari_edgeattnet.filaments.filament import Filament
from napari_edgeattnet.filaments.outline import Outline
from napari_edgeattnet.frames import Frame


class State(StrEnum):
    PROPOSED = "proposed"  # the model's work alone
    IN_PROGRESS = "in progress"
    DONE = "done"
    APPROVED = "approved"
    SENT_BACK = "sent back"
    SKIPPED = "skipped"

    @property
    def is_finished(self) -> bool:
        """Whether such labels are exported and trained on."""
        return self in (State.DONE, State.APPROVED)


@dataclass(frozen=True)
class Comment:
    """Why labels were sent back, or why a frame was skipped."""

    author: str
    text: str
    filament: str | None = None  # the id of the one that it is pinned to
    is_open: bool = True  # until the frame is done again


@dataclass(frozen=True)
class Labels:
    filaments: tuple[Filament, ...] = ()
    state: State = State.PROPOSED
    rejected: tuple[Outline, ...] = ()  # proposals that a person deleted
    comments: tuple[Comment, ...] = ()
    resolves: tuple[str, ...] = ()  # the annotators whose labels a reviewer made these from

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
        if self.resolves or self.state not in (State.PROPOSED, State.IN_PROGRESS):
            return self
        kept = replace(self, filaments=tuple(f for f in self.filaments if not f.is_untouched))
        return kept.adding(*(proposal for proposal in proposals if not kept.covers(proposal)))

    def described(self, frame: Frame) -> Labels:
        described = tuple(filament.described(frame) for filament in self.filaments)
        return replace(self, filaments=described)
