"""Multi-head attention within groups of tokens."""

import torch
from torch import Tensor
from torch.nn import functional

from uav_mmyolo.compat.precision import autocast


def attend(queries: Tensor, keys: Tensor, values: Tensor, head_width: int) -> Tensor:
    """Each is (groups, tokens, channels), and so is the result. Scores are scaled by 1/sqrt(head_width)."""
    heads = [
        part.reshape(part.shape[0], part.shape[1], -1, head_width).transpose(1, 2)
        for part in (queries, keys, values)
    ]
    if values.is_cpu and values.dtype == torch.bfloat16:  # There, float32 is up to ten times as fast.
        with autocast(values.device, torch.float32):
            attended = functional.scaled_dot_product_attention(*(part.float() for part in heads)).bfloat16()
    else:
        attended = functional.scaled_dot_product_attention(*heads)
    return attended.transpose(1, 2).flatten(2)
