"""Keeping every core busy with an image of its own.

That beats sharing one image among the cores: no core waits at a layer's end, or for the next file.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from typing import TypeVar

import cv2

from uav_mmyolo.launch import ranks_on_this_machine

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_WORKERS = 16  # Each holds an image, and all share Python's lock.


def count_workers() -> int:
    """This process's share of the cores. OpenCV's count heeds a container's quota."""
    return min(max(1, cv2.getNumberOfCPUs() // ranks_on_this_machine()), MAX_WORKERS)


def map_ahead(pool: Executor, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """As `pool.map`, but only a few items ahead of the caller, so that memory stays flat."""
    pending: deque[Future[Result]] = deque()
    ahead = count_workers() + 2
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
