"""Every place that the mouse passes in a stroke.

Qt, vispy and napari each drop moves while the canvas is busy, as it is with a preview.
A stroke of what is left would cut the very corners that a person took care over.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from qtpy.QtCore import QCoreApplication, QEvent, QObject, Qt
from qtpy.QtGui import QMouseEvent

_MERGING = Qt.ApplicationAttribute.AA_CompressHighFrequencyEvents


class _Listener(QObject):
    def __init__(self) -> None:
        super().__init__()
        self.places: list[tuple[int, int]] = []

    def eventFilter(self, _canvas: QObject, event: QEvent) -> bool:  # noqa: N802
        if isinstance(event, QMouseEvent) and event.type() == QEvent.Type.MouseMove:
            self.places.append((event.pos().x(), event.pos().y()))
        return False


@contextmanager
def recording(canvas: QObject) -> Iterator[list[tuple[int, int]]]:
    """Gives a list that grows by the canvas's x, y at each move."""
    listener, was_merging = _Listener(), QCoreApplication.testAttribute(_MERGING)
    canvas.installEventFilter(listener)  # Qt removes it with the listener
    QCoreApplication.setAttribute(_MERGING, False)
    try:
        yield listener.places
    finally:
        QCoreApplication.setAttribute(_MERGING, was_merging)
