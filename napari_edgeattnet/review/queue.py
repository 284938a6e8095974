"""Which frames a person goes through, in what order, and how far the work has come."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum

from napari_edgeattnet.coco import State
from napari_edgeattnet.editing.analysis import uncertainty_of
from napari_edgeattnet.errors import InputError, cause_of
from napari_edgeattnet.evaluation.agreement import agreement, independent
from napari_edgeattnet.frames import Stages, gong_site
from napari_edgeattnet.frames.names import time_in_name
from napari_edgeattnet.project import Project, open_frame
from napari_edgeattnet.project.schema import Header, Survey
from napari_edgeattnet.wording import counted


class Order(StrEnum):
    TIME = "Time"
    UNCERTAINTY = "The model's uncertainty"
    DISAGREEMENT = "Annotators' disagreement"


@dataclass(frozen=True)
class Choice:
    """A filter and an order. None lets everything through."""

    state: State | None = None
    annotator: str | None = None  # whose record must exist, and be in that state
    site: str | None = None
    first: date | None = None
    last: date | None = None
    without_flawed: bool = False
    only_assigned: bool = False  # to this annotator
    order: Order = Order.TIME

    def takes_records(self, headers: list[Header]) -> bool:
        states = {one.state for one in headers if self.annotator in (None, one.annotator)}
        if self.state is State.PROPOSED:
            return states <= {State.PROPOSED, State.UNLABELLED}
        return self.state in states if self.state else bool(states) or not self.annotator

    def takes_time(self, time: datetime | None) -> bool:
        if time is None:
            return not (self.first or self.last)
        return (self.first or date.min) <= time.date() <= (self.last or date.max)


class Queue:
    def __init__(self, project: Project, annotator: str) -> None:
        self._project, self._annotator = project, project.people.spelling(annotator)
        self.frames: list[str] = []
        self.headers: dict[str, list[Header]] = {}
        self.surveys: dict[str, Survey] = {}
        self.take_in_new_frames()
        self.read_assignments()

    def read_assignments(self) -> None:
        self.assigned: set[str] = set()
        with suppress(InputError):  # a damaged file is reported in the Team window
            self.assigned = self._project.assignments.by_person().get(self._annotator, set())

    def take_in_new_frames(self) -> bool:
        """Whether there were any, as when a namesake turns out to be another picture."""
        listed = self._project.listing.stored.frames
        if len(listed) == len(self.frames):
            return False
        labelled = set(self._project.labelled())
        for name in listed.keys() - self.headers.keys():
            self.headers[name], self.surveys[name] = [], self._project.survey(name)
            if name in labelled:
                self.reread(name)
        self.frames = sorted(listed)
        return True

    def reread(self, name: str) -> None:
        self.headers[name] = []
        with suppress(InputError):  # a damaged file is reported when its frame is opened
            self.headers[name] = self._project.headers(name)

    @property
    def annotators(self) -> list[str]:
        names = {one.annotator for headers in self.headers.values() for one in headers}
        return [self._annotator, *sorted(names - {self._annotator})]

    def own_state(self, name: str, blind: bool = False) -> State:
        """How far a frame is for this annotator."""
        header = self._project.shown_to(self._annotator, self.headers[name], blind)
        return header.state if header else State.PROPOSED

    def team_state(self, name: str) -> State:
        """The farthest that anybody has brought a frame."""
        states = {header.state for header in self.headers[name]}
        order = State.APPROVED, State.DONE, State.SENT_BACK, State.IN_PROGRESS, State.SKIPPED
        return next((state for state in order if state in states), State.PROPOSED)

    def chosen(self, choice: Choice) -> list[str]:
        def rank(name: str) -> tuple[float, datetime, str]:
            survey = self.surveys[name]
            need = {Order.UNCERTAINTY: survey.uncertainty, Order.DISAGREEMENT: survey.disagreement}
            return -(need.get(choice.order) or 0), time_in_name(name) or datetime.max, name

        return sorted((name for name in self.frames if self._passes(name, choice)), key=rank)

    def _passes(self, name: str, choice: Choice) -> bool:
        return (
            choice.takes_records(self.headers[name])
            and (not choice.only_assigned or name in self.assigned)
            and choice.takes_time(time_in_name(name))
            and (not choice.site or choice.site == gong_site(name))
            and not (choice.without_flawed and self.surveys[name].flaw)
        )

    def progress(self) -> Counter[State]:
        return Counter(map(self.team_state, self.frames))

    def pace(self) -> str:
        """This annotator's own; nobody is shown anybody else's."""
        own = [
            one
            for headers in self.headers.values()
            for one in headers
            if one.annotator == self._annotator and one.state.is_finished and one.seconds
        ]
        seconds, filaments = sum(one.seconds for one in own), sum(one.filaments for one in own)
        if not filaments:
            return "Your pace shows once you have finished a frame."
        return (
            f"Your pace: {seconds / filaments:.1f} s a filament, {seconds / len(own):.0f} s a "
            f"frame, over {counted(len(own), 'frame')}."
        )

    def note(self, name: str, **findings: object) -> None:
        survey = self.surveys[name].model_copy(update=findings)
        if survey != self.surveys[name]:
            self.surveys[name] = survey
            self._project.set_survey(name, survey)

    def survey_images(
        self, model: str | None, device: str | None, go_on: Callable[[float], bool]
    ) -> None:
        """Find each frame's flaw and the model's uncertainty. `go_on` is told the share done."""
        for index, name in enumerate(frames := self.frames):
            known: Survey = self.surveys[name]
            if not go_on(index / len(frames)):
                return
            if known.uncertainty is None or known.model != model:
                try:
                    stages = Stages(open_frame(self._project, name).frame)
                except InputError as error:
                    self.note(name, flaw=cause_of(error.__cause__ or error))
                    continue
                flaw = stages.quality.flaw
                doubt = 0 if flaw else uncertainty_of(stages, model, device)
                self.note(name, flaw=flaw, model=model, uncertainty=doubt)

    def survey_labels(self, go_on: Callable[[float], bool]) -> None:
        """Find how far each frame's annotators disagree: 1 - PQ."""
        for index, name in enumerate(frames := self.frames):
            if not go_on(index / len(frames)):
                return
            revisions = {one.author: one.revision for one in self.headers[name]}
            if len(revisions) > 1 and revisions != self.surveys[name].revisions:
                records = (one.reviewed for one in self._project.load_all(self.headers[name]))
                found = agreement([independent(records)])
                self.note(name, revisions=revisions, disagreement=found and 1 - found.pq)
