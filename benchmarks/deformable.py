"""Times our deformable convolution beside torchvision's and a plain convolution, on a CPU.

python benchmarks/deformable.py
"""

import torch
from timing import seconds
from torch.nn import functional
from torchvision.ops import deform_conv2d

from uav_mmyolo.models.layers.deformable import DeformableConv
from uav_mmyolo.reports.tables import markdown_table

# Batch, channels, height and width: Paper 2's three levels at 640 px, and two that it does not have.
SHAPES = [(1, 128, 80, 80), (4, 128, 40, 40), (16, 128, 20, 20), (2, 64, 96, 160), (2, 256, 23, 40)]


def time_shape(batch: int, channels: int, height: int, width: int) -> list[float]:
    layer = DeformableConv(channels, channels)
    x = torch.randn(batch, channels, height, width, requires_grad=True)
    offsets = torch.randn(batch, 18, height, width, requires_grad=True)
    masks = torch.rand(batch, 9, height, width, requires_grad=True)
    operators = [
        lambda: layer(x, offsets, masks),
        lambda: deform_conv2d(x, offsets, layer.weight, padding=1, mask=masks),
        lambda: functional.conv2d(x, layer.weight, padding=1),
    ]
    forward = [seconds(operator, 7) for operator in operators[:2]]
    both = [seconds(lambda f=operator: f().square().sum().backward(), 3) for operator in operators]
    return [1000 * both[0], both[1] / both[0], forward[1] / forward[0], both[0] / both[2]]


if __name__ == "__main__":
    rows = [["x".join(map(str, shape)), *time_shape(*shape)] for shape in SHAPES]
    header = [
        "Input",
        "Ours, both ways (ms)",
        "torchvision / ours",
        "Forward alone",
        "Ours / plain convolution",
    ]
    print(markdown_table(header, rows))
