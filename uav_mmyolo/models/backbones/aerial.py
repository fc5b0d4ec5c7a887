"""Aerial-YOLO's backbone."""

from collections import OrderedDict
from collections.abc import Sequence

from mmengine.model import BaseModule
from mmengine.registry import MODELS
from mmyolo.models.utils import make_divisible, make_round
from torch import Tensor, nn

from uav_mmyolo.models.layers.c2f import C2f
from uav_mmyolo.models.layers.conv import ConvNormAct, batch_norm
from uav_mmyolo.models.layers.whitened_stem import PATCH, WhitenedPatchConv
from uav_mmyolo.models.slots import Slot, build_slot, c2f_blocks


@MODELS.register_module()
class AerialBackbone(BaseModule):
    """A stem of stride 4, then stages that each halve the size. Gives `out_channels` from stride 8 on.

    Args:
        widths: Of the stem and of each stage, before `widen_factor`.
        depths: Blocks in each stage's C2f, before `deepen_factor`.
        whitened: False makes the stem a plain convolution.
        with_stem: Give the stem's output too, first.
        block: The bottleneck of every C2f.
        pooling: Follows the last stage. SPPF lowered the score of short runs.
    """

    def __init__(
        self,
        widen_factor: float,
        deepen_factor: float,
        widths: Sequence[int] = (128, 192, 448),
        depths: Sequence[int] = (6, 6),
        whitened: bool = True,
        with_stem: bool = False,
        block: Slot | None = None,
        pooling: Slot | None = None,
    ) -> None:
        super().__init__()
        stem_width, *self.out_channels = [make_divisible(width, widen_factor) for width in widths]
        conv = (
            WhitenedPatchConv(stem_width) if whitened else nn.Conv2d(3, stem_width, PATCH, PATCH, bias=False)
        )
        self.stem = nn.Sequential(OrderedDict(conv=conv, bn=batch_norm(stem_width), activate=nn.SiLU(True)))
        stages = []
        for index, (in_width, width) in enumerate(zip([stem_width, *self.out_channels], self.out_channels)):
            make_block = c2f_blocks(block, shortcut=True, feature_stride=8 << index)
            mix = C2f(width, width, make_round(depths[index], deepen_factor), make_block)
            stages.append(nn.Sequential(ConvNormAct(in_width, width, 3, stride=2), mix))
        if pooling:
            stages[-1].append(build_slot(pooling, in_channels=width, out_channels=width))
        self.stages = nn.ModuleList(stages)
        if with_stem:
            self.out_channels.insert(0, stem_width)

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        outputs = [self.stem(x)]
        for stage in self.stages:
            outputs.append(stage(outputs[-1]))
        return tuple(outputs[-len(self.out_channels) :])
