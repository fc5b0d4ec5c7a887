"""A run's memory: reusing it, and saying what to lower when it runs out."""

import copy
import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil
import torch

from uav_mmyolo.compat.precision import autocast
from uav_mmyolo.errors import UserError
from uav_mmyolo.launch import ranks_on_this_machine

_REMEDY = "Lower --batch-size (gradients are still summed to the same nominal batch), or else --imgsz."
_SYMPTOMS = ("out of memory", "can't allocate memory", "not enough memory", "insufficient memory")

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # From glibc's malloc.h.


def keep_freed_memory() -> None:
    """glibc returns each large tensor to the kernel, which then zeroes it again: a third of a CPU step."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_MAX, 0)
        mallopt(_M_TRIM_THRESHOLD, -1)


@contextmanager
def naming_the_remedy() -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        if isinstance(error, MemoryError) or any(symptom in str(error).lower() for symptom in _SYMPTOMS):
            raise UserError(f"Out of memory. {_REMEDY}") from error
        raise


def _usable_bytes() -> int:
    container_limit = Path("/sys/fs/cgroup/memory.max")
    limit = container_limit.read_text().strip() if container_limit.exists() else "max"
    return psutil.virtual_memory().total if limit == "max" else min(psutil.virtual_memory().total, int(limit))


def refuse_batch_beyond_ram(model: Any, pixels_per_batch: int, dtype: torch.dtype) -> None:
    """On a CPU, Linux would kill the run without a word. So weigh what a small batch keeps for backward."""
    probe, images = copy.deepcopy(model).train(), torch.zeros(2, 3, 320, 320)
    kept: dict[int, int] = {}

    def weigh(tensor: torch.Tensor) -> torch.Tensor:
        if tensor.ndim and len(tensor) == len(images):  # Not the weights.
            kept[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
        return tensor.detach()

    with torch.autograd.graph.saved_tensors_hooks(weigh, lambda t: t), autocast(images.device, dtype):
        probe.extract_feat(images)
    needed = sum(kept.values()) / images[:, 0].numel() * pixels_per_batch
    needed *= ranks_on_this_machine()
    if needed > (installed := _usable_bytes()):
        raise UserError(
            f"Out of memory: training needs over {needed / 2**30:.0f} GiB, and this machine has "
            f"{installed / 2**30:.0f}. {_REMEDY}"
        )
