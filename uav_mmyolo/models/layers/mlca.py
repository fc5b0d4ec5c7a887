"""Mixed local channel attention (Wan et al., 2023)."""

import math

import torch
from mmengine.registry import MODELS
from torch import Tensor, nn

_CELLS_PER_SIDE = 5


def _averaging_matrix(size: int, new_size: int, like: Tensor) -> Tensor:
    """(1, new_size, size): each row averages the inputs that its share of the axis touches."""
    inputs, outputs = (
        torch.arange(size, device=like.device),
        torch.arange(new_size, device=like.device)[:, None],
    )
    touched = ((inputs + 1) * new_size > outputs * size) & (inputs * new_size < (outputs + 1) * size)
    weights = touched.to(like.dtype)[None]
    return weights / weights.sum(2, keepdim=True)


def _adaptive_average(pixels: Tensor, new_height: int, new_width: int) -> Tensor:
    """Adaptive average pooling of (B, H, W, C), as products: ONNX has no such pooling for most sizes."""
    _, height, width, channels = pixels.shape
    rows = _averaging_matrix(height, new_height, pixels) @ pixels.flatten(2)
    resized = _averaging_matrix(width, new_width, pixels) @ rows.reshape(-1, width, channels)
    return resized.reshape(-1, new_height, new_width, channels)


@MODELS.register_module()
class MLCA(nn.Module):
    """Averages a channel gate for the whole map with one for each of 5x5 cells."""

    def __init__(self, in_channels: int) -> None:
        super().__init__()
        kernel_size = int((math.log2(in_channels) + 1) / 2) | 1
        self.local_conv = nn.Conv1d(1, 1, kernel_size, padding=kernel_size // 2, bias=False)
        self.global_conv = nn.Conv1d(1, 1, kernel_size, padding=kernel_size // 2, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        cells = _adaptive_average(x.permute(0, 2, 3, 1), _CELLS_PER_SIDE, _CELLS_PER_SIDE)
        local_gate = self.local_conv(cells.flatten(1)[:, None]).sigmoid().reshape(cells.shape)
        global_gate = self.global_conv(cells.mean((1, 2))[:, None]).sigmoid()[:, None]
        return x * _adaptive_average((local_gate + global_gate) / 2, x.shape[2], x.shape[3]).permute(
            0, 3, 1, 2
        )
