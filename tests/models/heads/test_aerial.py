import math
from pathlib import Path

import torch

from uav_mmyolo.engine.configs import load_config
from uav_mmyolo.models.checkpoints import build_detector

DENSE = Path(__file__).parents[3] / "benchmarks" / "aerial" / "dense_head.py"


def test_a_box_is_a_shift_and_a_log_half_size_in_strides():
    head = build_detector(load_config(DENSE)).bbox_head
    for layer in head.head_module.reg_preds:
        layer.weight.data.zero_()
        layer.bias.data = torch.tensor([1, -0.5, math.log(0.25), math.log(2)])
    widths = [tower.conv.in_channels for tower in head.head_module.towers]
    xyxy, _ = head([torch.randn(1, width, side, side) for width, side in zip(widths, (4, 2))])
    # The second prior of stride 8, at (12, 4), and the last of stride 16, at (24, 24).
    torch.testing.assert_close(xyxy[0, [1, -1]], torch.tensor([[18.0, -16, 22, 16], [36, -16, 44, 48]]))
