"""Spatial pyramid pooling, and Paper 2's variant with large separable kernel attention (Lau et al., 2023)."""

import torch
from mmengine.registry import MODELS
from torch import Tensor, nn

from uav_mmyolo.models.layers.conv import ConvNormAct
from uav_mmyolo.models.layers.depthwise import DepthwiseConv


class LSKA(nn.Module):
    """Multiplies its input by a separable depthwise filter of it, 11 pixels across."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.gate = nn.Sequential(
            DepthwiseConv(channels, 1, 3),
            DepthwiseConv(channels, 3, 1),
            DepthwiseConv(channels, 1, 5, dilation=2),
            DepthwiseConv(channels, 5, 1, dilation=2),
            nn.Conv2d(channels, channels, 1),
        )

    def forward(self, x: Tensor) -> Tensor:
        return x * self.gate(x)


@MODELS.register_module()
class SPPF(nn.Module):
    """Three chained 5x5 max-pools between two 1x1 layers. Parameter names are MMYOLO's."""

    def __init__(self, in_channels: int, out_channels: int) -> None:
        super().__init__()
        self.out_channels = out_channels
        self.conv1 = ConvNormAct(in_channels, in_channels // 2)
        self.pool = nn.MaxPool2d(5, stride=1, padding=2)
        self.attention: nn.Module = nn.Identity()
        self.conv2 = ConvNormAct(in_channels // 2 * 4, out_channels)

    def forward(self, x: Tensor) -> Tensor:
        pyramid = [self.conv1(x)]
        for _ in range(3):
            pyramid.append(self.pool(pyramid[-1]))
        return self.conv2(self.attention(torch.cat(pyramid, 1)))


@MODELS.register_module()
class SPPFLSKA(SPPF):
    """SPPF with LSKA on the pooled pyramid, and ReLU in its two 1x1 layers as the paper has it."""

    def __init__(self, in_channels: int, out_channels: int) -> None:
        super().__init__(in_channels, out_channels)
        self.attention = LSKA(in_channels // 2 * 4)
        self.conv1.activate = nn.ReLU(inplace=True)
        self.conv2.activate = nn.ReLU(inplace=True)
