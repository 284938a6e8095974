"""Training curves, and windows that show models side by side."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg, NavigationToolbar2QT
from matplotlib.figure import Figure
from qtpy.QtCore import Qt, Signal
from qtpy.QtGui import QPixmap
from qtpy.QtWidgets import QDialog, QLabel, QScrollArea, QVBoxLayout, QWidget

from napari_edgeattnet.editing import Editor
from napari_edgeattnet.editing.analysis import analyse
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.evaluation.figures import draw_outlines
from napari_edgeattnet.filaments import Filament
from napari_edgeattnet.training.events import Event
from napari_edgeattnet.ui.docks.widgets import label

_INK = "#8A8F98"  # readable in both themes


class Curves(FigureCanvasQTAgg):
    def __init__(self) -> None:
        super().__init__(Figure((3, 1.5), facecolor="none"))
        self.figure.subplots_adjust(0.1, 0.14, 0.97, 0.85)
        self.setStyleSheet("background: transparent;")
        self.setMinimumHeight(100)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        axes = self.figure.add_subplot(facecolor="none", xlim=(0, 100), ylim=(0, 1))
        axes.tick_params(colors=_INK, labelsize=7)
        axes.xaxis.set_major_formatter("{x:.0f}%")
        axes.spines[:].set_color(_INK)
        styles = {"Loss": ("-", "#E69F00"), "Dice": ("o-", "#56B4E9"), "PQ": ("s-", "#009E73")}
        self.lines = {
            name.lower(): axes.plot(
                [],
                [],
                style,
                color=colour,
                markersize=3,
                label=name if name == "Loss" else f"Held-back {name}",
            )[0]
            for name, (style, colour) in styles.items()
        }
        axes.legend(
            ncols=3, loc=(-0.08, 1), frameon=False, fontsize=7, labelcolor=_INK, columnspacing=1
        )

    def plot(self, events: Sequence[Event]) -> None:
        for name, line in self.lines.items():
            points = [
                (100 * one.progress, getattr(one, name))
                for one in events
                if hasattr(one, name) and hasattr(one, "progress")
            ]
            line.set_data([x for x, _ in points], [y for _, y in points])
        self.figure.axes[0].set_ylim(
            0, max([1, *(one.loss for one in events if one.kind == "stepped")])
        )
        if not self.visibleRegion().isEmpty():
            self.draw_idle()

    def showEvent(self, event: object) -> None:  # noqa: N802
        self.draw_idle()


class _Window(QDialog):
    def __init__(self, title: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.column = QVBoxLayout(self)
        self.resize(1060, 620)
        self.show()


def show_picture(path: Path, parent: QWidget) -> None:
    picture, scroll = QLabel(), QScrollArea()
    picture.setPixmap(QPixmap(str(path)))
    scroll.setWidget(picture)
    _Window("Old and new on held-back frames", parent).column.addWidget(scroll)


class TwoModels(_Window):
    """Two models' proposals for one frame. Zooming one side moves the other."""

    _answered = Signal(object)

    def __init__(
        self, editor: Editor, models: list[str], device: str | None, parent: QWidget
    ) -> None:
        super().__init__(editor.frame.name, parent)
        self._editor, self._models = editor, models
        self._note = label("The models are looking…")
        self.column.addWidget(self._note)
        self._answered.connect(self._draw)
        threading.Thread(target=self._ask, args=[device]).start()

    def _ask(self, device: str | None) -> None:
        answer: list[list[Filament]] | InputError
        try:
            answer = [analyse(self._editor.stages, one, device).proposals for one in self._models]
        except InputError as error:
            answer = error
        with suppress(RuntimeError):  # closed meanwhile
            self._answered.emit(answer)

    def _draw(self, answer: list[list[Filament]] | InputError) -> None:
        if isinstance(answer, InputError):
            self._note.setText(str(answer))
            return
        self._note.hide()
        figure = Figure()
        figure.subplots_adjust(0.01, 0.01, 0.99, 0.94, 0.02)
        panels = figure.subplots(1, 2, sharex=True, sharey=True)
        for axes, name, proposals in zip(panels, self._models, answer, strict=True):
            draw_outlines(axes, self._editor.frame.image, proposals)
            axes.set_title(f"{name}: {len(proposals)} filaments", parse_math=False)
        canvas = FigureCanvasQTAgg(figure)
        self.column.addWidget(NavigationToolbar2QT(canvas, self))
        self.column.addWidget(canvas, 1)
