"""The Fine-tune dock: a form, the run's curves, its verdict, and the list of models."""

from contextlib import suppress
from functools import partial
from pathlib import Path

import napari
from magicgui.widgets import ComboBox, FileEdit, FloatSpinBox
from qtpy.QtCore import QSize, Qt
from qtpy.QtGui import QPixmap
from qtpy.QtWidgets import (
    QDialog,
    QLabel,
    QProgressBar,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.model.card import Card
from napari_edgeattnet.model.library import DEFAULT, known_models, read_card
from napari_edgeattnet.project.exporting import snapshot
from napari_edgeattnet.training.job import pictures_of
from napari_edgeattnet.training.process import Plan, Request
from napari_edgeattnet.ui.commands.viewing import compare_models
from napari_edgeattnet.ui.docks.curves import Curves
from napari_edgeattnet.ui.docks.form import Form
from napari_edgeattnet.ui.host import DOCK_WIDTH, Host
from napari_edgeattnet.ui.tuning_run import TuningRun
from napari_edgeattnet.ui.widgets import WARNING_STYLE, Table, button, follow, label, row

PROJECT, FILE = "Done frames", "A MAGFiLO file"


class TuningDock(QWidget):
    def __init__(self, napari_viewer: napari.Viewer) -> None:
        super().__init__()
        host = Host.of(napari_viewer)
        host.add("Fine-tune", self)
        self.state, self.training = host.state, host.state.part(TuningRun)
        self._cards = _readable_cards()
        self._chosen: str | None = None
        self.form = Form(
            ComboBox(name="source", label="Learn from", choices=[PROJECT, FILE]),
            FileEdit(name="file", label="Labels", filter="*.json"),
            FileEdit(name="images", label="Frames", mode="d", tooltip="Empty: beside the labels"),
            ComboBox(
                name="start",
                label="Start from",
                choices=lambda _: list(self._cards),
                value=self._in_use(),
            ),
            ComboBox(name="device", label="Device", choices=["auto", "cpu", "cuda", "mps"]),
            FloatSpinBox(
                name="minutes",
                label="Minutes",
                value=Request.minutes,
                min=0.01,
                max=10_000,
                step=1,
            ),
        )
        self.bar, self.curves, self.status = QProgressBar(textVisible=False), Curves(), label()
        self.models, self.details = (
            Table({"Model": 0, "PQ": 38, "Dice": 38}),
            label(role="quiet"),
        )
        self.buttons = {
            "Fine-tune": button("Fine-tune", self._start),
            "Stop": button("Stop", self.training.stop),
            "Resume": button("Resume", self.training.resume),
            "Pictures": button("Examples", self._show_pictures),
            "Switch to it": button("Switch to it", self._switch),
            "Side by side": button("Side by side", self._compare),
        }
        self._lay_out()
        self.form["source"].changed.connect(self._refresh)
        self.models.chosen.connect(self._choose)
        follow(self.training.changed, self._on_progress)
        self._on_progress()

    def sizeHint(self) -> QSize:  # noqa: N802
        return QSize(DOCK_WIDTH, 600)

    def _lay_out(self) -> None:
        buttons = list(self.buttons.values())
        buttons[0].setProperty("role", "primary")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 4, 6, 4)
        layout.setSpacing(6)
        layout.addWidget(self.form)
        layout.addLayout(row(*buttons[:3]))
        layout.addWidget(self.bar)
        layout.addWidget(self.status)
        layout.addWidget(self.curves, 3)
        layout.addWidget(self.models, 2)
        layout.addWidget(self.details)
        layout.addLayout(row(*buttons[3:]))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)

    def request(self) -> Request:
        form, from_file = self.form, self.form["source"].value == FILE
        if from_file and form["file"].value == Path():
            raise InputError("Choose a MAGFiLO file.")
        return Request(
            labels=form["file"].value if from_file else None,
            images=form["images"].value if form["images"].value != Path() else None,
            start=form["start"].value,
            device=form["device"].value,
            minutes=form["minutes"].value,
        )

    def _start(self) -> None:
        session = self.state.session
        try:
            request, project = self.request(), session.project if session else None
        except InputError as error:
            self.training.tell(error)
        else:
            self.state.summoned.emit("Canvas")
            labels = partial(snapshot, project) if project else None
            self.training.start(lambda: Plan.of(request, labels))

    def _in_use(self) -> str:
        session = self.state.session
        name = session.bookmark.model if session else None
        return name if name in self._cards else DEFAULT

    def _choose(self, place: int) -> None:
        self._chosen = list(self._cards)[place]
        self._refresh()

    def _switch(self) -> None:
        if self.state.session is None or self._chosen is None:
            self.training.tell(
                InputError("Open frames first: the choice is kept with their project.")
            )
            return
        session, model = self.state.session, self._chosen
        self.state.attempt(lambda: session.switch_model(model))
        self.state.attempt(lambda: f"{model} now makes the proposals.")
        self.state.summoned.emit("Review")
        self.form["start"].value = self._chosen
        self._refresh()

    def _compare(self) -> None:
        if self.state.editor is None or self._chosen is None:
            self.training.tell(InputError("Open a frame first."))
        else:
            models = [self._in_use(), self._chosen]
            self.state.attempt(lambda: compare_models(self.state, models))

    def _show_pictures(self) -> None:
        if path := self._pictures():
            _show_picture(path, self)

    def _pictures(self) -> Path | None:
        model = known_models().get(self._chosen or "")
        path = model and pictures_of(model)
        return path if path and path.exists() else None

    def _on_progress(self) -> None:
        training = self.training
        self.bar.setValue(round(100 * training.progress))
        self.curves.plot(training.events)
        self.status.setText(training.status.text)
        self.status.setStyleSheet(WARNING_STYLE if training.status.is_complaint else "")
        if not training.is_running:
            self._cards = _readable_cards()
            self._chosen = training.newest if training.newest in self._cards else self._chosen
            self.form["start"].reset_choices()
        self._refresh()

    def _refresh(self) -> None:
        cards, in_use, running = list(self._cards.items()), self._in_use(), self.training.is_running
        for name in ("file", "images"):
            self.form.show_field(name, self.form["source"].value == FILE)
        self.form.setEnabled(not running)

        def cells(place: int) -> tuple[str, ...]:
            name, card = cards[place]
            scores = (f"{card.scores[key]:.2f}" if card.scores else "–" for key in ("pq", "dice"))
            return "✓ " * (name == in_use) + name, *scores

        chosen = self._cards.get(self._chosen or "")
        self.models.fill(
            len(cards), cells, list(self._cards).index(self._chosen or "") if chosen else None
        )
        self.details.setText(
            _origin(chosen) if chosen else "✓ is in use. Click a model to see its origin."
        )
        is_other = chosen is not None and self._chosen != in_use
        enabled = [
            not running,
            running,
            not running and Plan.unfinished(),
            self._pictures(),
            is_other,
            is_other,
        ]
        for widget, state in zip(self.buttons.values(), enabled, strict=True):
            widget.setEnabled(bool(state))


def _show_picture(path: Path, parent: QWidget) -> None:
    window, picture, scroll = QDialog(parent), QLabel(), QScrollArea()
    picture.setPixmap(QPixmap(str(path)))
    scroll.setWidget(picture)
    QVBoxLayout(window).addWidget(scroll)
    window.setWindowTitle("Old and new on held-back frames")
    window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    window.resize(1060, 620)
    window.show()


def _readable_cards() -> dict[str, Card]:
    cards = {}
    for name, path in known_models().items():
        with suppress(InputError):  # a stray file in the folder is not a model
            cards[name] = read_card(path)
    return cards


def _origin(card: Card) -> str:
    source = f"From {card.parent}" if card.parent and card.name != DEFAULT else "From scratch"
    scored = (
        f"scored on its own {len(card.validation_frames)} held-back"
        if card.scores
        else "not scored"
    )
    return f"{source}; has seen {len(card.training_frames)} frames, {scored}."
