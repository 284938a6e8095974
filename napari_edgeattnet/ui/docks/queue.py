"""The Frames page: filter and order the frames, and see how far the work has come."""

from datetime import date

from qtpy.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QProgressBar

from napari_edgeattnet.archive.period import typed_time
from napari_edgeattnet.coco import State
from napari_edgeattnet.frames.names import SITES
from napari_edgeattnet.review import Session
from napari_edgeattnet.review.queue import Choice, Order
from napari_edgeattnet.tasks import Task
from napari_edgeattnet.ui import captions
from napari_edgeattnet.ui.docks.panel import Panel
from napari_edgeattnet.ui.state import WindowState
from napari_edgeattnet.ui.widgets import Table, button, card, choices, label, offer, row, stack


class QueuePanel(Panel):
    def __init__(self, state: WindowState) -> None:
        super().__init__(state)
        self.progress_state = choices(
            ["Any", *(state.capitalize() for state in State)], self._apply
        )
        self.annotator = choices(["Anyone"], self._apply)
        self.site = choices(["Any", *SITES.values()], self._apply)
        self.order = choices(list(Order), self._apply)
        self.first, self.last = (
            QLineEdit(placeholderText=text) for text in ("2014-10-01", "2014-10-31")
        )
        self.without_flawed = QCheckBox("Leave out spoiled frames")
        self.only_assigned = QCheckBox("Only frames assigned to me")
        self.frames = Table({"Frame": 136, "State": 0})
        self.bar, self.progress = QProgressBar(textVisible=False), label(role="quiet")
        self.buttons["filter"] = button("Filter", self._show_filter, checkable=True)
        self.buttons["check"] = button("Check quality", self._check)
        self.buttons["check"].setToolTip("Look through all frames for cloud and other flaws")
        self.command("gallery")
        form = QFormLayout()
        form.setVerticalSpacing(2)
        rows = (
            self.progress_state,
            self.annotator,
            self.site,
            row(self.first, self.last),
            self.order,
        )
        for title, field in zip(
            ("State", "Annotator", "Site", "Dates", "Order"), rows, strict=True
        ):
            form.addRow(title, field)
        self.filter = card(form, self.without_flawed)
        self.filter.hide()
        stack(self.column, row(*self.buttons.values()), self.filter, self.only_assigned)
        self.column.addWidget(self.frames, 1)
        stack(self.column, self.bar, self.progress)
        for signal in (
            self.first.returnPressed,
            self.last.returnPressed,
            self.without_flawed.clicked,
            self.only_assigned.clicked,
        ):
            signal.connect(self._apply)
        self.frames.chosen.connect(self._go_to)
        self._shown: Choice | None = None

    def _go_to(self, place: int) -> None:
        session = self.state.open_session
        name = session.names[place]
        self.state.summoned.emit("Canvas")
        self.state.attempt(lambda: session.go_to(name))

    def _show_filter(self) -> None:
        self.filter.setVisible(self.buttons["filter"].isChecked())

    def _check(self) -> None:
        self.state.attempt(lambda: self._survey(images=True))

    def _choice(self) -> Choice:
        def day(field: QLineEdit) -> date | None:
            return typed_time(field.text()).date() if field.text().strip() else None

        return Choice(
            state=[None, *State][self.progress_state.currentIndex()],
            annotator=self.annotator.currentText() if self.annotator.currentIndex() else None,
            site=self.site.currentText() if self.site.currentIndex() else None,
            first=day(self.first),
            last=day(self.last),
            without_flawed=self.without_flawed.isChecked(),
            only_assigned=self.only_assigned.isChecked(),
            order=list(Order)[self.order.currentIndex()],
        )

    def _apply(self, *_: object) -> None:
        def choose() -> None:
            choice, before = self._choice(), self.state.open_session.choice
            self.state.open_session.choose(choice)
            if choice.order is not before.order and choice.order is not Order.TIME:
                self._survey(images=choice.order is Order.UNCERTAINTY)

        self.state.attempt(choose)
        self.state.summoned.emit("Canvas")

    def _survey(self, images: bool) -> None:
        """Work out what the order needs, and then sort by it."""
        state, session = self.state, self.state.open_session

        def survey(task: Task[None]) -> None:
            if images:
                session.queue.survey_images(session.bookmark.model, session.device, task.report)
            else:
                session.queue.survey_labels(task.report)

        def finish(_: None) -> str:
            if state.session is session:
                session.sort_again()
            spoiled = sum(bool(one.flaw) for one in session.queue.surveys.values())
            return f"Checked. Spoiled frames: {spoiled}."

        state.tasks.start(
            survey, finish, title="Checking frames", key="survey", lane="survey", can_stop=True
        )

    def show_session(self, session: Session) -> None:
        queue, names = session.queue, session.names
        offer(self.annotator, ["Anyone", *queue.annotators])
        if session.choice != self._shown and session.choice == Choice():  # the filter was dropped
            for box in (self.progress_state, self.annotator, self.site, self.order):
                box.setCurrentIndex(0)
            self.first.clear()
            self.last.clear()
            self.without_flawed.setChecked(False)
        self._shown = session.choice
        self.only_assigned.setChecked(session.choice.only_assigned)
        self.only_assigned.setVisible(bool(queue.assigned) or session.choice.only_assigned)
        self.frames.fill(
            len(names),
            lambda place: (names[place], captions.standing(session, names[place])),
            session.index,
        )
        counts = queue.progress()
        self.bar.setMaximum(max(1, len(queue.frames) - counts[State.SKIPPED]))
        self.bar.setValue(counts[State.DONE] + counts[State.APPROVED])
        tally = ", ".join(f"{counts[state]} {state}" for state in State if counts[state])
        self.progress.setText(f"{tally}.\n{queue.pace()}")
