"""Muon (Jordan et al., 2024), from timm."""

from typing import Any

import torch
from mmengine.registry import OPTIMIZERS

_MIN_CHANNELS = 16


def _suits_muon(parameter: torch.Tensor) -> bool:
    return parameter.ndim > 1 and min(parameter.shape[:2]) >= _MIN_CHANNELS


@OPTIMIZERS.register_module(name="MuonWithAdamW")
def muon_with_adamw(
    params: list[dict[str, Any]], lr: float, adamw_lr: float, **settings: Any
) -> torch.optim.Optimizer:
    """Muon for inner layers. AdamW for the rest: scales, biases, and layers with few inputs or outputs."""
    from timm.optim import Muon

    groups = []
    for group in params:
        for by_muon in (True, False):
            if members := [parameter for parameter in group["params"] if _suits_muon(parameter) == by_muon]:
                groups.append({**group, "params": members, "use_fallback": not by_muon})
    ratio = adamw_lr / lr
    return Muon(groups, lr, nesterov=True, adjust_lr_fn="original", fallback_lr_scale=ratio, **settings)
