"""The maximum and mean along an axis, which attention gates read."""

from typing import Any

import torch
from torch import Tensor


def max_and_mean(x: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    """`x.amax(axis, keepdim=True)` and the same mean, with their gradients at a fraction of the cost."""
    return _MaxAndMean.apply(x, axis) if x.requires_grad else _reduce(x, axis)


def _reduce(x: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    # A CPU reduces float32 so much faster than bfloat16 that converting pays.
    wide = x.float() if x.is_cpu and x.dtype == torch.bfloat16 else x
    return wide.amax(axis, keepdim=True).to(x.dtype), wide.mean(axis, keepdim=True).to(x.dtype)


class _MaxAndMean(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, axis: int) -> tuple[Tensor, Tensor]:
        peak, mean = _reduce(x, axis)
        ctx.axis = axis
        ctx.save_for_backward(x, peak)
        return peak, mean

    @staticmethod
    def backward(ctx: Any, peak_grad: Tensor, mean_grad: Tensor) -> tuple[Tensor, None]:
        x, peak = ctx.saved_tensors
        # PyTorch's own mask is boolean, and a CPU compares and converts those one by one.
        is_peak = torch.eq(x, peak, out=torch.empty_like(x))
        share = peak_grad / is_peak.sum(ctx.axis, keepdim=True)
        return is_peak.mul_(share).add_(mean_grad / x.shape[ctx.axis]), None
