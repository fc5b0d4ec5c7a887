"""YOLOv8's backbone, with slots. Parameter names are MMYOLO's, so its checkpoints load."""

from mmengine.registry import MODELS
from mmyolo.models.backbones import BaseBackbone
from mmyolo.models.utils import make_divisible, make_round
from torch import nn

from uav_mmyolo.models.layers.c2f import C2f
from uav_mmyolo.models.layers.conv import ConvNormAct
from uav_mmyolo.models.slots import Slot, build_slot, c2f_blocks

# Input width, output width and depth of each stage, before scaling.
_STAGES = [(64, 128, 3), (128, 256, 6), (256, 512, 6), (512, 1024, 3)]


def build_last_layers(
    in_channels: int, widen_factor: float, pooling: Slot | None, attention: Slot | None
) -> tuple[list[nn.Module], int]:
    """What follows a backbone's last stage, and the width that comes out of it."""
    width = make_divisible(_STAGES[-1][1], widen_factor)
    layers = [build_slot(pooling or {"type": "SPPF"}, in_channels=in_channels, out_channels=width)]
    out_channels: int = getattr(layers[0], "out_channels", width)
    if attention:
        layers.append(build_slot(attention, in_channels=out_channels, feature_stride=32))
    return layers, out_channels


@MODELS.register_module()
class C2fBackbone(BaseBackbone):
    """Gives features of `out_channels` at strides 8, 16 and 32.

    Args:
        block: The bottleneck of every C2f.
        last_block: The bottleneck of the last C2f, in place of `block`.
        pooling: Replaces SPPF.
        attention: Follows the pooling.
    """

    def __init__(
        self,
        widen_factor: float,
        deepen_factor: float,
        block: Slot | None = None,
        last_block: Slot | None = None,
        pooling: Slot | None = None,
        attention: Slot | None = None,
        frozen_stages: int = -1,
    ) -> None:
        stages = [(*stage, block) for stage in _STAGES[:-1]] + [(*_STAGES[-1], last_block or block)]
        super().__init__(stages, deepen_factor, widen_factor, frozen_stages=frozen_stages)
        widths = [make_divisible(width, widen_factor) for _, width, _ in _STAGES[1:]]
        last_layers, widths[-1] = build_last_layers(widths[-1], widen_factor, pooling, attention)
        self.stage4.extend(last_layers)
        self.out_channels = widths

    def build_stem_layer(self) -> nn.Module:
        return ConvNormAct(3, make_divisible(_STAGES[0][0], self.widen_factor), 3, stride=2)

    def build_stage_layer(
        self, stage_idx: int, setting: tuple[int, int, int, Slot | None]
    ) -> list[nn.Module]:
        in_width, width = (make_divisible(channels, self.widen_factor) for channels in setting[:2])
        make_block = c2f_blocks(setting[3], shortcut=True, feature_stride=4 << stage_idx)
        depth = make_round(setting[2], self.deepen_factor)
        return [ConvNormAct(in_width, width, 3, stride=2), C2f(width, width, depth, make_block)]
