"""Ghosts: the barbs that the model offers for a filament, until a person takes them."""

from concurrent.futures import Future
from typing import NamedTuple

import numpy as np

from napari_edgeattnet.editing.analysis import Analysis
from napari_edgeattnet.filaments import Barb, Filament, Labels, curves
from napari_edgeattnet.filaments.barb_shapes import barb_near
from napari_edgeattnet.filaments.edits.barbs import is_buried
from napari_edgeattnet.tasks import Tasks


class _Search(NamedTuple):
    filament: Filament
    found: Future[list[Barb]]


class Ghosts:
    """While they are sought anew after an edit, the last ones stand, so that none flickers."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._search: _Search | None = None
        self._found: dict[str, tuple[Filament, list[Barb]]] = {}  # by filament id

    def of(self, filament: Filament, labels: Labels) -> list[Barb]:
        """Those known so far that could be taken, in order along the spine."""
        _, barbs = self._found.get(filament.id, (None, []))
        known, scale = (*filament.barbs, *filament.marked_barbs), filament.outline.scale
        others = [one.mask for one in labels.filaments if one.id != filament.id]
        tips = np.reshape([barb.tip for barb in barbs], (-1, 2))
        is_taken = np.any([np.zeros(len(tips), bool), *(one.contains(tips) for one in others)], 0)
        return [
            barb
            for barb, tip, lies_in_another in zip(barbs, tips, is_taken, strict=True)
            if not (lies_in_another or barb_near(known, tip, scale))
        ]

    def find(self, filament: Filament) -> None:
        """Seek them now, unless they are known."""
        if not self._are_known(filament):
            self._found[filament.id] = filament, self._seek(filament)

    def poll(self, filament: Filament | None, tasks: Tasks) -> bool:
        """Have a task seek them, unless they are known. True when some have arrived."""
        search = self._search
        if search and search.found.done():
            # A network that fails is not asked again; it has its say when a person traces.
            found = [] if search.found.exception() else search.found.result()
            self._search = None
            if filament is not None and not self._are_known(filament):
                self._found[search.filament.id] = search.filament, found
                return True
        elif filament and not search and not self._are_known(filament):
            self._search = _Search(filament, tasks.start(lambda _: self._seek(filament)).future)
        return False

    def _are_known(self, filament: Filament) -> bool:
        old, _ = self._found.get(filament.id, (None, []))
        return (
            old is not None
            and old.outline is filament.outline
            and old.given_spine is filament.given_spine
            and old.marked_barbs == filament.marked_barbs
        )

    def _seek(self, filament: Filament) -> list[Barb]:
        offers = self._analysis.suggest_barbs(filament)
        spine = curves.resampled(filament.spine)
        return sorted(
            (barb for barb in offers if not is_buried(np.array(barb.tip), filament.mask)),
            key=lambda barb: int(curves.nearest(spine, np.array(barb.tip))[1]),
        )
