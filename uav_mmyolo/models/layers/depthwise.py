"""Depthwise convolutions with large or dilated kernels."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from uav_mmyolo.compat.precision import autocast, autocast_dtype


class DepthwiseConv(nn.Conv2d):
    """Keeps its input's size, given odd kernel sizes.

    On a CPU, PyTorch's gradient for kernels beyond 3x3 takes many times as long as the convolution.
    Here that gradient is a convolution too.
    """

    def __init__(self, channels: int, height: int, width: int, dilation: int = 1, bias: bool = True) -> None:
        padding = height // 2 * dilation, width // 2 * dilation
        super().__init__(channels, channels, (height, width), 1, padding, dilation, channels, bias)

    def _conv_forward(self, input: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        if not (self.training and input.is_cpu and max(self.padding) > 1):  # type: ignore[operator]
            return super()._conv_forward(input, weight, bias)
        dtype = autocast_dtype(input)
        output = _Depthwise.apply(input.to(dtype), weight.to(dtype), self.padding, self.dilation)
        return output if bias is None else output + bias.to(dtype)[:, None, None]


def _images_as_channels(x: Tensor) -> Tensor:
    """(B, C, H, W) to channels-last (1, B * C, H, W)."""
    return x.permute(2, 3, 0, 1).flatten(2)[None].permute(0, 3, 1, 2)


class _Depthwise(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, padding: Any, dilation: Any) -> Tensor:
        ctx.save_for_backward(x, weight)
        ctx.padding, ctx.dilation = padding, dilation
        return functional.conv2d(x, weight, None, 1, padding, dilation, len(weight))

    @staticmethod
    def backward(ctx: Any, output_grad: Tensor) -> tuple[Tensor, Tensor, None, None]:
        x, weight = ctx.saved_tensors
        with autocast(x.device, torch.float32):
            x_grad = functional.conv2d(
                output_grad, weight.flip(2, 3), None, 1, ctx.padding, ctx.dilation, len(weight)
            )
            # Each channel of each image is filtered with its own output gradient.
            filters = output_grad.flatten(0, 1)[:, None]
            per_image = functional.conv2d(
                _images_as_channels(x), filters, None, ctx.dilation, ctx.padding, 1, len(filters)
            )
        return x_grad, per_image.reshape(-1, *weight.shape).sum(0), None, None
