"""The Team window: a lead gives out frames, and sees who has done what."""

from collections.abc import Callable

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QDialog, QLineEdit, QSpinBox, QVBoxLayout, QWidget

from napari_edgeattnet.coco import State
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.review.comparison import project_agreement
from napari_edgeattnet.review.progress import COLUMNS, Workload, shared_out, workloads
from napari_edgeattnet.ui.state import WindowState
from napari_edgeattnet.ui.widgets import WARNING_STYLE, Table, button, card, label, row, stack
from napari_edgeattnet.wording import counted


class TeamWindow(QDialog):
    def __init__(self, state: WindowState, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Team")
        self._state = state
        self._names: list[str] = []
        self.people = Table({"Annotator": 0, "Assigned": 80} | dict.fromkeys(COLUMNS, 80))
        self.frames = Table({"Frame": 190, "Who has it": 0})
        self.names = QLineEdit(placeholderText="Annotators' names, with commas between")
        self.twice = QSpinBox(maximum=100, value=20, singleStep=10, suffix="% to two people")
        self.twice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.twice.setMinimumWidth(170)
        self.listed, self.status = label(), label()
        self.buttons = {
            "assign": button("Assign", self._assign),
            "withdraw": button("Take back", self._withdraw),
            "agreement": button("How far do they agree?", self._agreement),
            "close": button("Close", self.close),
        }
        assign, withdraw, *others = self.buttons.values()
        for one in self.buttons.values():
            one.setAutoDefault(False)
        self.names.returnPressed.connect(self._assign)
        column, last = QVBoxLayout(self), row(self.status, *others)
        last.setStretch(0, 1)
        self.status.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        stack(column, card(self.listed, row(self.names, self.twice, assign, withdraw)))
        column.addWidget(self.people, 2)
        column.addWidget(self.frames, 5)
        column.addLayout(last)
        self.resize(820, 560)
        self.frames.doubleClicked.connect(lambda index: self._go_to(self._names[index.row()]))

    def present(self) -> None:
        self._state.open_session.check_may_see_others()
        self._run(lambda: "")
        self.show()
        self.activateWindow()

    def _typed_names(self) -> list[str]:
        return [name.strip() for name in self.names.text().split(",") if name.strip()]

    def _assign(self) -> None:
        assignments = self._state.open_session.project.assignments
        given = self._names, self._typed_names(), self.twice.value() / 100
        self._run(lambda: shared_out(assignments.share_out(*given), "assigned"))

    def _withdraw(self) -> None:
        assignments = self._state.open_session.project.assignments
        frames, people = self._names, self._typed_names()

        def withdraw() -> str:
            if not people:
                raise InputError("Name the people to take the frames back from.")
            return shared_out(assignments.withdraw(frames, people), "taken back")

        self._run(withdraw)

    def _agreement(self) -> None:
        project = self._state.open_session.project

        def report() -> str:
            if found := project_agreement(project):
                return f"Over {counted(found.pairs, 'pair')} of records: {found}."
            raise InputError("No frame has been finished by two annotators.")

        self._tell("Comparing all frames…")
        self._run(report)

    def _run(self, work: Callable[[], str]) -> None:
        """Do it in the background, and then show the project as it has become."""
        session = self._state.open_session

        def show(outcome: tuple[str, list[Workload]]) -> None:
            session.queue.read_assignments()
            self._tell(outcome[0])
            self._show(session.names[:], outcome[1])
            self._state.redraw()

        self._state.tasks.start(
            lambda _: (work(), workloads(session.project)),
            show,
            failed=lambda error: self._tell(str(error), WARNING_STYLE),
            lane="team",
        )

    def _tell(self, text: str, style: str = "") -> None:
        self.status.setText(text)
        self.status.setStyleSheet(style)

    def _show(self, names: list[str], everyone: list[Workload]) -> None:
        def holders(frame: str) -> str:
            states = ((one.person, one.states.get(frame)) for one in everyone)
            words = (
                f"{person}: {'not begun' if state is State.PROPOSED else state}"
                for person, state in states
                if state
            )
            return "    ".join(words) or "nobody"

        self._names = names
        rows = [(one.person, *map(str, one.counts.values())) for one in everyone]
        self.people.fill(len(rows), rows.__getitem__, None)
        self.frames.fill(len(names), lambda place: (names[place], holders(names[place])), None)
        self.listed.setText(f"Share out the {counted(len(names), 'frame')} on the Frames page")

    def _go_to(self, name: str) -> None:
        self.close()
        self._state.summoned.emit("Canvas")
        self._state.attempt(lambda: self._state.open_session.go_to(name))
