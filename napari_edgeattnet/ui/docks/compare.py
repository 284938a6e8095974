"""The Compare page: where a frame's annotators disagree, and the reviewer's verdict."""

from qtpy.QtWidgets import QVBoxLayout, QWidget

from napari_edgeattnet.coco import State
from napari_edgeattnet.review import Session
from napari_edgeattnet.review.comparison import Comparison
from napari_edgeattnet.ui.commands import teamwork
from napari_edgeattnet.ui.docks.panel import Panel
from napari_edgeattnet.ui.state import WindowState
from napari_edgeattnet.ui.widgets import Table, card, follow, label, row, stack
from napari_edgeattnet.wording import counted
lazy from napari_edgeattnet.ui.docks.gallery import GalleryWindow
lazy from napari_edgeattnet.ui.docks.team import TeamWindow

_INTRODUCTION = (
    "See the annotators' finished labels side by side, settle where they differ, "
    "and approve or send back."
)


class ComparePanel(Panel):
    def __init__(self, state: WindowState) -> None:
        super().__init__(state)
        command = self.command
        self.frame, self.summary = label(role="title"), label(role="quiet")
        self.disagreements = Table({"Differ in": 0, "Classes": 58, "You have": 92})
        self.records = Table({"Labels": 0, "State": 80}, titled=False)
        self.next = command("next_disagreement", role="primary")
        self.switch, self.work = command("compare"), QWidget()
        work, heading = QVBoxLayout(self.work), row(self.frame)
        work.setContentsMargins(0, 0, 0, 0)
        heading.setStretch(0, 1)
        stack(heading, command("previous_frame", ""), command("next_frame", ""))
        work.addWidget(self.disagreements, 1)
        verdicts = command("approve", "Approve"), command("send_back")
        stack(work, command("take_consensus"), card(label("Verdict on"), self.records, *verdicts))
        work.addWidget(self.next)
        stack(self.column, heading, self.switch, self.summary)
        self.column.addWidget(self.work, 1000)
        self.column.addStretch(1)
        stack(self.column, row(command("gallery", role="flat"), command("team", role="flat")))
        self._names: list[str] = []
        self.records.chosen.connect(self._choose_record)
        self.disagreements.chosen.connect(self._choose_place)
        follow(state.summoned, self._summon)

    def _summon(self, name: str) -> None:
        if name in ("Gallery", "Team"):
            kind = GalleryWindow if name == "Gallery" else TeamWindow
            (self.findChild(kind) or kind(self.state, self)).present()

    def _choose_record(self, place: int) -> None:
        teamwork.comparison(self.state).chosen = self._names[place]
        self.refresh()

    def _choose_place(self, place: int) -> None:
        self.state.summoned.emit("Canvas")
        self.state.attempt(lambda: teamwork.go_to(self.state, place))

    def show_session(self, session: Session) -> None:
        comparison = session.comparison
        self.frame.setText(session.name)
        self.switch.assign("compare", "Stop comparing" if comparison else None)
        self.switch.setChecked(False)  # the next thing to do is the one lit button
        self.work.setVisible(bool(comparison and comparison.saved))
        if not (comparison and session.editor):
            self.summary.setText(_INTRODUCTION)
        elif not comparison.saved:
            self.summary.setText("Nobody has finished this frame.")
        else:
            self._show_disagreements(comparison)
            self._show_records(comparison, session.editor.state)

    def _show_disagreements(self, comparison: Comparison) -> None:
        places, here = comparison.disagreements, comparison.here

        def cells(place: int) -> tuple[str, ...]:
            one = places[place]
            letters = (
                "".join(filament.chirality.word[0] for filament in drawn) or "–"
                for drawn in one.versions.values()
            )
            kind = str(one.disagreement).capitalize()
            return (
                "✓ " * (one in comparison.seen) + kind,
                " / ".join(letters),
                comparison.whose(one),
            )

        self.disagreements.fill(len(places), cells, places.index(here) if here in places else None)
        if len(comparison.sides) > 1:
            found = f"{counted(len(places), 'disagreement')}. {comparison.agreement or ''}"
        else:
            found = "Only one annotator has finished this frame."
        self.summary.setText(found)

    def _show_records(self, comparison: Comparison, own_state: State) -> None:
        states = {name: saved.record.state for name, saved in comparison.saved.items()}
        states[comparison.resolution] = own_state
        names = self._names = list(states)

        def cells(place: int) -> tuple[str, ...]:
            name = names[place]
            state = "draft" if states[name] is State.PROPOSED else states[name]
            return "Your version" if name == comparison.resolution else name, state

        self.records.fill(len(names), cells, names.index(comparison.subject))
        self.records.fit_rows(min(len(names), 4))
        is_returned = State.SENT_BACK in states.values() and own_state is State.PROPOSED
        if State.APPROVED in states.values() or is_returned:
            self.next.assign("next_frame")
        elif any(one not in comparison.seen for one in comparison.disagreements):
            self.next.assign("next_disagreement")
        else:
            self.next.assign("approve")
