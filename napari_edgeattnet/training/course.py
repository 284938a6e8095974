"""Training several networks of a model side by side."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from typing import NamedTuple

from napari_edgeattnet.model.card import PROPOSER, REFINER
from napari_edgeattnet.model.device import Device
from napari_edgeattnet.model.weights import Weights
from napari_edgeattnet.training.examples import Example
from napari_edgeattnet.training.fit import Fit, Loss
from napari_edgeattnet.training.losses import proposer_loss, refiner_loss
from napari_edgeattnet.training.recipe import Recipe
from napari_edgeattnet.training.scenes import FrameBatches
from napari_edgeattnet.training.strips import StripBatches


class Lesson(NamedTuple):
    batches: Callable[..., FrameBatches | StripBatches]
    loss: Loss
    time: float  # its part of a run that is limited by minutes


LESSONS = {
    PROPOSER: Lesson(FrameBatches, proposer_loss, time=4),
    REFINER: Lesson(StripBatches, refiner_loss, time=1),
}


class Course(ExitStack):
    """The first of the named networks sets the pace, and the others keep up with it."""

    def __init__(
        self,
        weights: Weights,
        names: Sequence[str],
        examples: Sequence[Example],
        recipe: Recipe,
        device: Device,
    ) -> None:
        super().__init__()
        self.fits: dict[str, Fit] = {}
        whole = sum(LESSONS[name].time for name in names)
        with ExitStack() as opened:
            for name in names:
                lesson = LESSONS[name]
                batches = lesson.batches(examples, weights.card.preprocessing, recipe, device)
                opened.enter_context(closing(batches))
                own = recipe.but(minutes=recipe.minutes * lesson.time / whole)
                self.fits[name] = Fit(weights[name], batches, own, device, lesson.loss)
            self.push(opened.pop_all())
        self._first, *self._others = self.fits.values()

    @property
    def progress(self) -> float:
        return self._first.progress

    @property
    def steps(self) -> int:
        return self._first.steps

    @property
    def seconds(self) -> float:
        return sum(fit.seconds for fit in self.fits.values())

    def step(self) -> float:
        """Gives the first network's loss."""
        loss = self._first.step()
        for fit in self._others:
            while fit.progress < self.progress:
                fit.step()
        return loss
