"""Deformable convolution in operators that every ONNX runtime has: Gather, arithmetic and one Conv.

Pixel positions stay integers throughout, as bfloat16 cannot tell neighbouring ones apart.
"""

import torch
from torch import Tensor
from torch.nn import functional


def deform_conv_standard(x: Tensor, offsets: Tensor, masks: Tensor, weight: Tensor, stride: int) -> Tensor:
    """Equal to `deform_conv_cpu`, and traceable at any size."""
    batch, _, height, width = x.shape
    out_height, out_width = offsets.shape[2:]
    # Samples outside the image read a border of zeros.
    table = functional.pad(x, (1, 1, 1, 1)).permute(0, 2, 3, 1).reshape(-1, weight.shape[1])
    offsets = offsets.permute(0, 2, 3, 1)
    taps = torch.arange(9, dtype=torch.int32)
    top, bottom, down = _neighbours(
        _count(out_height)[:, None, None] * stride + taps // 3, offsets[..., 0::2], height
    )
    left, right, across = _neighbours(
        _count(out_width)[:, None] * stride + taps % 3, offsets[..., 1::2], width
    )
    first_row = _count(batch)[:, None, None, None] * (height + 2)
    top, bottom = (first_row + top) * (width + 2), (first_row + bottom) * (width + 2)

    masks = masks.permute(0, 2, 3, 1)
    upper, lower = masks * (1 - down), masks * down
    corners = [(top + left, upper * (1 - across)), (top + right, upper * across)]
    corners += [(bottom + left, lower * (1 - across)), (bottom + right, lower * across)]
    first, *others = (table.index_select(0, rows.flatten()) * share.reshape(-1, 1) for rows, share in corners)
    samples = sum(others, first).reshape(batch, out_height, out_width, 9 * weight.shape[1])
    return (samples @ weight.permute(2, 3, 1, 0).flatten(0, 2)).permute(0, 3, 1, 2)


def _count(size: int) -> Tensor:
    return torch.arange(size, dtype=torch.int32)


def _neighbours(origin: Tensor, offset: Tensor, size: int) -> tuple[Tensor, Tensor, Tensor]:
    """The padded indices on either side of `origin + offset`, and the second one's share."""
    whole = offset.floor()
    index = origin + whole.int()
    return index.clamp(0, size + 1), (index + 1).clamp(0, size + 1), offset - whole
