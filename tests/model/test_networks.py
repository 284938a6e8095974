import json

import pytest
import torch
from safetensors.torch import load_file, save_file

import napari_edgeattnet as ea
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.model.card import UNTRAINED
from napari_edgeattnet.model.inference import load_model
from napari_edgeattnet.model.library import model_path, read_card
from napari_edgeattnet.model.network import build_network
from napari_edgeattnet.model.suggest import suggest_barbs
from napari_edgeattnet.model.weights import Weights


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("unet", 31_030_593),
        ("unet-mhsa", 35_231_041),
        ("unet-mhsa-pe", 35_362_113),
        ("paper", 22_658_891),
    ],
)
def test_the_papers_networks_have_its_parameter_counts(name, count):
    with torch.device("meta"):
        network = build_network(UNTRAINED[name].architecture)
    assert sum(parameter.numel() for parameter in network.parameters()) == count


@pytest.mark.parametrize("name", ["compact", "paper-narrow"])
def test_the_edge_map_guides_the_answer(name):
    torch.manual_seed(0)
    network = build_network(UNTRAINED[name].architecture)
    network(torch.randn(2, 1, 128, 128)).filament.square().mean().backward()
    assert network.edge.weight.grad.abs().sum() > 0


def test_a_model_is_never_overwritten(tmp_path):
    weights, path = Weights.untrained(UNTRAINED["compact"]), tmp_path / "mine.safetensors"
    weights.write(path)
    assert Weights.read(path).card == weights.card
    with pytest.raises(InputError, match="never overwritten"):
        weights.write(path)


def _card(**changes):
    return {"edgeattnet": json.dumps(read_card(model_path(None)).model_dump() | changes)}


@pytest.mark.parametrize("has_tracer", [True, False])
def test_a_model_of_format_1_proposes_and_borrows_the_refiner(sun, frame, tmp_path, has_tracer):
    card, path = read_card(model_path(None)).model_dump(), tmp_path / "old.safetensors"
    tensors = {k: one for k, one in load_file(model_path(None)).items() if k.startswith("network.")}
    del card["helpers"], card["architecture"]["starts"]
    card |= {"format": 1, "name": "old", "tracer": card["architecture"] if has_tracer else None}
    if has_tracer:
        tensors |= {k.replace("network", "tracer"): one.clone() for k, one in tensors.items()}
    save_file(tensors, path, {"edgeattnet": json.dumps(card)})
    first, *others = ea.propose(frame, path)
    assert (first.model, len(others) + 1) == ("old", len(sun.filaments))
    assert ea.trace(frame, first.spine, path).mask == ea.trace(frame, first.spine).mask
    assert suggest_barbs(frame, first, path) == suggest_barbs(frame, first)


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda path: None, "no such model"),
        (lambda path: path.write_bytes(model_path(None).read_bytes()[:99_999]), "cut short"),
        (lambda path: torch.save({"a": 1}, path), "not a safetensors file"),
        (lambda path: save_file({"a": torch.ones(1)}, path), "not a model of"),
        (lambda path: save_file({"a": torch.ones(1)}, path, _card()), "do not fit"),
        (lambda path: save_file({"a": torch.ones(1)}, path, _card(format=3)), "newer"),
    ],
)
def test_a_bad_model_file_is_named(tmp_path, write, cause):
    write(tmp_path / "bad.safetensors")
    with pytest.raises(InputError, match=f"bad.safetensors: .*{cause}"):
        load_model(tmp_path / "bad.safetensors")
