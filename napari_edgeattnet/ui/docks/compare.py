"""The Compare tab: a frame's annotators, their disagreements, and the reviewer's verdict."""

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.review import Session
from napari_edgeattnet.review.comparison import Comparison, project_agreement
from napari_edgeattnet.ui.commands import teamwork
from napari_edgeattnet.ui.docks.panel import Panel
from napari_edgeattnet.ui.drawing import annotator_colour
from napari_edgeattnet.ui.state import WindowState
from napari_edgeattnet.ui.widgets import Table, button, label, row
from napari_edgeattnet.wording import counted

_INTRODUCTION = (
    "For a reviewer: lay the annotators' finished labels over each other, "
    "settle their disagreements, and approve or send back."
)


class ComparePanel(Panel):
    def __init__(self, state: WindowState) -> None:
        super().__init__(state)
        self.records = Table({"Key": 30, "Annotator": 0, "Here": 70, "State": 70})
        self.disagreements = Table({"#": 26, "Disagreement": 110, "Classes": 0})
        self.summary, self.verdict = label(), label()
        key = self.command
        self.column.addLayout(
            row(key("compare", "Compare"), key("previous_frame", ""), key("next_frame", ""))
        )
        self.column.addWidget(self.summary)
        self.column.addWidget(self.records, 2)
        self.column.addWidget(self.disagreements, 4)
        self.column.addLayout(
            row(
                key("previous_disagreement", "Back"),
                key("next_disagreement", "Next"),
                key("take_consensus", "Consensus"),
            )
        )
        self.column.addWidget(self.verdict)
        self.column.addLayout(row(key("approve", "Approve"), key("send_back", "Send back")))
        self.buttons["Agreement"] = button("Agreement over all frames", self._report)
        self.column.addWidget(self.buttons["Agreement"])
        self._names: list[str] = []
        self.records.chosen.connect(self._choose_record)
        self.disagreements.chosen.connect(self._choose_place)

    def _choose_record(self, place: int) -> None:
        teamwork.comparison(self.state).chosen = self._names[place]
        self.refresh()

    def _choose_place(self, place: int) -> None:
        comparison = teamwork.comparison(self.state)
        self.state.say(teamwork.show(self.state, comparison.go_to(comparison.disagreements[place])))

    def _report(self) -> None:
        project = self.state.open_session.project

        def report() -> str:
            if found := project_agreement(project):
                return f"Over {counted(found.pairs, 'pair')} of records: {found}."
            raise InputError("No frame has been finished by two annotators.")

        self.state.tasks.start(lambda _: report(), str, title="Comparing all frames")

    def show_session(self, session: Session) -> None:
        comparison = session.comparison
        if comparison and session.editor:
            self._show(comparison, session.editor.state)
            return
        self.summary.setText(_INTRODUCTION)
        self.verdict.setText("")
        for table in (self.records, self.disagreements):
            table.fill(0, lambda _: (), None)

    def _show(self, comparison: Comparison, own_state: str) -> None:
        me = comparison.resolution
        sides, places, here = list(comparison.sides), comparison.disagreements, comparison.place
        names = self._names = list(dict.fromkeys([*sides, *comparison.saved, me]))

        def record(place: int) -> tuple[str, ...]:
            name = names[place]
            state = own_state if name == me else comparison.saved[name].record.state
            if name not in sides:
                return "", name, "", "draft" if state == "proposed" else state
            drawn = here.versions[name] if here else ()
            text = (
                drawn[0].chirality.word
                if len(drawn) == 1
                else f"{len(drawn)} pieces"
                if drawn
                else "nothing"
            )
            return str(place + 4), name, text if here else "", state

        def disagreement(place: int) -> tuple[str, ...]:
            letters = (
                "".join(one.chirality.word[0] for one in drawn) or "–"
                for drawn in places[place].versions.values()
            )
            return str(place + 1), str(places[place].disagreement), " / ".join(letters)

        self.records.swatches = [annotator_colour(place) for place in range(len(sides))]
        self.records.fill(len(names), record, names.index(comparison.subject))
        self.disagreements.fill(
            len(places), disagreement, places.index(here) if here in places else None
        )
        found = f"{counted(len(places), 'disagreement')}. {comparison.agreement or ''}"
        self.summary.setText(found if sides else "Nobody has finished this frame.")
        whose = (
            "your resolution, as now shown in white"
            if comparison.subject == me
            else f"{comparison.subject}'s labels as they are"
        )
        self.verdict.setText(f"Shift+A approves {whose}. Click a row above to choose.")
