"""A training run, from a label file to a model file."""

import copy
import itertools
import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path

import torch

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.evaluation import scores
from napari_edgeattnet.files import write_atomically
from napari_edgeattnet.model.card import HELPERS, UNTRAINED
from napari_edgeattnet.model.device import FAILURES, choose_device
from napari_edgeattnet.model.library import model_path
from napari_edgeattnet.model.weights import Weights, check_unused
from napari_edgeattnet.training.checkpoint import restore_checkpoint, save_checkpoint
from napari_edgeattnet.training.course import Course
from napari_edgeattnet.training.events import Ended, Event, Started, Stepped, Validated
from napari_edgeattnet.training.examples import finished_examples, frame_names, split_by_date
from napari_edgeattnet.training.held_back import compare_models, predictions
from napari_edgeattnet.training.job import Job

_CHECKS = 8  # validations and checkpoints in a run


class Run:
    """Everything is checked on construction, before any time is spent."""

    def __init__(self, job: Job) -> None:
        check_unused(job.output)
        if job.start is None and job.architecture not in UNTRAINED:
            raise InputError(
                f"{job.architecture}: no such architecture; use {', '.join(UNTRAINED)}"
            )
        torch.manual_seed(job.recipe.seed)
        self._job, self._device = job, choose_device(job.device)
        self._old = Weights.read(model_path(job.start)) if job.start else None
        self._new, self._has_checkpoint = self._starting_weights(), False
        self._remarks: list[str] = []
        examples, self._unfinished = finished_examples(job.labels, job.images, self._remarks.append)
        card = self._new.card
        self._training, self._held_back = split_by_date(
            examples, job.recipe.validation, card.training_frames, job.recipe.seed
        )
        if job.held_back:
            self._training = examples
            self._held_back, _ = finished_examples(job.held_back, job.images, self._remarks.append)
            seen = {*card.training_frames, *frame_names(examples)}
            if shared := sorted(seen.intersection(frame_names(self._held_back))):
                raise InputError(
                    f"{job.held_back}: {shared[0]} is trained on, so it cannot be held back"
                )
        self._identity = repr((card.name, job.tracer, frame_names(self._training)))
        probe = job.output.with_name(f".{uuid.uuid4().hex}.part")
        write_atomically(probe, b"")
        probe.unlink()

    def events(self, should_stop: Callable[[], bool] = lambda: False) -> Iterator[Event]:
        """Train. The last event says where the model is."""
        resumes = self._job.resume
        while True:
            device = self._device
            try:
                yield from self._events(should_stop, resumes)
                return
            except FAILURES as error:
                self._device = device.giving_way(error)
            finally:
                device.release_memory()
            # The weights were on the GPU, so the last checkpoint is all that is left of them.
            self._new, resumes = self._starting_weights(), resumes or self._has_checkpoint

    def _starting_weights(self) -> Weights:
        return copy.deepcopy(self._old) or Weights.untrained(UNTRAINED[self._job.architecture])

    def _events(self, should_stop: Callable[[], bool], resumes: bool) -> Iterator[Event]:
        job = self._job
        yield Started(
            device=str(self._device),
            training_frames=len(frame_names(self._training)),
            held_back_frames=len(frame_names(self._held_back)),
            unfinished_records=self._unfinished,
            remarks=self._remarks,
        )
        names = self._networks_to_train()
        with Course(self._new, names, self._training, job.recipe, self._device) as course:
            if resumes:
                restore_checkpoint(job.checkpoint, course, self._identity)
            yield from self._train(course, should_stop)

    def _networks_to_train(self) -> list[str]:
        """All that the model has. A model that is trained further first gets those it lacks."""
        new = self._new
        if self._job.tracer and new.card.parent is None:
            # A model from scratch stays free of the shipped one, and of its terms.
            new.borrow_helpers(Weights.untrained(new.card.but(helpers=HELPERS)))
        elif self._old:
            new.borrow_helpers(Weights.read(model_path(None)))
        return list(new.card.helpers if self._job.tracer else new.card.networks)

    def _train(self, course: Course, should_stop: Callable[[], bool]) -> Iterator[Event]:
        best, best_score = self._new, -1.0
        checked, losses, reported = -1, [], time.monotonic()
        while course.progress < 1:
            is_stopping = should_stop()
            if is_stopping or int(course.progress * _CHECKS) > checked:
                checked = int(course.progress * _CHECKS)
                save_checkpoint(self._job.checkpoint, course, self._identity)
                self._has_checkpoint = True
                if self._held_back:
                    score = self._scores(self._new)
                    yield Validated(progress=course.progress, pq=score["pq"], dice=score["dice"])
                    if score["pq"] + score["dice"] >= best_score:
                        best, best_score = copy.deepcopy(self._new), score["pq"] + score["dice"]
            if is_stopping:
                yield self._stopped(best, course)
                return
            losses.append(course.step())
            if time.monotonic() - reported > 1 or course.progress == 1:
                left = course.seconds / course.progress - course.seconds
                yield Stepped(
                    progress=course.progress, loss=sum(losses) / len(losses), seconds_left=left
                )
                losses, reported = [], time.monotonic()
        yield from self._finished(course)

    def _stopped(self, best: Weights, course: Course) -> Ended:
        """The held-back frames chose this model, so they cannot also score it."""
        output = self._job.output
        names = (output.with_stem(f"{output.stem}-stopped-{n}") for n in itertools.count(1))
        path = next(name for name in names if not name.exists())
        self._write(best, path, course, {})
        advice = "Stopped, with the best model so far kept. Resume for a fair comparison."
        return Ended(model=path, was_stopped=True, advice=advice)

    def _finished(self, course: Course) -> Iterator[Event]:
        """The last weights are kept, not the best: no choice then leans on the held-back frames."""
        job, score = self._job, {}
        if self._held_back:
            score = self._scores(self._new)
            yield Validated(progress=1, pq=score["pq"], dice=score["dice"])
        self._write(self._new, job.output, course, score)
        job.checkpoint.unlink(missing_ok=True)
        if self._old and self._held_back and not job.tracer:
            comparison = compare_models(
                self._old, self._new, self._held_back, self._device, job.pictures
            )
            yield Ended(
                model=job.output,
                advice=comparison.advice,
                comparison=comparison,
                pictures=job.pictures,
            )
        elif self._old and job.recipe.validation:
            advice = "Too few frames to tell whether it is better: no new date could be held back."
            yield Ended(model=job.output, advice=advice)
        else:
            yield Ended(model=job.output)

    def _scores(self, weights: Weights) -> dict[str, float]:
        return scores([pair.tally for pair in predictions(weights, self._held_back, self._device)])

    def _write(self, weights: Weights, path: Path, course: Course, score: dict[str, float]) -> None:
        old, held = weights.card, frame_names(self._held_back)
        trained = {*old.training_frames, *frame_names(self._training)}
        was_chosen_on_held_back = not score
        infos = (example.record.origin.get("info") for example in self._training)
        credits = {
            f"{info.get('description', '')}, {info.get('contributor', '')}"
            for info in infos
            if info
        }
        recipe = self._job.recipe.model_dump() | {"steps": course.steps, "tracer": self._job.tracer}
        changes = {
            "name": path.stem,
            "parent": self._old and self._old.card.name,
            "recipes": (*old.recipes, recipe),
            "training_frames": tuple(
                sorted(trained.union(held if was_chosen_on_held_back else ()))
            ),
            "validation_frames": held if score else (),
            "scores": score,
            "credits": tuple(sorted(credits.union(old.credits))),
        }
        Weights(old.model_copy(update=changes), weights.networks).write(path)
