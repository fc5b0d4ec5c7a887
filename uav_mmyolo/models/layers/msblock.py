"""The multi-scale block, from YOLO-MS (Chen et al., 2023)."""

import torch
from mmengine.registry import MODELS
from torch import Tensor, nn

from uav_mmyolo.models.layers.conv import ConvNormAct
from uav_mmyolo.models.layers.depthwise import DepthwiseConv

_KERNEL_SIZE_AT_STRIDE = {4: 3, 8: 5, 16: 7, 32: 9}


def _inverted_bottleneck(channels: int, kernel_size: int) -> nn.Sequential:
    wide = 2 * channels
    spatial = ConvNormAct(wide, wide, groups=wide)
    spatial.conv = DepthwiseConv(wide, kernel_size, kernel_size, bias=False)
    return nn.Sequential(ConvNormAct(channels, wide), spatial, ConvNormAct(wide, channels))


@MODELS.register_module()
class MSBlock(nn.Module):
    """Three branches, each fed by the one before, with larger kernels on coarser maps."""

    def __init__(self, in_channels: int, feature_stride: int) -> None:
        super().__init__()
        half, kernel_size = in_channels // 2, _KERNEL_SIZE_AT_STRIDE[feature_stride]
        self.split = ConvNormAct(in_channels, 3 * half)
        self.branches = nn.ModuleList(
            nn.Sequential(*(_inverted_bottleneck(half, kernel_size) for _ in range(3))) for _ in range(2)
        )
        self.merge = ConvNormAct(3 * half, in_channels)

    def forward(self, x: Tensor) -> Tensor:
        first, *others = self.split(x).chunk(3, 1)
        outputs = [first]
        for branch, part in zip(self.branches, others):
            outputs.append(branch(outputs[-1] + part))
        return self.merge(torch.cat(outputs, 1))
