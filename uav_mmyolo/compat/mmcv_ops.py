"""A stand-in for mmcv's compiled operators, which mmcv-lite lacks but loads on import."""

import importlib.util
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NoReturn

from torch import Tensor

_EXTENSION = "mmcv._ext"


class _StandIn(ModuleType):
    """Has every operator, so that imports succeed. Calling one that is not provided names it."""

    @staticmethod
    def nms(boxes: Tensor, scores: Tensor, iou_threshold: float, offset: int) -> Tensor:
        from torchvision.ops import nms

        return nms(boxes.float() + boxes.new_tensor([0, 0, offset, offset]), scores.float(), iou_threshold)

    def __getattr__(self, name: str) -> Callable[..., NoReturn]:
        if name.startswith("__"):
            raise AttributeError(name)

        def missing(*args: Any, **kwargs: Any) -> NoReturn:
            raise NotImplementedError(
                f"mmcv's operator '{name}' needs the compiled mmcv, and only mmcv-lite is installed. "
                "See docs/install.md."
            )

        return missing


def has_compiled_ops() -> bool:
    return not isinstance(sys.modules.get(_EXTENSION), _StandIn) and bool(
        importlib.util.find_spec(_EXTENSION)
    )


def install_stand_in(ext_loader: ModuleType) -> None:
    if not has_compiled_ops():
        stand_in = sys.modules[_EXTENSION] = _StandIn(_EXTENSION)
        stand_in.__spec__ = ModuleSpec(_EXTENSION, None)


def use_torchvision_roi_align(roi_extractors: ModuleType) -> None:
    """Two-stage detectors need RoIAlign. mmcv's layer can call torchvision's, but only when told to."""
    if has_compiled_ops():
        return
    from torchvision.ops import roi_align

    layer_type = roi_extractors.ops.RoIAlign
    compiled_forward = layer_type.forward

    def forward(self: Any, features: Tensor, rois: Tensor) -> Tensor:
        if self.pool_mode != "avg":
            return compiled_forward(self, features, rois)
        settings = self.output_size, self.spatial_scale, self.sampling_ratio, self.aligned
        return roi_align(features.float(), rois.float(), *settings).to(features.dtype)

    layer_type.forward = forward
