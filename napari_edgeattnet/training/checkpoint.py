"""The state of an unfinished run, from which it can be resumed."""

import json
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from napari_edgeattnet.errors import InputError, blaming
from napari_edgeattnet.files import write_atomically
from napari_edgeattnet.model.card import PROPOSER
from napari_edgeattnet.training.course import Course
from napari_edgeattnet.training.fit import Fit


def save_checkpoint(path: Path, course: Course, identity: str) -> None:
    tensors: dict[str, Tensor] = {}
    notes = {"format": "2", "identity": identity}
    for prefix, fit in _prefixed(course):
        tensors |= {f"{prefix}network/{key}": one for key, one in fit.network.state_dict().items()}
        for index, state in fit.optimiser.state_dict()["state"].items():
            tensors |= {f"{prefix}optimiser/{index}/{key}": one for key, one in state.items()}
        notes[f"{prefix}clock"] = json.dumps([fit.steps, fit.seconds])
    write_atomically(path, save({k: one.cpu().contiguous() for k, one in tensors.items()}, notes))


def restore_checkpoint(path: Path, course: Course, identity: str) -> None:
    """`identity` stands for the frames and the starting model, which must not have changed."""
    if not path.exists():
        raise InputError(f"{path}: there is no stopped run to resume")
    with blaming(path, SafetensorError, KeyError, RuntimeError), safe_open(path, "pt") as stored:
        notes = stored.metadata() or {}
        if notes["identity"] != identity:
            raise InputError("was made with other frames or another starting model")
        for prefix, fit in _prefixed(course):
            if f"{prefix}clock" in notes:  # format 1 has no helper networks; they will catch up
                _restore(fit, stored, prefix)
                fit.steps, fit.seconds = json.loads(notes[f"{prefix}clock"])


def _prefixed(course: Course) -> list[tuple[str, Fit]]:
    return [("" if name == PROPOSER else f"{name}.", fit) for name, fit in course.fits.items()]


def _restore(fit: Fit, stored: safe_open, prefix: str) -> None:
    fit.network.load_state_dict(
        {name: stored.get_tensor(f"{prefix}network/{name}") for name in fit.network.state_dict()}
    )
    optimiser = fit.optimiser.state_dict()
    for key in stored.keys():  # noqa: SIM118
        if key.startswith(f"{prefix}optimiser/"):
            _, index, name = key.split("/")
            optimiser["state"].setdefault(int(index), {})[name] = stored.get_tensor(key).clone()
    fit.optimiser.load_state_dict(optimiser)
    # The fused optimiser walks memory in order, so its state must be laid out as the weights.
    for parameter, state in fit.optimiser.state.items():
        for name in ("exp_avg", "exp_avg_sq"):
            state[name] = parameter.detach().clone().copy_(state[name])
