"""A light head: one tower for classes and box together, and a box as centre and size."""

import math
from collections.abc import Sequence

import torch
from mmengine.registry import MODELS
from torch import Tensor, nn

from uav_mmyolo.models.heads.towers import join_levels, output_layer
from uav_mmyolo.models.heads.yolov8 import SparseYOLOv8Head
from uav_mmyolo.models.layers.conv import ConvNormAct

FIRST_CONFIDENCE = 0.002
MAX_LOG_HALF_SIZE = 6  # 400 strides. It keeps the exponential finite.


@MODELS.register_module()
class JointTowers(nn.Module):
    """A 3x3 layer per level, as wide as the finest level, then a 1x1 for the classes and one for the box."""

    def __init__(self, in_channels: Sequence[int], num_classes: int) -> None:
        super().__init__()
        width, bias = in_channels[0], math.log(FIRST_CONFIDENCE)
        self.towers = nn.ModuleList(ConvNormAct(channels, width, 3) for channels in in_channels)
        self.cls_preds = nn.ModuleList(output_layer(width, num_classes, bias) for _ in in_channels)
        self.reg_preds = nn.ModuleList(output_layer(width, 4, 0.0) for _ in in_channels)

    def forward(self, levels: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        """Class logits (B, priors, classes) and box outputs (B, priors, 4), in `PriorGrid` order."""
        features = [tower(x) for tower, x in zip(self.towers, levels)]
        class_logits = join_levels([layer(x) for layer, x in zip(self.cls_preds, features)])
        return class_logits, join_levels([layer(x) for layer, x in zip(self.reg_preds, features)])


@MODELS.register_module()
class CentreSizeHead(SparseYOLOv8Head):
    """Unlike distances to the four sides, a centre and a size can describe a box beside its prior."""

    def decode(self, box_outputs: Tensor, centres: Tensor, strides: Tensor) -> Tensor:
        shift, log_half_size = box_outputs.float().chunk(2, -1)
        middle = centres + shift * strides
        half_size = log_half_size.clamp(max=MAX_LOG_HALF_SIZE).exp() * strides
        return torch.cat([middle - half_size, middle + half_size], -1)

    def distribution_losses(self, box_outputs: Tensor, distances: Tensor) -> dict[str, Tensor]:
        return {}
