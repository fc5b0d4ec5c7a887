"""Attention-based intra-scale feature interaction, from RT-DETR (Zhao et al., 2024)."""

import torch
from mmengine.registry import MODELS
from torch import Tensor, nn

from uav_mmyolo.models.layers.conv import ConvNormAct
from uav_mmyolo.models.layers.self_attention import attend

_HEADS = 8


def _sine_positions(like: Tensor, channels: int) -> Tensor:
    """(H * W, channels), row by row, for a (B, C, H, W) map: sines and cosines of x, then of y."""
    rows, columns, steps = (
        torch.arange(n, device=like.device).float() for n in (*like.shape[2:], channels // 4)
    )
    frequencies = 10000 ** (-steps / (channels // 4))
    y, x = (axis.reshape(-1, 1) * frequencies for axis in torch.meshgrid(rows, columns, indexing="ij"))
    return torch.cat([x.sin(), x.cos(), y.sin(), y.cos()], 1).to(like.dtype)


@MODELS.register_module()
class AIFI(nn.Module):
    """Takes SPPF's place with one transformer encoder layer, at a quarter of SPPF's output width."""

    def __init__(self, in_channels: int, out_channels: int, hidden: int = 1024) -> None:
        super().__init__()
        self.out_channels = width = -(-out_channels // (4 * _HEADS)) * _HEADS
        self.reduce = ConvNormAct(in_channels, width)
        self.query, self.key, self.value, self.project = (nn.Linear(width, width) for _ in range(4))
        self.perceptron = nn.Sequential(nn.Linear(width, hidden), nn.GELU(), nn.Linear(hidden, width))
        self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)

    def forward(self, x: Tensor) -> Tensor:
        x = self.reduce(x)
        pixels = x.permute(0, 2, 3, 1)
        tokens = pixels.flatten(1, 2)
        placed = tokens + _sine_positions(x, self.out_channels)
        attended = attend(
            self.query(placed), self.key(placed), self.value(tokens), self.out_channels // _HEADS
        )
        tokens = self.norm1(tokens + self.project(attended))
        tokens = self.norm2(tokens + self.perceptron(tokens))
        return tokens.reshape(pixels.shape).permute(0, 3, 1, 2)
