"""Channel prior convolutional attention (Huang et al., 2024)."""

from mmengine.registry import MODELS
from torch import Tensor, nn
from torch.nn import functional

from uav_mmyolo.models.layers.depthwise import DepthwiseConv
from uav_mmyolo.models.layers.pooling import max_and_mean


@MODELS.register_module()
class CPCA(nn.Module):
    """A channel gate, then a spatial one from strips of three lengths. One 1x1 layer serves three times."""

    def __init__(self, in_channels: int) -> None:
        super().__init__()
        self.mix = nn.Conv2d(in_channels, in_channels, 1)
        self.channel_gate = nn.Sequential(
            nn.Linear(in_channels, in_channels // 4),
            nn.ReLU(inplace=True),
            nn.Linear(in_channels // 4, in_channels),
            nn.Sigmoid(),
        )
        self.local = DepthwiseConv(in_channels, 5, 5)
        self.strips = nn.ModuleList(
            nn.Sequential(DepthwiseConv(in_channels, 1, length), DepthwiseConv(in_channels, length, 1))
            for length in (7, 11, 21)
        )

    def forward(self, x: Tensor) -> Tensor:
        x = functional.gelu(self.mix(x))
        peak, mean = max_and_mean(x.permute(0, 2, 3, 1).flatten(1, 2), 1)
        x = x * (self.channel_gate(mean) + self.channel_gate(peak))[:, 0, :, None, None]
        local = self.local(x)
        return self.mix(x * self.mix(sum((strip(local) for strip in self.strips), local)))
