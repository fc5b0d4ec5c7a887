"""Joining the other ranks of a distributed run."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch.distributed
from mmengine.dist import init_dist, is_distributed


@contextmanager
def joined_ranks(launcher: str | None, backend: str = "nccl", **settings: object) -> Iterator[str]:
    """Join the process group, if there is one to join, and give the launcher's name.

    Args:
        launcher: As MMEngine names it. None recognises torchrun by its variables.
    """
    launcher = launcher or ("pytorch" if "TORCHELASTIC_RUN_ID" in os.environ else "none")
    joins = launcher != "none" and not is_distributed()
    if joins:
        init_dist(launcher, backend, **settings)
    yield launcher
    if joins:  # Not after an error: it could wait for ranks that wait for us.
        torch.distributed.destroy_process_group()
