"""A project: a folder of small files, one for each frame and annotator."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from napari_edgeattnet.coco import Record, State
from napari_edgeattnet.coco.record import person_key
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.files import safe_name, stamp_of, user_folder
from napari_edgeattnet.project.assignments import Assignments
from napari_edgeattnet.project.listing import Listing
from napari_edgeattnet.project.people import People
from napari_edgeattnet.project.records import ConflictedCopy, FrameRecords, Saved
from napari_edgeattnet.project.schema import Bookmark, Header, Survey
from napari_edgeattnet.project.syncing import frame_folders


def default_projects() -> Path:
    """Where the projects of frames that were opened without one are kept."""
    return (user_folder() / "projects").absolute()


class Project:
    def __init__(self, folder: Path | str) -> None:
        """Nothing is written until there is something to keep."""
        self.folder = Path(folder).absolute()
        self.listing = Listing(self.folder)
        seen = {self.folder.name}
        while (successor := self.listing.stored.merged_into) and successor not in seen:
            seen.add(successor)
            self.folder = self.folder.with_name(successor)
            self.listing = Listing(self.folder)
        self.people = People(self.folder / "people")
        self.assignments = Assignments(self.folder / "assignments", self.people, self.headers)
        self.context = self.folder / "context"  # frames to look at, which are not in the queue

    @classmethod
    def existing(cls, folder: Path | str) -> Project:
        if not Path(folder, "project.json").is_file():
            raise InputError(f"{folder}: is not a project (it has no project.json)")
        return cls(folder)

    @property
    def is_default(self) -> bool:
        return self.folder.parent == default_projects()

    def frames(self) -> dict[str, list[Path]]:
        """Each frame's files, by frame name. A file may have gone missing."""
        return self.listing.frames()

    def labelled(self) -> list[str]:
        """The listed frames that have a folder of records."""
        folders = {folder.name for folder in frame_folders(self.folder)}
        return [
            name for name in self.listing.stored.frames if folders and safe_name(name) in folders
        ]

    def records(self, frame: str) -> FrameRecords:
        if self.listing.stored.merged_into:
            raise InputError(f"{self.folder}: has been merged into another project; open it again")
        return FrameRecords(self.folder / "labels" / safe_name(frame), self.people)

    def headers(self, frame: str | None = None) -> list[Header]:
        """Every record of one frame, or of all frames."""
        folders = [self.records(frame)] if frame else self._all_records()
        return [header for records in folders for header in records.headers()]

    def conflicted_copies(self) -> list[ConflictedCopy]:
        return [copy for records in self._all_records() for copy in records.copies()]

    def _all_records(self) -> Iterator[FrameRecords]:
        return (FrameRecords(one, self.people) for one in frame_folders(self.folder))

    @staticmethod
    def shown_to(annotator: str, headers: list[Header], blind: bool = False) -> Header | None:
        """Of one frame's records: the annotator's own, or else their resolution, or an import."""
        me = person_key(annotator)

        def rank(one: Header) -> tuple[bool, ...]:
            is_own, is_approved = person_key(one.annotator) == me, one.state is State.APPROVED
            return is_own, is_own and not one.is_resolution, is_approved, one.state.is_finished

        usable = (
            one for one in headers if rank(one)[1] or (not blind and (rank(one)[0] or one.imported))
        )
        return max(usable, key=rank, default=None)

    def load(self, frame: str, author: str) -> Saved | None:
        return self.records(frame).load(author)

    def load_shown(self, frame: str, annotator: str, blind: bool) -> Saved | None:
        header = self.shown_to(annotator, self.headers(frame), blind)
        return self.load(frame, header.author) if header else None

    def load_all(self, headers: Iterable[Header]) -> Iterator[Saved]:
        return filter(None, (self.load(header.frame, header.author) for header in headers))

    def save(self, record: Record, over_revision: int) -> int:
        """Replace the revision that was read, or with 0 add a record. Gives the new revision."""
        return self.records(record.frame).save(record, over_revision).revision

    def bookmark(self, annotator: str) -> Bookmark:
        with suppress(InputError):  # it holds no work, so a damaged one is no reason to stop
            return Bookmark.read(self._aside("bookmarks", annotator)) or Bookmark()
        return Bookmark()

    def set_bookmark(self, annotator: str, bookmark: Bookmark) -> None:
        with suppress(InputError):  # looking through a read-only project is fine
            bookmark.write(self._aside("bookmarks", annotator))

    def survey(self, frame: str) -> Survey:
        """What is known of a frame, unless its files have changed since."""
        with suppress(InputError):
            survey = Survey.read(self._aside("index", frame))
            if survey and survey.stamp == stamp_of(self.listing.files(frame)):
                return survey
        return Survey()

    def set_survey(self, frame: str, survey: Survey) -> None:
        with suppress(InputError):
            stamp = stamp_of(self.listing.files(frame))
            survey.model_copy(update={"stamp": stamp}).write(self._aside("index", frame))

    def _aside(self, folder: str, name: str) -> Path:
        return self.folder / folder / f"{safe_name(name)}.json"
