"""A model file: its card and its networks, in one safetensors file."""

from dataclasses import dataclass
from pathlib import Path
from typing import cast

import torch
from safetensors.torch import load_file, save

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.files import write_atomically
from napari_edgeattnet.model.card import PROPOSER, Card
from napari_edgeattnet.model.library import CARD_KEY, read_card
from napari_edgeattnet.model.network import UNet, build_network


@dataclass
class Weights:
    card: Card
    networks: torch.nn.ModuleDict  # by the names of `card.networks`

    @classmethod
    def untrained(cls, card: Card) -> Weights:
        networks = {name: build_network(one) for name, one in card.networks.items()}
        return cls(card, torch.nn.ModuleDict(networks))

    @classmethod
    def read(cls, path: Path) -> Weights:
        weights = cls.untrained(read_card(path))
        tensors = {
            key: tensor
            for key, tensor in load_file(path).items()
            if key.partition(".")[0] in weights.networks
        }
        try:
            weights.networks.load_state_dict(tensors)
        except RuntimeError as error:
            raise InputError(f"{path}: its weights do not fit its architecture") from error
        if not all(tensor.isfinite().all() for tensor in tensors.values()):
            raise InputError(f"{path}: its weights are damaged (not finite)")
        return weights

    def __getitem__(self, name: str) -> UNet:
        return cast(UNet, self.networks[name])

    @property
    def network(self) -> UNet:
        """The one that proposes filaments."""
        return self[PROPOSER]

    def borrow_helpers(self, lender: Weights) -> None:
        """Take the helper networks that this model lacks, with the history of their training."""
        card, theirs = self.card, lender.card
        if lacking := theirs.helpers.keys() - card.helpers.keys():
            self.networks.update({name: lender[name] for name in sorted(lacking)})
            self.card = card.but(
                helpers=theirs.helpers | card.helpers,
                training_frames=sorted({*card.training_frames, *theirs.training_frames}),
                credits=sorted({*card.credits, *theirs.credits}),
            )

    def write(self, path: Path) -> None:
        check_unused(path)
        tensors = {
            # Kernels are nearly all of the size, and half precision is enough for them.
            name: (tensor.half() if tensor.ndim > 1 else tensor).cpu().contiguous()
            for name, tensor in self.networks.state_dict().items()
        }
        write_atomically(path, save(tensors, {CARD_KEY: self.card.model_dump_json()}))


def check_unused(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path}: exists, and models are never overwritten; choose another name")
