"""The Queue tab: filter and order the frames, and see how far the work has come."""

from datetime import date

from qtpy.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QProgressBar

from napari_edgeattnet.archive.period import typed_time
from napari_edgeattnet.coco import State
from napari_edgeattnet.frames.names import SITES
from napari_edgeattnet.review import Session
from napari_edgeattnet.review.queue import Choice, Order
from napari_edgeattnet.ui.docks import captions
from napari_edgeattnet.ui.docks.panel import Panel
from napari_edgeattnet.ui.docks.widgets import Table, button, choices, label, offer, row
from napari_edgeattnet.ui.workspace import Workspace
lazy from napari_edgeattnet.ui.docks.gallery import GalleryWindow


class QueuePanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.state = choices(["Any", *(state.capitalize() for state in State)], self._apply)
        self.annotator = choices(["Anyone"], self._apply)
        self.site = choices(["Any", *SITES.values()], self._apply)
        self.order = choices(list(Order), self._apply)
        self.first, self.last = (
            QLineEdit(placeholderText=text) for text in ("From 2014-10-01", "to 2014-10-31")
        )
        self.without_flawed = QCheckBox("Leave out spoiled frames")
        self.frames = Table({"Frame": 136, "Where it stands": 0})
        self.bar, self.progress = QProgressBar(), label()
        self.buttons["Check"] = button("Check all frames", lambda: self._survey(images=True))
        self.buttons["Gallery"] = button("Gallery…", self.open_gallery)
        form = QFormLayout()
        form.setVerticalSpacing(2)
        rows = self.state, self.annotator, self.site, row(self.first, self.last), self.order
        for title, field in zip(
            ("State", "Annotator", "Site", "Dates", "Order"), rows, strict=True
        ):
            form.addRow(title, field)
        self.column.addLayout(form)
        self.column.addWidget(self.without_flawed)
        self.column.addWidget(self.frames, 1)
        self.column.addWidget(self.bar)
        self.column.addWidget(self.progress)
        self.column.addLayout(row(*self.buttons.values()))
        for signal in (
            self.first.returnPressed,
            self.last.returnPressed,
            self.without_flawed.clicked,
        ):
            signal.connect(self._apply)
        self.frames.chosen.connect(
            lambda place: workspace.open_session.go_to(workspace.open_session.names[place])
        )
        self._shown: Choice | None = None
        self._is_surveying = False

    def open_gallery(self) -> None:

        left = self.findChild(GalleryWindow)
        if not (left and left.come_back()):
            self.workspace.attempt(lambda: GalleryWindow(self.workspace, self).show())

    def _choice(self) -> Choice:
        def day(field: QLineEdit) -> date | None:
            return typed_time(field.text()).date() if field.text().strip() else None

        return Choice(
            state=[None, *State][self.state.currentIndex()],
            annotator=self.annotator.currentText() if self.annotator.currentIndex() else None,
            site=self.site.currentText() if self.site.currentIndex() else None,
            first=day(self.first),
            last=day(self.last),
            without_flawed=self.without_flawed.isChecked(),
            order=list(Order)[self.order.currentIndex()],
        )

    def _apply(self, *_: object) -> None:
        def choose() -> None:
            choice, before = self._choice(), self.workspace.open_session.choice
            self.workspace.open_session.choose(choice)
            if choice.order is not before.order and choice.order is not Order.TIME:
                self._survey(images=choice.order is Order.UNCERTAINTY)

        self.workspace.attempt(choose)
        self.workspace.give_focus_back()

    def _survey(self, images: bool) -> None:
        """Work out what the order needs, and then sort by it."""
        work, session = self.workspace, self.workspace.open_session
        if self._is_surveying:
            work.say("The frames are still being checked. Choose the order again afterwards.")
            return
        queue, self._is_surveying = session.queue, True

        def go_on(share: float) -> bool:
            work.say(f"Checking the frames: {share:.0%}. You can go on working.")
            return work.session is session

        def survey() -> None:
            try:
                if images:
                    queue.survey_images(session.bookmark.model, session.device, go_on)
                else:
                    queue.survey_labels(go_on)
            finally:
                self._is_surveying = False

        def finish(_: None) -> str:
            if work.session is session:
                session.sort_again()
            return (
                f"Checked. Spoiled frames: {sum(bool(one.flaw) for one in queue.surveys.values())}."
            )

        work.later(survey, finish)

    def show_session(self, session: Session) -> None:
        queue, names = session.queue, session.names
        offer(self.annotator, ["Anyone", *queue.annotators])
        if session.choice != self._shown and session.choice == Choice():  # the filter was dropped
            for box in (self.state, self.annotator, self.site, self.order):
                box.setCurrentIndex(0)
            self.first.clear()
            self.last.clear()
            self.without_flawed.setChecked(False)
        self._shown = session.choice
        self.frames.fill(
            len(names),
            lambda place: (names[place], captions.standing(queue, names[place])),
            session.index,
        )
        counts = queue.progress()
        self.bar.setMaximum(max(1, len(queue.frames) - counts[State.SKIPPED]))
        self.bar.setValue(counts[State.DONE] + counts[State.APPROVED])
        tally = ", ".join(f"{counts[state]} {state}" for state in State if counts[state])
        self.progress.setText(f"{tally}.\n{queue.pace()}")
