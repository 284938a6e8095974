"""Where a record stands. `project.workflow` says how it gets there."""

from dataclasses import dataclass
from enum import StrEnum


class State(StrEnum):
    PROPOSED = "proposed"  # the model's work alone
    UNLABELLED = "unlabelled"  # imported with no annotations, so not known to be empty
    IN_PROGRESS = "in progress"
    DONE = "done"
    APPROVED = "approved"
    SENT_BACK = "sent back"
    SKIPPED = "skipped"

    @property
    def is_finished(self) -> bool:
        """Whether such labels are trained on and scored."""
        return self in (State.DONE, State.APPROVED)

    @property
    def is_exported(self) -> bool:
        return self.is_finished or self is State.UNLABELLED


@dataclass(frozen=True)
class Comment:
    """Why labels were sent back, or why a frame was skipped."""

    author: str
    text: str
    filament: str | None = None  # the id of the one that it is pinned to
    is_open: bool = True  # until the frame is done again
