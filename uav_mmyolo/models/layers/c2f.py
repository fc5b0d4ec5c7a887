"""YOLOv8's C2f and its bottleneck, with slots for other blocks. Parameter names are MMYOLO's."""

from collections.abc import Callable

import torch
from mmengine.registry import MODELS
from torch import Tensor, nn

from uav_mmyolo.models.layers.conv import ConvNormAct


@MODELS.register_module()
class C2fBottleneck(nn.Module):
    """Two 3x3 CBS layers, either of which can be replaced, then an optional attention module."""

    def __init__(
        self,
        in_channels: int,
        shortcut: bool,
        conv1: nn.Module | None = None,
        conv2: nn.Module | None = None,
        attention: nn.Module | None = None,
    ) -> None:
        super().__init__()
        self.shortcut = shortcut
        self.conv1 = ConvNormAct(in_channels, in_channels, 3) if conv1 is None else conv1
        self.conv2 = ConvNormAct(in_channels, in_channels, 3) if conv2 is None else conv2
        self.attention = nn.Identity() if attention is None else attention

    def forward(self, x: Tensor) -> Tensor:
        y = self.attention(self.conv2(self.conv1(x)))
        return x + y if self.shortcut else y


class C2f(nn.Module):
    """Splits its input, chains blocks on one half, and merges every intermediate result.

    Args:
        make_block: Gives a block that keeps the width it is called with.
    """

    def __init__(
        self, in_channels: int, out_channels: int, num_blocks: int, make_block: Callable[[int], nn.Module]
    ) -> None:
        super().__init__()
        half = out_channels // 2
        self.main_conv = ConvNormAct(in_channels, 2 * half)
        self.final_conv = ConvNormAct((2 + num_blocks) * half, out_channels)
        self.blocks = nn.ModuleList(make_block(half) for _ in range(num_blocks))

    def forward(self, x: Tensor) -> Tensor:
        both_halves = self.main_conv(x)
        parts = [both_halves]
        y = both_halves.chunk(2, 1)[1]
        for block in self.blocks:
            y = block(y)
            parts.append(y)
        return self.final_conv(torch.cat(parts, 1))
