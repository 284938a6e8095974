"""The record that an editor works on: which one it is, saving it, and where it stands."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from napari_edgeattnet.coco import Comment, Record, State
from napari_edgeattnet.coco.record import RESOLUTION, person_key
from napari_edgeattnet.filaments import Labels
from napari_edgeattnet.frames import Frame
from napari_edgeattnet.project import Project
from napari_edgeattnet.project.records import ConflictedCopy, Saved, StaleError
from napari_edgeattnet.project.schema import Header
from napari_edgeattnet.project.workflow import Progress


class WorkingCopy:
    """A person's own record; failing that a copy of an imported one; or a blank one."""

    def __init__(
        self, project: Project, frame: Frame, file: Path, annotator: str, blind: bool
    ) -> None:
        self._project, self._frame, self._is_blind = project, frame, blind
        self._records = project.records(frame.name)
        self.annotator = project.people.spelling(annotator)
        self._blank = Record.of_frame(frame, file.name, self.annotator, Labels())
        self._draft: Record | None = None  # of a resolution
        self._load()

    def _load(self) -> None:
        if self._draft:
            shown = self._records.load(self.annotator + RESOLUTION)
        else:
            shown = self._project.load_shown(self._frame.name, self.annotator, self._is_blind)
        is_own = shown and person_key(shown.record.annotator) == person_key(self.annotator)
        self._source: Saved | None = None if is_own else shown
        if shown is None:
            record = self._draft or self._blank
        else:
            shown.record.check_fits(self._frame)
            record = shown.record if is_own else shown.reviewed.taken_over_by(self.annotator)
        self.record = record.placed_on(self._frame)
        self.header: Header | None = shown.header if shown and is_own else None  # once saved
        self.progress = shown.progress if shown and is_own else Progress.within(record.state)
        self.is_blank = record is self._blank or record.state is State.UNLABELLED
        if record.corrects and is_own:
            self._source = self._records.load(record.corrects)
        self._read_standing()

    @property
    def revision(self) -> int:
        return self.header.revision if self.header else 0

    def _is_stale(self) -> bool:
        return self._records.header(self.record.author) != self.header

    def resolve(self, authors: tuple[str, ...], draft: Callable[[], Labels]) -> None:
        self._draft = self._blank.under(self.annotator, authors or (self.annotator,))
        if self._records.header(self._draft.author) is None:
            self._draft = replace(self._draft, labels=draft())
        self._load()

    def catch_up(self) -> bool:
        """Read where the record stands. True if its labels are others now."""
        is_stale = self._is_stale()
        if not (is_stale or self.revision or self._draft):  # an import may have come, or changed
            headers = self._records.headers()
            shown = self._project.shown_to(self.annotator, headers, self._is_blind)
            was = self._source and (self._source.revision, self._source.record.state)
            is_stale = (shown and (shown.revision, shown.state)) != was
        if is_stale:
            self._load()
        else:
            self._read_standing()
        return is_stale

    def save(self, labels: Labels, progress: Progress, seconds: float) -> None:
        record = replace(self.record, labels=labels)
        records = self._project.records(self._frame.name)
        if self._is_stale():  # a sync tool may have put another of the same number here
            raise StaleError(f"{self._frame.name}: was changed in another window")
        self.header = records.save(record, self.revision, progress, seconds=seconds)
        self.record, self.progress = record, progress
        self._read_standing()

    def _read_standing(self) -> None:
        verdicts, source = self._records.verdicts(), self._source
        self.seen = verdicts.latest
        self.state = source.record.state if source else self.progress.state
        comments: list[Comment] = []
        if header := self.header:
            self.state = verdicts.state(header)
            comments += [*verdicts.comments(header), *verdicts.reclassings(self.record, header)]
        if source and not self.state.is_finished:
            comments += source.record.comments
        self.comments = (*comments, *self.progress.reasons)
        author = person_key(self.record.author)
        self.conflicted_copies = [
            one for one in self._records.copies() if person_key(one.header.author) == author
        ]

    def set_aside_current(self) -> None:
        if self.revision:
            self._records.set_aside(self._records.path_of(self.record.author), leave=True)

    def set_aside(self, copy: ConflictedCopy) -> None:
        self._records.set_aside(copy.path)
        self._read_standing()
