"""A model file: its card and its networks, in one safetensors file."""

from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import load_file, save

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.files import write_atomically
from napari_edgeattnet.model.card import Card
from napari_edgeattnet.model.library import CARD_KEY, read_card
from napari_edgeattnet.model.network import UNet, build_network


@dataclass
class Weights:
    card: Card
    network: UNet
    tracer: UNet | None = None

    @classmethod
    def untrained(cls, card: Card) -> Weights:
        return cls(
            card,
            build_network(card.architecture),
            build_network(card.tracer) if card.tracer else None,
        )

    @classmethod
    def read(cls, path: Path) -> Weights:
        weights, tensors = cls.untrained(read_card(path)), load_file(path)
        try:
            weights.modules().load_state_dict(tensors)
        except RuntimeError as error:
            raise InputError(f"{path}: its weights do not fit its architecture") from error
        if not all(tensor.isfinite().all() for tensor in tensors.values()):
            raise InputError(f"{path}: its weights are damaged (not finite)")
        return weights

    def modules(self) -> torch.nn.ModuleDict:
        helpers = {"tracer": self.tracer} if self.tracer else {}
        return torch.nn.ModuleDict({"network": self.network, **helpers})

    def write(self, path: Path) -> None:
        check_unused(path)
        tensors = {
            # Kernels are nearly all of the size, and half precision is enough for them.
            name: (tensor.half() if tensor.ndim > 1 else tensor).cpu().contiguous()
            for name, tensor in self.modules().state_dict().items()
        }
        write_atomically(path, save(tensors, {CARD_KEY: self.card.model_dump_json()}))


def check_unused(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path}: exists, and models are never overwritten; choose another name")
