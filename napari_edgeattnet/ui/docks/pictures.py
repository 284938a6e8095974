"""Training curves, and the window that shows a finished run's pictures."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from qtpy.QtCore import Qt
from qtpy.QtGui import QPixmap
from qtpy.QtWidgets import QDialog, QLabel, QScrollArea, QVBoxLayout, QWidget

from napari_edgeattnet.training.events import Event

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


def show_picture(path: Path, parent: QWidget) -> None:
    window, picture, scroll = QDialog(parent), QLabel(), QScrollArea()
    picture.setPixmap(QPixmap(str(path)))
    scroll.setWidget(picture)
    QVBoxLayout(window).addWidget(scroll)
    window.setWindowTitle("Old and new on held-back frames")
    window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    window.resize(1060, 620)
    window.show()
