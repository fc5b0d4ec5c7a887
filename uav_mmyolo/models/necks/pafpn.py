"""YOLOv8's neck, with a slot. Unlike MMYOLO's, its input and output widths may differ."""

from collections.abc import Sequence

from mmengine.registry import MODELS
from mmyolo.models.necks import BaseYOLONeck
from mmyolo.models.utils import make_divisible, make_round
from torch import nn

from uav_mmyolo.models.layers.c2f import C2f
from uav_mmyolo.models.layers.conv import ConvNormAct
from uav_mmyolo.models.slots import Slot, c2f_blocks


@MODELS.register_module()
class C2fNeck(BaseYOLONeck):
    """A top-down and a bottom-up path of C2f over strides 8, 16 and 32.

    Args:
        in_channels: The backbone's real widths, finest first.
        block: The bottleneck of all four C2f.
    """

    def __init__(
        self, in_channels: Sequence[int], widen_factor: float, deepen_factor: float, block: Slot | None = None
    ) -> None:
        self.block = block
        out_channels = [make_divisible(width, widen_factor) for width in (256, 512, 1024)]
        self.top_down_channels = [*out_channels[:-1], in_channels[-1]]
        super().__init__(in_channels, out_channels, deepen_factor, widen_factor)

    def _build_c2f(self, in_channels: int, level: int) -> nn.Module:
        make_block = c2f_blocks(self.block, shortcut=False, feature_stride=8 << level)
        return C2f(in_channels, self.out_channels[level], make_round(3, self.deepen_factor), make_block)

    def build_top_down_layer(self, idx: int) -> nn.Module:
        return self._build_c2f(self.top_down_channels[idx] + self.in_channels[idx - 1], idx - 1)

    def build_bottom_up_layer(self, idx: int) -> nn.Module:
        return self._build_c2f(self.out_channels[idx] + self.top_down_channels[idx + 1], idx + 1)

    def build_upsample_layer(self, idx: int) -> nn.Module:
        return nn.Upsample(scale_factor=2, mode="nearest")

    def build_downsample_layer(self, idx: int) -> nn.Module:
        return ConvNormAct(self.out_channels[idx], self.out_channels[idx], 3, stride=2)

    def build_reduce_layer(self, idx: int) -> nn.Module:
        return nn.Identity()

    def build_out_layer(self, idx: int) -> nn.Module:
        return nn.Identity()
