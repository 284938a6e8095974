"""EdgeAttNet: a U-Net whose bottleneck attention is guided by a learned edge map."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from napari_edgeattnet.model.card import Architecture


class Prediction(NamedTuple):
    """Logits at the input's resolution."""

    filament: Tensor
    edge: Tensor


def double_convolution(inputs: int, outputs: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for width in (inputs, outputs):
        layers += [nn.Conv2d(width, outputs, 3, padding=1), nn.BatchNorm2d(outputs), nn.ReLU(True)]
    return nn.Sequential(*layers)


class EdgeGuidedAttention(nn.Module):
    """EG-MHSA: the projected edge map is added to queries and keys, in place of positions."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.edge_projection = nn.Conv2d(1, width, 1)
        self.attention = nn.MultiheadAttention(width, num_heads=4, batch_first=True)
        self.dropout = nn.Dropout(0.1)
        self.norm = nn.LayerNorm(width)

    def forward(self, features: Tensor, edge_map: Tensor) -> Tensor:
        tokens = features.flatten(2).transpose(1, 2)
        guided = tokens + self.edge_projection(edge_map).flatten(2).transpose(1, 2)
        attended, _ = self.attention(guided, guided, tokens, need_weights=False)
        tokens = self.norm(tokens + self.dropout(attended))
        return tokens.transpose(1, 2).reshape(features.shape)


class EdgeAttNet(nn.Module):
    """The paper's network, or a compact one that folds blocks of pixels into channels.

    Folding keeps every pixel, and so the barbs, while the convolutions run on a small grid.
    """

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = architecture
        widths, bottleneck = architecture.widths, architecture.bottleneck
        block = architecture.fold**2
        self.encoder = nn.ModuleList(
            map(double_convolution, (architecture.inputs * block, *widths), widths)
        )
        self.edge = (
            nn.Conv2d(widths[0], block, 1)
            if architecture.deep_edges
            else nn.Conv2d(architecture.inputs * block, block, 3, padding=1)
        )
        self.bottleneck = double_convolution(widths[-1], bottleneck)
        self.attention = nn.ModuleList(EdgeGuidedAttention(bottleneck) for _ in range(2))
        rising = widths[::-1]
        self.upsample = nn.ModuleList(
            nn.ConvTranspose2d(below, width, 2, stride=2)
            for below, width in zip((bottleneck, *rising), rising, strict=False)
        )
        self.decoder = nn.ModuleList(double_convolution(2 * width, width) for width in rising)
        self.head = nn.Conv2d(widths[0], block, 1)
        # Filaments are rare; starting at even odds wastes the first steps.
        for rare in [self.head, self.edge] if architecture.deep_edges else [self.head]:
            nn.init.constant_(rare.get_parameter("bias"), -3)

    def forward(self, image: Tensor) -> Prediction:
        fold = self.architecture.fold
        folded = functional.pixel_unshuffle(image, fold)
        features = folded = folded.contiguous(memory_format=torch.channels_last)
        skips = []
        for stage in self.encoder:
            skips.append(stage(features))
            features = functional.max_pool2d(skips[-1], 2)
        edge = self.edge(skips[0] if self.architecture.deep_edges else folded)
        features = self.bottleneck(features)
        edge_map = self._at_bottleneck(edge, features.shape[2:])
        for attend in self.attention:
            features = attend(features, edge_map)
        for upsample, stage in zip(self.upsample, self.decoder, strict=True):
            features = stage(torch.cat([skips.pop(), upsample(features)], dim=1))
        return Prediction(
            functional.pixel_shuffle(self.head(features), fold),
            functional.pixel_shuffle(edge, fold),
        )

    def _at_bottleneck(self, edge: Tensor, size: torch.Size) -> Tensor:
        if not self.architecture.deep_edges:
            return functional.interpolate(edge.sigmoid(), size, mode="bilinear")
        # Thin edges would fall between bilinear samples that lie 64 pixels apart.
        cell = 2 ** len(self.encoder)
        return functional.max_pool2d(edge, cell).amax(dim=1, keepdim=True).sigmoid()

    def fold_batch_norm(self) -> None:
        """Merge each batch norm into its convolution. The network can no longer be trained."""
        self.eval()
        for stage in (*self.encoder, self.bottleneck, *self.decoder):
            assert isinstance(stage, nn.Sequential)
            for index, layer in enumerate(stage):
                if isinstance(layer, nn.BatchNorm2d):
                    stage[index - 1] = nn.utils.fuse_conv_bn_eval(stage[index - 1], layer)
                    stage[index] = nn.Identity()
