"""A model that is loaded on a device, ready to run on frames."""

import copy
import logging
import threading
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import torch

from napari_edgeattnet.filaments import Box, Filament, Mask, Outline
from napari_edgeattnet.frames import Frame, Stages
from napari_edgeattnet.model.blocks import Attention, DoubleConvolution
from napari_edgeattnet.model.canvas import Canvas
from napari_edgeattnet.model.card import PROPOSER, Card
from napari_edgeattnet.model.device import FAILURES, Device, choose_device
from napari_edgeattnet.model.library import model_path
from napari_edgeattnet.model.network import Prediction, UNet
from napari_edgeattnet.model.separate import Candidate, Separation
from napari_edgeattnet.model.weights import Weights
from napari_edgeattnet.tasks import on_device

_loading = threading.Lock()


@dataclass(frozen=True)
class ModelOutput:
    """What a model makes of one frame. The maps are in the frame's own pixels."""

    stages: Stages
    card: Card
    canvas: Canvas
    prediction: Prediction

    @property
    def model_input(self) -> np.ndarray:
        """Exactly what the network was given; it covers `canvas.box`."""
        return self.canvas.model_input(self.stages, self.card.preprocessing)

    @cached_property
    def probability(self) -> np.ndarray:
        return self._on_frame(self.prediction.filament)

    @property
    def edge_map(self) -> np.ndarray | None:
        """None for the paper's baselines, which have none."""
        return None if self.prediction.edge is None else self._on_frame(self.prediction.edge)

    @property
    def uncertainty(self) -> float:
        """The area, in GONG pixels, that the model cannot call either way."""
        undecided = np.count_nonzero((self.probability > 0.2) & (self.probability < 0.8))
        return undecided / self.stages.frame.disk.scale**2

    @property
    def proposals(self) -> list[Filament]:
        return [self._filament(one) for one in self._separation.proposals]

    @property
    def faint(self) -> list[Filament]:
        """Candidates that are too small or too unsure to be proposed."""
        return [self._filament(one) for one in self._separation.faint]

    @property
    def out_of_scope(self) -> list[Filament]:
        """Those that would be proposed at the centre of the disk, and are not where they lie."""
        return [
            self._filament(one).updated(in_scope=False) for one in self._separation.out_of_scope
        ]

    @cached_property
    def _separation(self) -> Separation:
        return Separation(self.probability, self.stages, self.card.thresholds)

    def _filament(self, candidate: Candidate) -> Filament:
        outline = Outline(candidate.mask, self.stages.frame.shape)
        return Filament(outline, confidence=round(candidate.confidence, 3), model=self.card.name)

    def _on_frame(self, logits: torch.Tensor) -> np.ndarray:
        on_canvas = logits[0, 0].float().sigmoid().numpy()
        on_frame = self.canvas.back(on_canvas, Box.of_frame(self.stages.frame.shape))
        on_frame *= self.stages.on_disk
        return on_frame


class Model:
    def __init__(self, weights: Weights, device: Device) -> None:
        self.card = weights.card
        self._weights = weights
        weights.network.eval()
        self.device = device
        self._networks: dict[str, UNet] = {}  # on the device, from their first use

    def predict(self, stages: Stages) -> ModelOutput:
        canvas = Canvas.around_disk(stages.frame, self.card.preprocessing)
        planes = canvas.model_input(stages, self.card.preprocessing)[None, None]
        return ModelOutput(stages, self.card, canvas, self.run(PROPOSER, planes))

    def propose(self, stages: Stages) -> list[Filament]:
        return [filament.described(stages.frame) for filament in self.predict(stages).proposals]

    def attention(self, output: ModelOutput, mask: Mask) -> np.ndarray | None:
        """Where the EG-MHSA blocks look from a mask, on the canvas; 1 is an even share."""
        if output.prediction.queries is None:
            return None
        side = self.card.preprocessing.side // self.card.architecture.stride
        cells = output.canvas.points_onto(mask.points) // self.card.architecture.stride
        asking = torch.from_numpy(np.unique(cells.clip(0, side - 1) @ (1, side))).long()
        with torch.inference_mode():
            blocks = zip(
                self._weights.network.attention, output.prediction.queries.unbind(1), strict=True
            )
            shares = [
                block.shares(queries.float(), asking)
                for block, queries in blocks
                if isinstance(block, Attention)
            ]
        return torch.cat(shares).mean(dim=0).view(side, side).numpy() * side**2

    def run(self, name: str, planes: np.ndarray) -> Prediction:
        """Run a network on (batch, channels, height, width), giving logits on the CPU.

        Two threads at once abort the process on an Apple GPU (PyTorch's issue 197805).
        """
        return (on_device(self._run) if self.device.is_gpu else self._run)(name, planes)

    def _run(self, name: str, planes: np.ndarray) -> Prediction:
        device = self.device
        try:
            with torch.inference_mode():
                batch = torch.from_numpy(planes).to(device.torch_device, device.precision)
                outputs = self._network(name)(batch)
                return Prediction._make(one if one is None else one.cpu() for one in outputs)
        except FAILURES as error:
            self._networks, self.device = {}, device.giving_way(error)
        device.release_memory()
        logging.getLogger(__name__).warning("Going on with the %s.", self.device)
        return self._run(name, planes)

    def _network(self, name: str) -> UNet:
        """The model's own network of that name, or else the shipped model's."""
        if name not in self._networks:
            is_own = name in self.card.networks
            weights = self._weights if is_own else Weights.read(model_path(None))
            self._networks[name] = _for_inference(weights[name], self.device)
        return self._networks[name]


def _for_inference(network: UNet, device: Device) -> UNet:
    network = copy.deepcopy(network).eval()
    for module in list(network.modules()):
        if isinstance(module, DoubleConvolution):
            module.fold_batch_norm()
    return device.place(network).to(device.precision)


def load_model(model: Path | str | None = None, device: str | None = None) -> Model:
    """A model by file or name; the shipped one by default. The last few stay loaded."""
    path = model_path(model)
    with _loading:  # or each of a worker's threads would load its own
        return _load(path, path.stat().st_mtime_ns, device)


@lru_cache(maxsize=3)
def _load(path: Path, _changed: int, device: str | None) -> Model:
    return Model(Weights.read(path), choose_device(device))


def propose(
    frame: Frame, model: Path | str | None = None, device: str | None = None
) -> list[Filament]:
    """The model's filaments, largest first, each with its spine, barbs and suggested chirality.

    Parameters
    ----------
    frame : Frame
        From `read_frame`.
    model : path or str, optional
        A model file, or a known model's name. By default the shipped one.
    device : str, optional
        "cpu", "cuda", "cuda:1" or "mps". By default the best there is.

    Returns
    -------
    list of Filament

    Examples
    --------
    >>> masks = [one.to_mask() for one in propose(read_frame("20141027224834Lh.jpg"))]
    """
    return load_model(model, device).propose(Stages(frame))
