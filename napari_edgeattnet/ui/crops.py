"""Small pictures of filaments for the gallery, drawn in the background as they are asked for."""

from collections import OrderedDict, deque
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from psygnal import Signal

from napari_edgeattnet.filaments import Box, Filament, Labels
from napari_edgeattnet.frames import Frame
from napari_edgeattnet.project import Project, open_frame
from napari_edgeattnet.review.gallery import Item
from napari_edgeattnet.tasks import Tasks
from napari_edgeattnet.ui import drawing, palette
from napari_edgeattnet.ui.drawing import Mark

_LARGEST = 400  # pixels across a picture
_KEPT, _WAITING = 600, 80


class Crop(NamedTuple):
    """A square of a frame, with a filament's lines."""

    pixels: np.ndarray
    box: Box
    filament: Filament

    @classmethod
    def of(cls, frame: Frame, filament: Filament) -> Crop:
        x0, y0, x1, y1 = filament.mask.box
        middle = np.array([[x0 + x1, y0 + y1]]) / 2
        box = Box.around(middle).grown(0.55 * max(x1 - x0, y1 - y0) + 10)
        grey = box.cut(frame.image)
        on_disk = grey[frame.disk.distances(box.shape, box.origin) < 0.99 * frame.disk.radius]
        dark, usual = np.percentile(on_disk if on_disk.size else grey, [0.3, 60])
        levels = np.interp(np.arange(256), [dark, usual, 2 * usual - dark + 1], [25, 160, 250])
        side = min(len(grey), _LARGEST)
        small = cv2.resize(grey, (side, side), interpolation=cv2.INTER_AREA)
        crop = cls(cv2.LUT(small, levels.astype(np.uint8)), box, filament.described(frame))
        crop.marks()  # which works out the outline's rings here, in the background
        return crop

    def marks(self, item: Item | None = None) -> list[Mark]:
        """With an item, the spine has the colour of the class that it has now."""
        one = self.filament.updated(chirality=item.chirality) if item else self.filament
        return [*drawing.outline(one, palette.ACCEPTED, width=1), *drawing.anatomy(one, False, 1.5)]


class Crops:
    """What was asked for last is drawn first, so that scrolling fast leaves no backlog."""

    drawn = Signal()

    def __init__(self, project: Project, tasks: Tasks) -> None:
        self._project, self._tasks = project, tasks
        self._crops: OrderedDict[tuple[Item, int], Crop | None] = OrderedDict()  # by revision too
        self._waiting: deque[Item] = deque(maxlen=_WAITING)
        self._frame = lru_cache(maxsize=12)(lambda name: open_frame(project, name).frame)
        self._labels = lru_cache(maxsize=24)(self._read_labels)

    def get(self, item: Item) -> Crop | None:
        """None until it is drawn, and where its frame cannot be read."""
        key = item, item.revision
        if key not in self._crops and item not in self._waiting:
            self._waiting.append(item)
            self._draw_next()
        return self._crops.get(key)

    def _draw_next(self) -> None:
        if self in self._tasks or not self._waiting:
            return
        item = self._waiting.pop()
        key = item, item.revision
        self._crops[key] = None

        def keep(crop: Crop | None) -> None:
            self._crops[key] = crop
            if len(self._crops) > _KEPT:
                self._crops.popitem(last=False)
            self.drawn.emit()
            self._draw_next()

        self._tasks.start(lambda _: self._draw(item), keep, failed=lambda _: keep(None), key=self)

    def _draw(self, item: Item) -> Crop | None:
        filament = self._labels(item.frame, item.annotator, item.revision).find(item.id)
        return Crop.of(self._frame(item.frame), filament) if filament else None

    def _read_labels(self, frame: str, annotator: str, _revision: int) -> Labels:
        saved = self._project.load(frame, annotator)
        return saved.record.labels if saved else Labels()
