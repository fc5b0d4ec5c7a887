"""FasterNet (Chen et al., 2023), part A of Paper 1. At width `n` it is FasterNet-T0."""

import torch
from mmengine.model import BaseModule
from mmengine.registry import MODELS
from torch import Tensor, nn

from uav_mmyolo.models.backbones.csp import build_last_layers
from uav_mmyolo.models.layers.conv import ConvNormAct, batch_norm
from uav_mmyolo.models.slots import Slot, build_slot


@MODELS.register_module()
class FasterNetBlock(nn.Module):
    """A 3x3 convolution on the first quarter of the channels, then a residual two-layer perceptron."""

    def __init__(self, in_channels: int) -> None:
        super().__init__()
        self.split_sizes = [in_channels // 4, in_channels - in_channels // 4]
        self.partial_conv = nn.Conv2d(in_channels // 4, in_channels // 4, 3, padding=1, bias=False)
        self.expand = ConvNormAct(in_channels, 2 * in_channels, activation=nn.GELU())
        self.project = nn.Conv2d(2 * in_channels, in_channels, 1, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        convolved, passed = x.split(self.split_sizes, 1)
        return self.project(self.expand(torch.cat([self.partial_conv(convolved), passed], 1))).add_(x)


@MODELS.register_module()
class FasterNet(BaseModule):
    """Gives features of `out_channels` at strides 8, 16 and 32. The slots are `C2fBackbone`'s.

    The first stage is 160 x `widen_factor` wide, and each later one twice the last.
    """

    def __init__(
        self,
        widen_factor: float,
        depths: tuple[int, ...] = (1, 2, 8, 2),
        block: Slot | None = None,
        last_block: Slot | None = None,
        pooling: Slot | None = None,
        attention: Slot | None = None,
    ) -> None:
        super().__init__()
        widths = [round(160 * widen_factor) << index for index in range(4)]
        block = block or {"type": "FasterNetBlock"}
        self.stages = nn.ModuleList()
        for index, (in_width, width, depth) in enumerate(zip([3, *widths], widths, depths)):
            patch = 4 if index == 0 else 2
            merge = ConvNormAct(in_width, width, patch, patch, padding=0, activation=nn.Identity())
            slot = last_block if last_block and index == 3 else block
            place = {"in_channels": width, "shortcut": True, "feature_stride": 4 << index}
            self.stages.append(nn.Sequential(merge, *(build_slot(slot, **place) for _ in range(depth))))
        self.output_norms = nn.ModuleList(batch_norm(width) for width in widths[1:])
        last_layers, last_width = build_last_layers(widths[-1], widen_factor, pooling, attention)
        self.last_layers = nn.Sequential(*last_layers)
        self.out_channels = [*widths[1:-1], last_width]

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        x = self.stages[0](x)
        outputs = []
        for index, norm in enumerate(self.output_norms, start=1):
            x = self.stages[index](x)
            outputs.append(norm(x))
        return (*outputs[:-1], self.last_layers(outputs[-1]))
