"""Multi-head attention within groups of tokens."""

import torch
from torch import Tensor
from torch.nn import functional

from uav_mmyolo.compat.precision import autocast


def attend(queries: Tensor, keys: Tensor, values: Tensor, head_width: int) -> Tensor:
    """Each is (groups, tokens, channels), and so is the result. Scores are scaled by 1/sqrt(head_width)."""
    dtype = values.dtype
    in_float32 = values.is_cpu and dtype == torch.bfloat16  # Up to ten times as fast there.
    queries, keys, values = (
        (part.float() if in_float32 else part)
        .reshape(part.shape[0], part.shape[1], -1, head_width)
        .transpose(1, 2)
        for part in (queries, keys, values)
    )
    with autocast(values.device, torch.float32):
        attended = functional.scaled_dot_product_attention(queries, keys, values)
    return attended.to(dtype).transpose(1, 2).flatten(2)
