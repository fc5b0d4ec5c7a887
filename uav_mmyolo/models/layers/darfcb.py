"""Attention on receptive-field features: DARFCB, part C of Paper 1, and RFAConv (Zhang et al., 2023).

Both give each pixel its own 3x3 field of features. The papers lay the fields side by side in a map of
three times the size. Here they stay in the channels, cell (i, j) of channel c at (3i + j) * C + c:
nothing is shuffled, and the papers' 3x3 convolution of stride 3 is a 1x1 convolution.
"""

from typing import Any

import torch
from mmengine.registry import MODELS
from torch import Tensor, nn
from torch.nn import functional

from uav_mmyolo.models.layers.conv import ConvNormAct
from uav_mmyolo.models.layers.pooling import max_and_mean

CELLS = 9


def _as_fields(x: Tensor) -> Tensor:
    """(B, 9C, H, W) to (B, H, W, 9, C). On channels-last memory, neither this nor `_as_map` copies."""
    batch, _, height, width = x.shape
    return x.permute(0, 2, 3, 1).reshape(batch, height, width, CELLS, -1)


def _as_map(fields: Tensor) -> Tensor:
    return fields.flatten(3).permute(0, 3, 1, 2)


def _copy_for_each_cell(x: Tensor) -> Tensor:
    """Depthwise convolutions are fast only with one filter for each input channel."""
    return torch.cat([x] * CELLS, 1)


def _field_filters(channels: int) -> nn.Module:
    """Nine 3x3 filters for each channel, to run on `_copy_for_each_cell`."""
    width = CELLS * channels
    return ConvNormAct(width, width, 3, groups=width, activation=nn.ReLU(inplace=True))


class FieldConv(nn.Module):
    """A bias-free 7x7 convolution, two maps to one, over fields: (B, 2 * 9, H, W) to (B, 9, H, W).

    Seven cells reach no further than the next field, so it runs as a 3x3 convolution.
    """

    def __init__(self) -> None:
        super().__init__()
        self.weight = nn.Conv2d(2, 1, 7, bias=False).weight

    def forward(self, x: Tensor) -> Tensor:
        placed = [functional.pad(self.weight, (j, 2 - j, i, 2 - i)) for i in range(3) for j in range(3)]
        kernel = torch.cat(placed).reshape(CELLS, 2, 3, 3, 3, 3).permute(0, 1, 3, 5, 2, 4)
        return functional.conv2d(x, kernel.reshape(CELLS, 2 * CELLS, 3, 3), padding=1)


def _weigh(cells: Tensor, by_channel: Tensor, by_cell: Tensor) -> Tensor:
    """The product of (B, cells, C), (B, 1, C) and (B, cells, 1)."""
    return (cells * by_channel).mul_(by_cell)


class _Weigh(torch.autograd.Function):
    """Keeps no intermediate product, and makes one large tensor for the gradients instead of four."""

    @staticmethod
    def forward(ctx: Any, *factors: Tensor) -> Tensor:
        ctx.save_for_backward(*factors)
        return _weigh(*factors)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        cells, by_channel, by_cell = ctx.saved_tensors
        product = grad * cells
        channel_grad, cell_grad = by_cell.mT @ product, (by_channel @ product.mT).mT
        return torch.mul(grad, by_channel, out=product).mul_(by_cell), channel_grad, cell_grad


@MODELS.register_module()
class DARFCB(nn.Module):
    """Weights the fields by channel and by cell, and merges each field again."""

    def __init__(self, in_channels: int, reduction: int = 16) -> None:
        super().__init__()
        hidden = max(1, in_channels // reduction)
        self.expand = _field_filters(in_channels)
        self.channel_gate = nn.Sequential(
            nn.Linear(in_channels, hidden, bias=False),
            nn.ReLU(inplace=True),
            nn.Linear(hidden, in_channels, bias=False),
            nn.Sigmoid(),
        )
        self.spatial_gate = FieldConv()
        self.merge = ConvNormAct(CELLS * in_channels, in_channels)

    def forward(self, x: Tensor) -> Tensor:
        fields = _as_fields(self.expand(_copy_for_each_cell(x)))
        channel_weights = self.channel_gate(fields.sum(3).mean((1, 2)) / CELLS)  # A sum's gradient is free.
        peak, mean = max_and_mean(fields, 4)
        pooled = _as_map(torch.cat([mean, peak], 3))
        cell_weights = self.spatial_gate(pooled).sigmoid().permute(0, 2, 3, 1)
        weigh = _Weigh.apply if fields.requires_grad else _weigh
        weighted = weigh(fields.flatten(1, 3), channel_weights[:, None], cell_weights.flatten(1)[..., None])
        return self.merge(_as_map(weighted.reshape(fields.shape)))


@MODELS.register_module()
class RFAConv(nn.Module):
    """Weights each field's cells by a softmax, from the field's mean, and merges the field again."""

    def __init__(self, in_channels: int) -> None:
        super().__init__()
        width = CELLS * in_channels
        self.expand = _field_filters(in_channels)
        self.cell_logits = nn.Conv2d(width, width, 1, groups=width, bias=False)
        self.merge = ConvNormAct(width, in_channels)

    def forward(self, x: Tensor) -> Tensor:
        logits = self.cell_logits(_copy_for_each_cell(functional.avg_pool2d(x, 3, 1, 1)))
        fields = _as_fields(self.expand(_copy_for_each_cell(x)))
        return self.merge(_as_map(fields * _as_fields(logits).softmax(3)))
