"""Triplet attention (Misra et al., 2021), part B of Paper 1."""

import torch
from mmengine.registry import MODELS
from torch import Tensor, nn

from uav_mmyolo.models.layers.conv import ConvNormAct
from uav_mmyolo.models.layers.pooling import max_and_mean


@MODELS.register_module()
class TripletAttention(nn.Module):
    """The mean of three gates, which pool over channels, rows and columns in turn."""

    def __init__(self) -> None:
        super().__init__()
        self.gates = nn.ModuleList(ConvNormAct(2, 1, 7, activation=nn.Sigmoid()) for _ in range(3))

    def forward(self, x: Tensor) -> Tensor:
        weights = []
        for axis, gate in enumerate(self.gates, start=1):
            pooled = torch.cat(max_and_mean(x, axis), axis)
            weights.append(gate(pooled.transpose(1, axis)).transpose(1, axis))
        return x * ((weights[0] + weights[1] + weights[2]) / 3)
