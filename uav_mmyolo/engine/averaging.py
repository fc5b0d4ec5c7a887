"""The moving average of the weights, which is what gets validated and saved."""

import copy
import math

import torch
from torch import Tensor, nn


def _floats(tensors: dict[str, Tensor]) -> list[Tensor]:
    return [tensor for tensor in tensors.values() if tensor.is_floating_point()]


class AveragedModel:
    """Follows a model once per optimiser step. MMEngine's hook would follow every batch, tensor by tensor.

    Args:
        ramp_steps: The decay rises to `decay` with this time constant, so early weights are soon forgotten.
    """

    def __init__(self, source: nn.Module, decay: float = 0.9999, ramp_steps: float = 2000) -> None:
        self.model = copy.deepcopy(source).eval().requires_grad_(False)
        self.decay, self.ramp_steps = decay, ramp_steps
        self._sources, self._averages = _floats(source.state_dict()), _floats(self.model.state_dict())

    def update(self, step: int) -> None:
        """Take in the source's weights after the `step`th optimiser step, counted from 1."""
        decay = self.decay * (1 - math.exp(-step / self.ramp_steps))
        torch._foreach_lerp_(self._averages, self._sources, 1 - decay)


class BufferGuard:
    """Undoes what a non-finite batch did to running statistics, which skipping the step would not."""

    def __init__(self, model: nn.Module) -> None:
        self._buffers = _floats(dict(model.named_buffers()))
        self._good = self._flattened()

    def _flattened(self) -> Tensor:
        return torch.cat([buffer.flatten() for buffer in self._buffers])

    def check(self, step_was_skipped: bool) -> None:
        current = self._flattened()
        if not step_was_skipped and current.isfinite().all():
            self._good = current
            return
        for buffer, good in zip(self._buffers, self._good.split([b.numel() for b in self._buffers])):
            buffer.copy_(good.view_as(buffer))
