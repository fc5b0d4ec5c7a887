"""The layers of YOLOv8's head, and Paper 2's variant with a dynamic head in front."""

import math
from collections.abc import Sequence

import torch
from mmengine.registry import MODELS
from torch import Tensor, nn

from uav_mmyolo.models.layers.conv import ConvNormAct
from uav_mmyolo.models.layers.dyhead import DynamicHeadBlock


def output_layer(width: int, outputs: int, bias: float) -> nn.Conv2d:
    layer = nn.Conv2d(width, outputs, 1)
    assert layer.bias is not None
    nn.init.constant_(layer.bias, bias)
    return layer


def _tower(in_channels: int, width: int, outputs: int, bias: float) -> nn.Sequential:
    last = output_layer(width, outputs, bias)
    return nn.Sequential(ConvNormAct(in_channels, width, 3), ConvNormAct(width, width, 3), last)


def join_levels(maps: list[Tensor]) -> Tensor:
    return torch.cat([level.permute(0, 2, 3, 1).flatten(1, 2) for level in maps], 1)


@MODELS.register_module()
class YOLOv8Towers(nn.Module):
    """A class tower and a box tower per level. Parameter names are MMYOLO's.

    Args:
        reg_max: Bins per box side; bin i stands for a distance of i strides.
        finest_width: What the towers' widths derive from, if not the finest input.
    """

    def __init__(
        self,
        in_channels: Sequence[int],
        num_classes: int,
        strides: Sequence[int],
        reg_max: int = 16,
        finest_width: int | None = None,
    ) -> None:
        super().__init__()
        self.reg_max = reg_max
        finest_width = finest_width or in_channels[0]
        class_width, box_width = max(finest_width, num_classes), max(16, finest_width // 4, 4 * reg_max)
        self.cls_preds, self.reg_preds = nn.ModuleList(), nn.ModuleList()
        for channels, stride in zip(in_channels, strides):
            five_objects_an_image = math.log(5 / num_classes / (640 / stride) ** 2)
            self.cls_preds.append(_tower(channels, class_width, num_classes, five_objects_an_image))
            self.reg_preds.append(_tower(channels, box_width, 4 * reg_max, 1.0))

    def forward(self, levels: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        """Class logits (B, priors, classes) and side logits (B, priors, 4, reg_max), in `PriorGrid` order."""
        class_logits = join_levels([tower(x) for tower, x in zip(self.cls_preds, levels)])
        side_logits = join_levels([tower(x) for tower, x in zip(self.reg_preds, levels)])
        return class_logits, side_logits.reshape(side_logits.shape[0], -1, 4, self.reg_max)


@MODELS.register_module()
class DyHeadTowers(YOLOv8Towers):
    """Takes every level to twice the finest width, applies one dynamic block, then the usual towers."""

    def __init__(
        self, in_channels: Sequence[int], num_classes: int, strides: Sequence[int], reg_max: int = 16
    ) -> None:
        width = 2 * in_channels[0]
        super().__init__([width] * len(in_channels), num_classes, strides, reg_max, in_channels[0])
        self.projections = nn.ModuleList(ConvNormAct(channels, width) for channels in in_channels)
        self.dynamic_block = DynamicHeadBlock(width)

    def forward(self, levels: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        projected = [project(x) for project, x in zip(self.projections, levels)]
        return super().forward(self.dynamic_block(projected))
