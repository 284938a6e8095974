"""EdgeAttNet, and the U-Nets that its paper compares it with."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from napari_edgeattnet.model.blocks import Attention, DoubleConvolution, EdgeGuidedAttention
from napari_edgeattnet.model.card import RARE, Architecture
from napari_edgeattnet.model.device import layout_on


class Prediction(NamedTuple):
    filament: Tensor  # logits at the input's resolution
    edge: Tensor | None = None  # the same
    queries: Tensor | None = None  # of each EG-MHSA block: batch, block, token, width


class UNet(nn.Module):
    """A U-Net that can fold blocks of pixels into channels.

    Folding keeps every pixel, and so the barbs, while the convolutions run on a small grid.
    """

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = architecture
        widths, bottleneck = architecture.widths, architecture.bottleneck
        rising, block = widths[::-1], architecture.fold**2

        def stage(inputs: int, outputs: int) -> DoubleConvolution:
            return DoubleConvolution(inputs, outputs, architecture.batch_norm)

        self.encoder = nn.ModuleList(map(stage, (architecture.inputs * block, *widths), widths))
        self.bottleneck = stage(widths[-1], bottleneck)
        self.attention = nn.ModuleList(
            Attention(bottleneck, architecture.positions) for _ in range(architecture.blocks)
        )
        self.upsample = nn.ModuleList(
            nn.ConvTranspose2d(below, width, 2, stride=2)
            for below, width in zip((bottleneck, *rising), rising, strict=False)
        )
        self.decoder = nn.ModuleList(stage(2 * width, width) for width in rising)
        self.head = nn.Conv2d(widths[0], len(architecture.starts) * block, 1)
        starts = torch.tensor(architecture.starts).repeat_interleave(block)
        self.head.bias = nn.Parameter(starts)

    def forward(self, image: Tensor) -> Prediction:
        features, skips = self.encode(image)
        for attend in self.attention:
            features = attend(features)
        return Prediction(self.decode(features, skips))

    def encode(self, image: Tensor) -> tuple[Tensor, list[Tensor]]:
        """The bottleneck's features; and the folded image, followed by each stage's."""
        features = functional.pixel_unshuffle(image, self.architecture.fold)
        skips = [features := features.contiguous(memory_format=layout_on(image.device))]
        for stage in self.encoder:
            skips.append(stage(features))
            features = functional.max_pool2d(skips[-1], 2)
        return self.bottleneck(features), skips

    def decode(self, features: Tensor, skips: list[Tensor]) -> Tensor:
        for upsample, stage in zip(self.upsample, self.decoder, strict=True):
            features = stage(torch.cat([skips.pop(), upsample(features)], dim=1))
        return functional.pixel_shuffle(self.head(features), self.architecture.fold)


class EdgeAttNet(UNet):
    """A U-Net whose bottleneck attention is guided by a learned edge map."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__(architecture)
        block = architecture.fold**2
        self.attention = nn.ModuleList(
            EdgeGuidedAttention(architecture.bottleneck) for _ in range(architecture.blocks)
        )
        if architecture.deep_edges:
            self.edge = nn.Conv2d(architecture.widths[0], block, 1)
            nn.init.constant_(self.edge.get_parameter("bias"), RARE)
        else:
            self.edge = nn.Conv2d(architecture.inputs * block, block, 3, padding=1)

    def forward(self, image: Tensor) -> Prediction:
        features, skips = self.encode(image)
        folded_edge = self.edge(skips[1 if self.architecture.deep_edges else 0])
        edge = functional.pixel_shuffle(folded_edge, self.architecture.fold)
        if self.architecture.deep_edges:
            # Thin edges would fall between bilinear samples that lie 64 pixels apart.
            strongest = functional.max_pool2d(folded_edge, 2 ** len(self.encoder))
            edge_map = strongest.amax(dim=1, keepdim=True).sigmoid()
        else:
            edge_map = functional.interpolate(edge.sigmoid(), features.shape[2:], mode="bilinear")
        queries = []
        for attend in self.attention:
            features, guided = attend(features, edge_map)
            queries.append(guided)
        return Prediction(self.decode(features, skips), edge, torch.stack(queries, dim=1))


def build_network(architecture: Architecture) -> UNet:
    return EdgeAttNet(architecture) if architecture.edge_prior else UNet(architecture)
