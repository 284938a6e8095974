"""Small pictures of filaments for the gallery, drawn off the GUI thread."""

import threading
from collections import OrderedDict
from contextlib import suppress
from functools import lru_cache

import cv2
import numpy as np
from matplotlib.colors import to_rgb
from qtpy.QtCore import QObject, Signal
from qtpy.QtGui import QImage

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Box, Filament, Labels
from napari_edgeattnet.frames import Frame
from napari_edgeattnet.project import Project, open_frame
from napari_edgeattnet.review.gallery import Item
from napari_edgeattnet.ui import drawing, palette

SIDE = 190
_KEPT, _WAITING = 600, 80


def crop(frame: Frame, filament: Filament) -> np.ndarray:
    """An RGB square, with the outline and the barbs."""
    x0, y0, x1, y1 = filament.mask.box
    box = Box.around(np.array([[x0 + x1, y0 + y1]]) / 2).grown(0.55 * max(x1 - x0, y1 - y0) + 10)
    grey = box.cut(frame.image)
    on_disk = grey[frame.disk.distances(box.shape, box.origin) < 0.99 * frame.disk.radius]
    dark, middle = np.percentile(on_disk if on_disk.size else grey, [0.3, 60])
    levels = np.interp(np.arange(256), [dark, middle, 2 * middle - dark + 1], [25, 160, 250])
    method = cv2.INTER_AREA if len(grey) > SIDE else cv2.INTER_LINEAR
    small = cv2.resize(levels.astype(np.uint8)[grey], (SIDE, SIDE), interpolation=method)
    picture = cv2.cvtColor(small, cv2.COLOR_GRAY2RGB)
    _spine, *barbs = drawing.anatomy(filament, blind=False, width=2)
    for line in [*drawing.outline(filament, palette.ACCEPTED, width=1), *barbs]:
        points = ((line.points - box.origin) * (SIDE / len(grey)) - 0.5) * 16
        colour, width = [255 * part for part in to_rgb(line.colour)], int(line.width)
        cv2.polylines(picture, [points.astype(np.int32)], False, colour, width, cv2.LINE_AA, 4)
    return picture


class Crops(QObject):
    """What was asked for last is drawn first, so that scrolling fast leaves no backlog."""

    drawn = Signal()

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self._pictures: OrderedDict[Item, QImage] = OrderedDict()
        self._waiting: list[Item] = []
        self._wake, self._is_closed = threading.Condition(), False
        self._project = project
        self._frame = lru_cache(maxsize=24)(lambda name: open_frame(project, name).frame)
        self._labels = lru_cache(maxsize=24)(self._read_labels)
        self._blank = QImage(SIDE, SIDE, QImage.Format.Format_RGB888)
        self._blank.fill(0x303030)
        self._thread = threading.Thread(target=self._draw_forever, daemon=True)
        self._thread.start()

    def picture(self, item: Item) -> QImage:
        with self._wake:
            if item not in self._pictures and item not in self._waiting:
                self._waiting = [*self._waiting[-_WAITING:], item]
                self._wake.notify()
            return self._pictures.get(item, self._blank)

    def forget(self, item: Item) -> None:
        with self._wake:
            self._pictures.pop(item, None)

    def close(self) -> None:
        with self._wake:
            self._is_closed = True
            self._wake.notify()
        self._thread.join()

    def _read_labels(self, frame: str, annotator: str, _revision: int) -> Labels:
        saved = self._project.load(frame, annotator)
        return saved.record.labels if saved else Labels()

    def _draw_forever(self) -> None:
        while True:
            with self._wake:
                self._wake.wait_for(lambda: self._waiting or self._is_closed)
                if self._is_closed:
                    return
                item = self._waiting.pop()
            picture = self._blank
            with suppress(InputError):  # its image is missing or damaged
                if filament := self._labels(item.frame, item.annotator, item.revision).find(
                    item.id
                ):
                    pixels = crop(self._frame(item.frame), filament)
                    picture = QImage(pixels.data, SIDE, SIDE, 3 * SIDE, self._blank.format()).copy()
            with self._wake:
                self._pictures[item] = picture
                if len(self._pictures) > _KEPT:
                    self._pictures.popitem(last=False)
            self.drawn.emit()
