"""Deformable convolution on a CPU.

Bilinear sampling is a weighted sum of four rows in a (pixels, channels) table. `embedding_bag` does
that with vector instructions, where torchvision's operator loops over single channels.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

_CORNERS = 4
_PIXELS_AT_ONCE = 1600  # Their samples stay in the processor's cache.


def deform_conv_cpu(x: Tensor, offsets: Tensor, masks: Tensor, weight: Tensor, stride: int) -> Tensor:
    """Equal to torchvision's `deform_conv2d` for a 3x3 kernel with padding 1, gradients included."""
    batch, _, out_height, out_width = offsets.shape
    # Samples outside the image read a border of zeros.
    tables = functional.pad(x.permute(0, 2, 3, 1), (0, 0, 1, 1, 1, 1)).flatten(1, 2)
    rows, shares = _bilinear_corners(offsets, masks, x.shape[2], x.shape[3], stride)
    output = _SampleAndMultiply.apply(tables, rows, shares, weight.permute(0, 2, 3, 1).flatten(1))
    return output.view(batch, out_height, out_width, -1).permute(0, 3, 1, 2)


def _bilinear_corners(
    offsets: Tensor, masks: Tensor, height: int, width: int, stride: int
) -> tuple[Tensor, Tensor]:
    """The table row and the share of each tap's corners, both (B, pixels * 9 * 4)."""
    batch, _, out_height, out_width = offsets.shape
    dtype = torch.promote_types(offsets.dtype, torch.float32)
    dy, dx = offsets.permute(0, 2, 3, 1).to(dtype).unflatten(3, (9, 2)).unbind(4)
    taps = torch.arange(9)
    top, bottom, down = _neighbours(torch.arange(out_height)[:, None, None] * stride + taps // 3 + dy, height)
    left, right, across = _neighbours(torch.arange(out_width)[:, None] * stride + taps % 3 + dx, width)
    top, bottom = top * (width + 2), bottom * (width + 2)
    masks = masks.permute(0, 2, 3, 1).to(dtype)
    lower = masks * down
    upper = masks - lower
    upper_right, lower_right = upper * across, lower * across
    rows = torch.stack([top + left, top + right, bottom + left, bottom + right], 4)
    shares = torch.stack([upper - upper_right, upper_right, lower - lower_right, lower_right], 4)
    return rows.view(batch, -1), shares.view(batch, -1)


def _neighbours(position: Tensor, size: int) -> tuple[Tensor, Tensor, Tensor]:
    """The padded indices on either side of a padded position, and the second one's share."""
    floor = position.detach().floor()
    index = floor.int()
    return index.clamp(0, size + 1), (index + 1).clamp_(0, size + 1), position - floor


def _sum_rows(table: Tensor, rows: Tensor, starts: Tensor, shares: Tensor) -> Tensor:
    return functional.embedding_bag(rows, table, starts, mode="sum", per_sample_weights=shares)


def _multiply(rows: Tensor, kernel: Tensor) -> Tensor:
    """`rows @ kernel.T` as a 1x1 convolution, which on AMD processors is twice as fast in float32."""
    image = rows.view(1, 1, *rows.shape).permute(0, 3, 1, 2)
    return functional.conv2d(image, kernel[:, :, None, None])[0, :, 0].T.contiguous()


class _SampleAndMultiply(torch.autograd.Function):
    """Works image by image and samples again for the gradient, as the samples are nine times the input."""

    @staticmethod
    def forward(ctx: Any, tables: Tensor, rows: Tensor, shares: Tensor, kernel: Tensor) -> Tensor:
        starts = torch.arange(0, rows.shape[1], _CORNERS, dtype=rows.dtype)
        shares = shares.to(tables.dtype)
        ctx.save_for_backward(tables, rows, shares, kernel, starts)
        output = tables.new_empty(len(tables), len(starts) // 9, len(kernel))
        corners_at_once = _PIXELS_AT_ONCE * 9 * _CORNERS
        for image, table in enumerate(tables.detach()):
            parts = rows[image].split(corners_at_once), shares[image].detach().split(corners_at_once)
            for result, part_rows, part_shares in zip(output[image].split(_PIXELS_AT_ONCE), *parts):
                samples = _sum_rows(table, part_rows, starts[: 9 * len(result)], part_shares)
                result.copy_(_multiply(samples.view(len(result), -1), kernel))
        return output

    @staticmethod
    def backward(ctx: Any, output_grads: Tensor) -> tuple[Tensor, None, Tensor, Tensor]:
        tables, rows, shares, kernel, starts = (saved.detach() for saved in ctx.saved_tensors)
        table_grads, share_grads = torch.empty_like(tables), torch.empty_like(shares)
        kernel_grad = torch.zeros_like(kernel, dtype=torch.promote_types(kernel.dtype, torch.float32))
        sample_of = torch.arange(rows.shape[1], dtype=rows.dtype) // _CORNERS
        table_rows = torch.arange(tables.shape[1], dtype=rows.dtype)
        transposed_kernel = kernel.T.contiguous()
        for image, (table, output_grad) in enumerate(zip(tables, output_grads.contiguous())):
            samples = _sum_rows(table, rows[image], starts, shares[image])
            kernel_grad += output_grad.T @ samples.view(-1, kernel.shape[1])
            sample_grads = _multiply(output_grad, transposed_kernel).view_as(samples)
            share_grads[image] = torch.ops.aten._embedding_bag_per_sample_weights_backward(
                sample_grads, table, rows[image], starts, sample_of, 0
            )
            # Sorted by table row, scattering the gradient becomes another weighted sum of rows.
            sorted_rows, order = rows[image].sort(stable=True)
            row_starts = torch.searchsorted(sorted_rows, table_rows, out_int32=True)
            table_grads[image] = _sum_rows(sample_grads, sample_of[order], row_starts, shares[image][order])
        return table_grads, None, share_grads, kernel_grad
