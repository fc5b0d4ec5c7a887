"""Aerial-YOLO's neck."""

from collections.abc import Sequence
from itertools import pairwise

from mmengine.model import BaseModule
from mmengine.registry import MODELS
from mmyolo.models.utils import make_round
from torch import Tensor, nn
from torch.nn import functional

from uav_mmyolo.models.layers.c2f import C2f
from uav_mmyolo.models.layers.conv import ConvNormAct
from uav_mmyolo.models.slots import Slot, c2f_blocks


@MODELS.register_module()
class TopDownNeck(BaseModule):
    """Adds each level to the next finer one, then mixes. It narrows before it enlarges, where that is cheap.

    Args:
        in_channels: The backbone's real widths.
        untouched: How many levels, finer than stride 8, only pass through.
        block: The bottleneck of every C2f.
    """

    def __init__(
        self, in_channels: Sequence[int], deepen_factor: float, untouched: int = 0, block: Slot | None = None
    ) -> None:
        super().__init__()
        self.out_channels, self.untouched = list(in_channels), untouched
        self.narrow, self.mix = nn.ModuleList(), nn.ModuleList()
        for index, (fine, coarse) in enumerate(pairwise(in_channels[untouched:])):
            make_block = c2f_blocks(block, shortcut=False, feature_stride=8 << index)
            self.narrow.append(ConvNormAct(coarse, fine))
            self.mix.append(C2f(fine, fine, make_round(3, deepen_factor), make_block))

    def forward(self, levels: Sequence[Tensor]) -> tuple[Tensor, ...]:
        outputs = list(levels[self.untouched :])
        for index in reversed(range(len(self.mix))):
            coarse = functional.interpolate(self.narrow[index](outputs[index + 1]), scale_factor=2.0)
            outputs[index] = self.mix[index](outputs[index] + coarse)
        return (*levels[: self.untouched], *outputs)
