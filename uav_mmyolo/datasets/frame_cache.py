"""Decoded and scaled frames on disk, which the operating system keeps in memory once for all processes."""

import contextlib
import shutil
import uuid
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from uav_mmyolo.datasets.images import read_image
from uav_mmyolo.datasets.records import ImageRecord
from uav_mmyolo.geometry.resizing import fitted_size


class FrameCache:
    """Keeps the first frames that fit into the budget, from the first time that any process reads them.

    Args:
        folder: Shared by all workers and ranks of a run. None keeps nothing.
        gigabytes: The budget. It is also held to half of the free disk, which checkpoints need.
    """

    def __init__(self, records: Sequence[ImageRecord], folder: Path | None, gigabytes: float) -> None:
        self._records, self._folder = records, folder
        self._budget = 0.0
        if folder is not None:
            folder.mkdir(parents=True, exist_ok=True)
            self._budget = min(gigabytes * 2**30, shutil.disk_usage(folder).free / 2)
        self._capacities: dict[int, int] = {}

    def read(self, index: int, long_side: int) -> np.ndarray:
        """What `read_image` gives for this record."""
        record = self._records[index]
        if self._folder is None or index >= self.capacity(long_side):
            return read_image(record.path, long_side)[0]
        path = self._folder / f"{index}-{long_side}"
        with contextlib.suppress(FileNotFoundError):
            width, height = fitted_size(record.size_wh, long_side)
            # Mapped, so that a crop reads only its own rows. Writing to it leaves the file as it is.
            return np.asarray(np.memmap(path, np.uint8, "c", shape=(height, width, 3)))
        frame = read_image(record.path, long_side)[0]
        partial = path.with_suffix(f".{uuid.uuid4().hex}")
        try:
            partial.write_bytes(frame.tobytes())
            partial.replace(path)
        except OSError:  # A full disk only costs speed.
            partial.unlink(missing_ok=True)
        return frame

    def capacity(self, long_side: int) -> int:
        """How many of the frames are kept."""
        if long_side not in self._capacities:
            sizes = [3 * np.prod(fitted_size(record.size_wh, long_side)) for record in self._records]
            self._capacities[long_side] = int(np.searchsorted(np.cumsum(sizes), self._budget, "right"))
        return self._capacities[long_side]
