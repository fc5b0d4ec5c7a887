"""A detector's size, and the arithmetic that one image takes."""

import copy
import math
from collections import Counter
from dataclasses import dataclass
from typing import Any

import torch
from mmdet.structures import DetDataSample
from torch import Tensor, nn
from torch.utils._python_dispatch import TorchDispatchMode

from uav_mmyolo.models.layers.darfcb import FieldConv
from uav_mmyolo.models.layers.deformable import DeformableConv


@dataclass(frozen=True)
class Cost:
    """GFLOPs are twice the multiply-adds, in billions, for one image.

    Attributes:
        params: Frozen ones too, with batch norms unfused.
        gflops: Of convolutions and fully connected layers, which is how the papers count.
        gflops_full: With deformable convolutions and attention products as well.
    """

    params: int
    gflops: float
    gflops_full: float


def measure_cost(model: nn.Module, imgsz: int, height: int | None = None) -> Cost:
    """Count the operators that a copy of the detector runs, so that any block is counted, unprepared."""
    shape = height or imgsz, imgsz
    model = copy.deepcopy(model).cpu().float().eval()
    counter = _MultiplyAdds()
    for layer in model.modules():
        if isinstance(layer, (DeformableConv, FieldConv)):
            counter.count_by_definition(layer, "extra" if isinstance(layer, DeformableConv) else "papers")
    # Noise, so that a two-stage detector finds its full number of proposals.
    image = torch.rand(1, 3, *shape, generator=torch.Generator().manual_seed(0))
    sample = DetDataSample(metainfo={"img_shape": shape, "batch_input_shape": shape})
    # Inside a device context, PyTorch's transformer layers do not fuse into one opaque operator.
    with torch.no_grad(), torch.device("cpu"), counter:
        model(image, [sample], mode="tensor")
    params = sum(parameter.numel() for parameter in model.parameters())
    return Cost(params, 2 * counter.totals["papers"] / 1e9, 2 * counter.totals.total() / 1e9)


class _MultiplyAdds(TorchDispatchMode):
    """Sums multiply-adds under "papers" where the papers count them, and under "extra" where not."""

    def __init__(self) -> None:
        super().__init__()
        self.totals: Counter[str] = Counter()
        self._paused = False

    def count_by_definition(self, layer: nn.Module, kind: str) -> None:
        """Count a convolution by its kernel's size, whichever operators carry it out."""

        def pause(*_: Any) -> None:
            self._paused = True

        def resume(layer: Any, _: Any, output: Tensor) -> None:
            self._paused = False
            self.totals[kind] += output.numel() * layer.weight[0].numel()

        layer.register_forward_pre_hook(pause)
        layer.register_forward_hook(resume)

    def __torch_dispatch__(self, operator: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        output = operator(*args, **(kwargs or {}))
        if not self._paused:
            self.totals.update(_multiply_adds(operator.overloadpacket.__name__, args, output))
        return output


def _multiply_adds(operator: str, args: Any, output: Any) -> dict[str, int]:
    if operator == "convolution":
        x, weight, transposed = args[0], args[1], args[6]
        return {"papers": (x if transposed else output).numel() * math.prod(weight.shape[1:])}
    if operator == "deform_conv2d":
        return {"extra": output.numel() * math.prod(args[1].shape[1:])}
    if operator in ("mm", "addmm"):
        return {"papers": output.numel() * args[-1].shape[0]}
    if operator in ("bmm", "baddbmm"):
        return {"extra": output.numel() * args[-1].shape[1]}
    if operator.startswith("_scaled_dot_product"):
        queries, keys = args[:2]
        return {"extra": (queries.numel() + output[0].numel()) * keys.shape[-2]}
    return {}
