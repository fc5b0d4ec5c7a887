"""The inverted residual mobile block, from EMO (Zhang et al., 2023)."""

import math

from mmengine.registry import MODELS
from torch import Tensor, nn
from torch.nn import functional

from uav_mmyolo.models.layers.conv import ConvNormAct, batch_norm
from uav_mmyolo.models.layers.self_attention import attend

_GRID = 7


@MODELS.register_module()
class IRMB(nn.Module):
    """Attention within strided grids of 7x7 pixels that span the map, then a depthwise convolution."""

    def __init__(self, in_channels: int) -> None:
        super().__init__()
        self.head_width = math.gcd(in_channels, 16)
        self.norm = batch_norm(in_channels)
        self.query, self.key, self.value = (nn.Linear(in_channels, in_channels, bias=False) for _ in range(3))
        self.local = ConvNormAct(in_channels, in_channels, 3, groups=in_channels)
        self.project = nn.Conv2d(in_channels, in_channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        _, channels, height, width = x.shape
        down, across = (height + _GRID - 1) // _GRID, (width + _GRID - 1) // _GRID  # A grid's strides.
        padding = 0, 0, 0, _GRID * across - width, 0, _GRID * down - height
        padded = functional.pad(self.norm(x).permute(0, 2, 3, 1), padding)
        grids = padded.reshape(-1, _GRID, down, _GRID, across, channels).permute(0, 2, 4, 1, 3, 5)
        grids = grids.reshape(-1, _GRID**2, channels)
        grids = attend(
            self.query(grids), self.key(grids), functional.silu(self.value(grids)), self.head_width
        )
        grids = grids.reshape(-1, down, across, _GRID, _GRID, channels).permute(0, 3, 1, 4, 2, 5)
        attended = grids.reshape(padded.shape)[:, :height, :width].permute(0, 3, 1, 2)
        return x + self.project(self.local(attended) + attended)
