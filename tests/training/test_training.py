import itertools
import json
from dataclasses import replace
from datetime import datetime, timedelta

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from napari_edgeattnet.coco import State, read_records, write_records
from napari_edgeattnet.coco.pictures import Images
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Labels, Mask, edits
from napari_edgeattnet.frames import Stages
from napari_edgeattnet.model.card import UNTRAINED
from napari_edgeattnet.model.device import choose_device
from napari_edgeattnet.model.library import model_path, read_card
from napari_edgeattnet.model.weights import Weights
from napari_edgeattnet.training.examples import Example, frame_names, split_by_date
from napari_edgeattnet.training.experiment import Experiment
from napari_edgeattnet.training.job import Job
from napari_edgeattnet.training.pool import Pool
from napari_edgeattnet.training.recipe import FINE_TUNING, FROM_SCRATCH, PAPER
from napari_edgeattnet.training.run import Run
from napari_edgeattnet.training.scenes import FrameBatches

QUICK = {"steps": 2, "batch": 2, "crop": 128, "late_share": 0, "validation": 0}


@pytest.fixture(scope="module")
def records(labels_file):
    return read_records(labels_file)


@pytest.fixture
def job(labels_file, files, tmp_path):
    output = tmp_path / "new.safetensors"
    return Job(labels_file, (files[0].parent,), output, FINE_TUNING.but(**QUICK), "default")


def test_training_from_scratch_lowers_the_loss(job):
    recipe = FROM_SCRATCH.but(**QUICK | {"steps": 60, "batch": 4})
    events = list(Run(replace(job, start=None, recipe=recipe)).events())
    losses = [event.loss for event in events if event.kind == "stepped"]
    assert losses[-1] < 0.9  # a blank answer scores over 1
    assert read_card(job.output).parent is None


def test_a_stopped_run_keeps_a_model_and_resumes_to_a_comparison(job):
    job = replace(job, recipe=job.recipe.but(validation=0.3))
    calls = itertools.count()
    *_, stopped = Run(job).events(lambda: next(calls) == 1)
    assert stopped.was_stopped
    assert not read_card(stopped.model).scores  # it was chosen on the held-back frames
    started, *events, ended = Run(replace(job, resume=True)).events()
    assert (started.training_frames, started.held_back_frames) == (2, 1)
    assert events[0].progress == 0.5
    assert "Too few frames to tell" in ended.advice
    assert ended.pictures.stat().st_size
    card = read_card(job.output)
    assert card.parent == "default"
    assert set(card.validation_frames).isdisjoint(card.training_frames)
    assert set(card.training_frames) > set(read_card(model_path(None)).training_frames)
    assert not job.checkpoint.exists()


def changed_networks(old, new):
    return {k for k in new.networks if not torch.equal(old[k].head.weight, new[k].head.weight)}


@pytest.mark.parametrize(
    ("tracer", "changed"), [(False, {"network", "refiner"}), (True, {"refiner"})]
)
def test_fine_tuning_trains_the_helpers_too_or_alone(job, tracer, changed):
    list(Run(replace(job, tracer=tracer)).events())
    assert changed_networks(Weights.read(model_path(None)), Weights.read(job.output)) == changed


@pytest.mark.parametrize("tracer", [False, True])
def test_a_model_without_helpers_borrows_them_unless_it_asks_for_its_own(job, tmp_path, tracer):
    Weights.untrained(UNTRAINED["compact"]).write(start := tmp_path / "bare.safetensors")
    list(Run(replace(job, start=str(start), tracer=tracer)).events())
    shipped, new = Weights.read(model_path(None)), Weights.read(job.output)
    heads = (one["refiner"].head.weight for one in (shipped, new))
    assert torch.allclose(*heads, atol=0.01) != tracer
    assert set(shipped.card.training_frames).isdisjoint(new.card.training_frames) == tracer


def test_one_frame_trains_but_cannot_be_judged(job, records, tmp_path):
    write_records(records[:1], tmp_path / "one.json")
    job = replace(job, labels=tmp_path / "one.json", recipe=job.recipe.but(validation=0.3))
    *_, ended = Run(job).events()
    assert "Too few frames" in ended.advice
    assert ended.model.exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda one: replace(one, labels=Labels(()), state=State.DONE), "has no filaments"),
        (lambda one: replace(one, state=State.IN_PROGRESS), "finished"),
        (
            lambda one: replace(one, image=one.image | {"file_name": "gone.jpg"}),
            "gone.jpg: is labelled",
        ),
    ],
)
def test_labels_that_cannot_be_trained_on(job, records, tmp_path, change, message):
    write_records([change(records[0])], tmp_path / "bad.json")
    with pytest.raises(InputError, match=message):
        Run(replace(job, labels=tmp_path / "bad.json"))


@given(st.lists(st.integers(0, 2000), min_size=1, max_size=30), st.integers(0, 9))
def test_no_date_is_on_both_sides_or_was_seen_before(records, hours, seed):
    names = [f"{datetime(2020, 1, 1) + timedelta(hours=hour):%Y%m%d%H%M%S}Bh" for hour in hours]
    examples = [
        Example(replace(records[0], image={"file_name": name, "id": 1}), Images({}))
        for name in names
    ]
    training, held = split_by_date(examples, 0.3, names[:2], seed)
    assert training
    assert len(training) + len(held) == len(examples)
    learned = {name[:8] for name in [*frame_names(training), *names[:2]]}
    assert learned.isdisjoint(name[:8] for name in frame_names(held))


def test_corrections_weigh_more_and_what_is_out_of_scope_nothing(records, files, frame):
    record = records[0]
    proposed, ignored, *rest = record.labels.filaments
    start = proposed.spine[0]
    barbed = edits.add_barb(proposed.updated(model="m"), start, start - 25, Stages(frame).contrast)
    labels = Labels((barbed, edits.set_scope(ignored, False)), (rest[0].outline,))
    example = Example(replace(record, labels=labels), Images.of(files))
    whole = UNTRAINED["compact"].preprocessing.but(side=2048)
    _, target, weight = FrameBatches([example], whole, PAPER, choose_device("cpu"))(1, None)[0]

    def weight_at(point):
        return weight[int(point[1]), int(point[0])]

    assert weight_at(barbed.marked_barbs[0].tip) > weight_at(rest[0].spine[5]) > weight[0, 0] == 1
    assert weight_at(ignored.spine[5]) == 0
    assert Mask.of(target.numpy()).iou(barbed.mask) > 0.85


def test_a_large_set_is_streamed():
    loaded = []
    pool = Pool(lambda number: loaded.append(number) or number, range(1593), uses=1, seed=0)
    assert len(loaded) < 64
    assert len(set(pool.take(1700))) > 1550
    pool.close()


def test_the_papers_experiment_writes_its_tables_and_figures(labels_file, files, tmp_path):
    experiment = Experiment(labels_file, (files[0].parent,), tmp_path / "out", PAPER, 1, True)
    list(experiment.run())
    tables = json.loads((tmp_path / "out" / "tables.json").read_text())
    assert list(tables["scores"]) == ["U-Net", "U-Net + MHSA", "U-Net + MHSA + PE", "EdgeAttNet"]
    page = (tmp_path / "out" / "report.html").read_text("utf-8")
    assert all(part in page for part in ("Table I:", "Table II:", "IoU by frame", "Side by side"))
    with pytest.raises(InputError, match="another experiment"):
        list(replace(experiment, epochs=9).run())
