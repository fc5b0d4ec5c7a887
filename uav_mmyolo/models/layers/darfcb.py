"""DARFCB, part C of Paper 1: channel and spatial attention on receptive-field features."""

import torch
from mmengine.registry import MODELS
from torch import Tensor, nn
from torch.nn import functional

from uav_mmyolo.models.layers.conv import ConvNormAct


@MODELS.register_module()
class DARFCB(nn.Module):
    """Gives each pixel its own 3x3 field of features, weights them, and merges each field again."""

    def __init__(self, in_channels: int, reduction: int = 16) -> None:
        super().__init__()
        hidden = max(1, in_channels // reduction)
        self.expand = ConvNormAct(
            in_channels, 9 * in_channels, 3, groups=in_channels, activation=nn.ReLU(inplace=True)
        )
        self.channel_gate = nn.Sequential(
            nn.Linear(in_channels, hidden, bias=False),
            nn.ReLU(inplace=True),
            nn.Linear(hidden, in_channels, bias=False),
            nn.Sigmoid(),
        )
        self.spatial_gate = nn.Conv2d(2, 1, 7, padding=3, bias=False)
        self.merge = ConvNormAct(in_channels, in_channels, 3, stride=3, padding=0)

    def forward(self, x: Tensor) -> Tensor:
        fields = functional.pixel_shuffle(self.expand(x), 3)
        channel_weights = self.channel_gate(fields.mean((2, 3)))[:, :, None, None]
        pooled = torch.cat([fields.mean(1, keepdim=True), fields.amax(1, keepdim=True)], 1)
        return self.merge(fields * channel_weights * self.spatial_gate(pooled).sigmoid())
