"""Multi-path coordinate attention: coordinate attention (Hou et al., 2021) with a channel path."""

import torch
from mmengine.registry import MODELS
from torch import Tensor, nn
from torch.nn import functional

from uav_mmyolo.models.layers.conv import ConvNormAct, batch_norm


class _PooledBatchNorm(nn.BatchNorm2d):
    """For 1x1 maps. A batch of one image has no variance, so it uses the running statistics."""

    def forward(self, x: Tensor) -> Tensor:
        if self.training and len(x) == 1:
            return functional.batch_norm(
                x, self.running_mean, self.running_var, self.weight, self.bias, eps=self.eps
            )
        return super().forward(x)


@MODELS.register_module()
class MPCA(nn.Module):
    """Multiplies its input by a row gate, a column gate and a channel gate."""

    def __init__(self, in_channels: int) -> None:
        super().__init__()
        self.line_conv = ConvNormAct(in_channels, in_channels, (3, 1))
        self.line_gate = ConvNormAct(in_channels, in_channels)
        self.channel_conv = ConvNormAct(in_channels, in_channels)
        norm = batch_norm(in_channels)
        self.channel_conv.bn = _PooledBatchNorm(in_channels, norm.eps, norm.momentum)

    def forward(self, x: Tensor) -> Tensor:
        row_means, column_means = x.mean(3, keepdim=True), x.mean(2, keepdim=True).transpose(2, 3)
        lines = self.line_conv(torch.cat([row_means, column_means], 2))
        gate = self.line_gate(lines).sigmoid()
        weights = (lines * gate).sigmoid()
        rows, columns = weights[:, :, : x.shape[2]], weights[:, :, x.shape[2] :].transpose(2, 3)
        channels = self.channel_conv(row_means.mean(2, keepdim=True)) * gate.mean(2, keepdim=True)
        per_row, per_column = (
            part.contiguous(memory_format=torch.channels_last)
            for part in (rows * channels.sigmoid(), columns)
        )
        return x * per_row * per_column
