"""Modulated deformable convolution (DCNv2; Zhu et al., 2019), 3x3 with one offset group."""

import functools
import math

import torch
from mmengine.logging import print_log
from mmengine.registry import MODELS
from torch import Tensor, nn
from torchvision.ops import deform_conv2d

from uav_mmyolo.compat.mmcv_ops import has_compiled_ops
from uav_mmyolo.compat.precision import autocast, autocast_dtype
from uav_mmyolo.models.layers.conv import batch_norm
from uav_mmyolo.models.layers.deformable_cpu import deform_conv_cpu
from uav_mmyolo.models.layers.deformable_export import deform_conv_standard


@functools.cache
def choose_operator(device_type: str) -> str:
    """Which implementation serves this kind of device. Says so in the log, once."""
    operator = "uav_mmyolo" if device_type == "cpu" else "torchvision"
    if device_type == "cuda" and has_compiled_ops():
        from mmcv.ops import get_compiling_cuda_version

        operator = operator if get_compiling_cuda_version() == "not available" else "mmcv"
    print_log(f"Deformable convolutions on {device_type} use {operator}'s operator.", "current")
    return operator


class DeformableConv(nn.Module):
    """A bias-free 3x3 convolution, padded by 1, whose taps are moved and weighted per output pixel."""

    def __init__(self, in_channels: int, out_channels: int, stride: int = 1) -> None:
        super().__init__()
        self.stride = stride
        bound = 1 / math.sqrt(9 * in_channels)
        self.weight = nn.Parameter(torch.empty(out_channels, in_channels, 3, 3).uniform_(-bound, bound))

    def forward(self, x: Tensor, offsets: Tensor, masks: Tensor) -> Tensor:
        """`offsets` is (B, 18, H, W) at the output's size, dy then dx for each tap; `masks` (B, 9, H, W)."""
        if torch.jit.is_tracing():
            return deform_conv_standard(x, offsets, masks, self.weight, self.stride)
        operator, dtype = choose_operator(x.device.type), autocast_dtype(x)
        with autocast(x.device, torch.float32):
            if operator == "uav_mmyolo":
                return deform_conv_cpu(x.to(dtype), offsets, masks, self.weight.to(dtype), self.stride)
            x, offsets, masks, weight = (t.float().contiguous() for t in (x, offsets, masks, self.weight))
            if operator == "mmcv":
                from mmcv.ops import modulated_deform_conv2d

                return modulated_deform_conv2d(x, offsets, masks, weight, None, self.stride, 1, 1, 1, 1)
            return deform_conv2d(x, offsets, weight, stride=self.stride, padding=1, mask=masks)


class OffsetPredictor(nn.Module):
    """Predicts `DeformableConv`'s offsets and masks, starting from a regular grid with masks of 0.5."""

    def __init__(self, in_channels: int) -> None:
        super().__init__()
        self.conv = nn.Conv2d(in_channels, 27, 3, padding=1)
        for parameter in self.conv.parameters():
            nn.init.zeros_(parameter)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        offsets, mask_logits = self.conv(x).split([18, 9], 1)
        return offsets, mask_logits.sigmoid()


@MODELS.register_module()
class DeformableConvNormAct(nn.Module):
    """Paper 2's replacement for a 3x3 CBS."""

    def __init__(self, in_channels: int) -> None:
        super().__init__()
        self.offsets = OffsetPredictor(in_channels)
        self.conv = DeformableConv(in_channels, in_channels)
        self.bn = batch_norm(in_channels)
        self.activate = nn.SiLU(inplace=True)

    def forward(self, x: Tensor) -> Tensor:
        return self.activate(self.bn(self.conv(x, *self.offsets(x))))
