"""Distributed runs on CPUs. MMEngine assumes that every rank has a GPU."""

import contextlib
from collections.abc import Callable
from types import ModuleType
from typing import Any

import torch


def allow_cpu_ranks(dist_utils: ModuleType) -> None:
    def with_gloo_on_cpus(initialise: Callable[..., None]) -> Callable[..., None]:
        def initialise_anywhere(backend: str, **kwargs: Any) -> None:
            with contextlib.ExitStack() as restore:
                if not torch.cuda.is_available():
                    backend = "gloo" if backend == "nccl" else backend
                    restore.callback(setattr, torch.cuda, "set_device", torch.cuda.set_device)
                    torch.cuda.set_device = lambda device: None
                initialise(backend, **kwargs)

        return initialise_anywhere

    for launcher in ("_init_dist_pytorch", "_init_dist_slurm"):
        setattr(dist_utils, launcher, with_gloo_on_cpus(getattr(dist_utils, launcher)))


def allow_cpu_replicas(wrappers: ModuleType) -> None:
    wrapper_type = wrappers.MMDistributedDataParallel
    initialise = wrapper_type.__init__

    def initialise_anywhere(self: Any, module: torch.nn.Module, *args: Any, **kwargs: Any) -> None:
        if next(module.parameters()).device.type == "cpu":
            kwargs.pop("device_ids", None)
        initialise(self, module, *args, **kwargs)

    wrapper_type.__init__ = initialise_anywhere
