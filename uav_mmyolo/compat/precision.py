"""Mixed precision across devices and PyTorch versions."""

from types import ModuleType
from typing import Any

import torch


def fastest_dtype(device: torch.device) -> torch.dtype:
    """The type in which this hardware runs convolutions fastest. Emulated bfloat16 is slower than float32."""
    if device.type == "cuda":
        major, _ = torch.cuda.get_device_capability(device)
        return torch.bfloat16 if major >= 8 else torch.float16 if major == 7 else torch.float32
    has_bfloat16 = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)  # Since torch 2.5.
    return torch.bfloat16 if device.type == "cpu" and has_bfloat16() else torch.float32


def autocast(device: torch.device, dtype: torch.dtype) -> torch.autocast:
    """Run in `dtype`. With float32 this also suspends any autocast around it."""
    kind = "cuda" if device.type == "cuda" else "cpu"
    return torch.autocast(kind, enabled=False) if dtype == torch.float32 else torch.autocast(kind, dtype)


def autocast_dtype(tensor: torch.Tensor) -> torch.dtype:
    """The type in which a convolution on `tensor` would run right now."""
    if hasattr(torch, "get_autocast_dtype"):  # Since torch 2.4.
        kind = "cuda" if tensor.is_cuda else "cpu"
        return torch.get_autocast_dtype(kind) if torch.is_autocast_enabled(kind) else tensor.dtype
    if tensor.is_cuda:
        return torch.get_autocast_gpu_dtype() if torch.is_autocast_enabled() else tensor.dtype
    return torch.get_autocast_cpu_dtype() if torch.is_autocast_cpu_enabled() else tensor.dtype


def gradient_scaler(**settings: Any) -> Any:
    return getattr(torch.amp, "GradScaler", torch.cuda.amp.GradScaler)(**settings)  # Moved in torch 2.3.


def allow_cpu_amp(amp_wrapper: ModuleType) -> None:
    """`AmpOptimWrapper` asserts an accelerator, though it works on a CPU in bfloat16."""
    amp_wrapper.is_cuda_available = lambda: True  # type: ignore[attr-defined]
