"""timm's Muon on hardware without bfloat16."""

from types import ModuleType
from typing import Any

import torch

from uav_mmyolo.compat.precision import fastest_dtype


def orthogonalise_in_native_precision(muon: ModuleType) -> None:
    """timm always uses bfloat16. Emulated, that takes longer than the rest of a training step."""
    orthogonalise = muon.zeropower_via_newtonschulz

    def in_native_precision(update: torch.Tensor, *args: Any, **kwargs: Any) -> torch.Tensor:
        if fastest_dtype(update.device) != torch.bfloat16:
            kwargs.setdefault("dtype", torch.float32)
        return orthogonalise(update, *args, **kwargs)

    muon.zeropower_via_newtonschulz = in_native_precision  # type: ignore[attr-defined]
