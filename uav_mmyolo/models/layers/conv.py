"""YOLOv8's convolution unit, which the papers call CBS."""

from collections import OrderedDict

from torch import nn


def batch_norm(channels: int) -> nn.BatchNorm2d:
    return nn.BatchNorm2d(channels, eps=0.001, momentum=0.03)


class ConvNormAct(nn.Sequential):
    """Bias-free convolution, batch norm and SiLU, under the parameter names of mmcv's `ConvModule`.

    Padding keeps the size unless it is given.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: int | tuple[int, int] = 1,
        stride: int = 1,
        padding: int | None = None,
        groups: int = 1,
        activation: nn.Module | None = None,
    ) -> None:
        height, width = (kernel_size, kernel_size) if isinstance(kernel_size, int) else kernel_size
        pad = (height // 2, width // 2) if padding is None else padding
        conv = nn.Conv2d(in_channels, out_channels, kernel_size, stride, pad, groups=groups, bias=False)
        activate = nn.SiLU(inplace=True) if activation is None else activation
        super().__init__(OrderedDict(conv=conv, bn=batch_norm(out_channels), activate=activate))
