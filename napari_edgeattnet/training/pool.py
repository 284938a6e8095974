"""Streaming examples, so that any number of them fits in memory."""

import itertools
import os
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from napari_edgeattnet.prefetch import prefetch
from napari_edgeattnet.training.examples import Example

_POOL_SIZE = 48


class Pool[Loaded]:
    """Hands out loaded examples in turn. After `uses` turns, one gives way to the next."""

    def __init__(
        self, load: Callable[[Example], Loaded], examples: Sequence[Example], uses: int, seed: int
    ) -> None:
        self._fits = len(examples) <= _POOL_SIZE
        self._uses, self._random = uses, np.random.default_rng(seed)
        epochs = range(1) if self._fits else itertools.count()
        order = np.random.default_rng(seed)
        shuffled = (examples[i] for _ in epochs for i in order.permutation(len(examples)).tolist())
        self._coming = prefetch(load, shuffled, workers=min(8, os.cpu_count() or 1))
        self._held = [next(self._coming).result() for _ in examples[:_POOL_SIZE]]
        self._turns = self._in_turn()

    def take(self, count: int) -> list[Loaded]:
        return list(itertools.islice(self._turns, count))

    def close(self) -> None:
        self._coming.close()

    def _in_turn(self) -> Iterator[Loaded]:
        taken = 0
        while True:
            for index in self._random.permutation(len(self._held)):
                yield self._held[index]
                taken += 1
                if not self._fits and taken % self._uses == 0:
                    oldest = index if self._uses == 1 else taken // self._uses % len(self._held)
                    self._held[oldest] = next(self._coming).result()
