"""Faults that keep single upstream detectors from running."""

from types import ModuleType
from typing import Any

from torch import Tensor, nn


def let_ssd_predict(ssd_head: ModuleType) -> None:
    """MMDetection 3.3's prediction code looks at `loss_cls`, which its SSD head does not have."""
    initialise = ssd_head.SSDHead.__init__

    def initialise_fully(self: Any, *args: Any, **kwargs: Any) -> None:
        initialise(self, *args, **kwargs)
        self.loss_cls = None

    ssd_head.SSDHead.__init__ = initialise_fully


def _every_other_pixel(conv: nn.Module, inputs: tuple[Tensor]) -> Tensor:
    return inputs[0][:, :, ::2, ::2]


def subsample_before_pointwise(bricks: ModuleType) -> None:
    """PyTorch's CPU gradient of a strided 1x1 convolution crashes on few channels in channels-last.

    YOLOv6's stem has one. Dropping the pixels first gives the same result with a stride of 1.
    """
    initialise = bricks.RepVGGBlock.__init__

    def initialise_safely(self: Any, *args: Any, **kwargs: Any) -> None:
        initialise(self, *args, **kwargs)
        branch = getattr(self, "rbr_1x1", None)
        if branch is not None and branch.conv.stride == (2, 2):
            branch.conv.stride = (1, 1)
            branch.conv.register_forward_pre_hook(_every_other_pixel)

    bricks.RepVGGBlock.__init__ = initialise_safely
