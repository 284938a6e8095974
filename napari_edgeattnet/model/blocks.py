"""The blocks that all the networks share."""

import itertools
from typing import Any

import torch
from torch import Tensor, nn


class DoubleConvolution(nn.Sequential):
    def __init__(self, inputs: int, outputs: int, batch_norm: bool) -> None:
        super().__init__()
        for width in (inputs, outputs):
            self.append(nn.Conv2d(width, outputs, 3, padding=1))
            self.append(nn.BatchNorm2d(outputs) if batch_norm else nn.Identity())
            self.append(nn.ReLU(inplace=True))

    def fold_batch_norm(self) -> None:
        """Merge each batch norm into its convolution, for inference."""
        for index, (convolution, norm) in enumerate(itertools.pairwise(self)):
            if isinstance(convolution, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                self[index] = nn.utils.fuse_conv_bn_eval(convolution, norm)
                self[index + 1] = nn.Identity()


class Attention(nn.Module):
    """Multi-head self-attention over a feature map, with or without learned positions."""

    def __init__(self, width: int, positions: bool = False) -> None:
        super().__init__()
        self.attention = nn.MultiheadAttention(width, num_heads=4, batch_first=True)
        self.dropout = nn.Dropout(0.1)
        self.norm = nn.LayerNorm(width)
        # A vector for each of up to 64 rows, and one for each column.
        self.positions = nn.Parameter(0.02 * torch.randn(2, width, 64)) if positions else None

    def forward(self, features: Tensor) -> Any:
        if self.positions is not None:
            rows, columns = self.positions
            features = features + rows[:, : features.shape[2], None]
            features = features + columns[:, None, : features.shape[3]]
        return self.attend(features, _tokens(features))

    def attend(self, features: Tensor, queries: Tensor) -> Tensor:
        """`queries` serve as the keys too; the values are the features."""
        tokens = _tokens(features)
        attended, _ = self.attention(queries, queries, tokens, need_weights=False)
        return self.norm(tokens + self.dropout(attended)).transpose(1, 2).reshape(features.shape)

    def shares(self, queries: Tensor, asking: Tensor) -> Tensor:
        """How the tokens picked by `asking` spread their attention over all tokens."""
        return self.attention(queries[:, asking], queries, queries)[1].mean(dim=1)


class EdgeGuidedAttention(Attention):
    """EG-MHSA: the projected edge map is added to queries and keys, in place of positions."""

    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.edge_projection = nn.Conv2d(1, width, 1)

    def forward(self, features: Tensor, edge_map: Tensor) -> tuple[Tensor, Tensor]:  # type: ignore[override]
        queries = _tokens(features + self.edge_projection(edge_map))
        return self.attend(features, queries), queries


def _tokens(features: Tensor) -> Tensor:
    return features.flatten(2).transpose(1, 2)
