"""Dealing images out to batches and ranks, and packing a training batch."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import cv2
import numpy as np
import torch
from mmengine.dataset import DefaultSampler
from mmengine.registry import DATA_SAMPLERS, FUNCTIONS
from torch.utils.data import default_collate

from uav_mmyolo.datasets.dataset import Ticket
from uav_mmyolo.geometry.resizing import fitted_size


@DATA_SAMPLERS.register_module()
class SeededBatches:
    """An epoch's training batches, from the seed and the epoch's number alone.

    Ranks take turns, so together they see the batches that one process would. The last, short batch is
    topped up until it divides among the ranks and each has two images, which batch norms need.
    """

    def __init__(self, sampler: DefaultSampler, batch_size: int) -> None:
        self.sampler, self.batch_size = sampler, batch_size
        self.samples = len(sampler.dataset) * getattr(sampler.dataset, "samples_per_image", 1)
        self.images_per_batch = batch_size * sampler.world_size
        self.set_position(epoch=0, first_batch=0, closing=False)

    def set_position(self, epoch: int, first_batch: int, closing: bool) -> None:
        self.epoch, self.first_batch, self.closing = epoch, first_batch, closing

    def __len__(self) -> int:
        return math.ceil(self.samples / self.images_per_batch)

    def __iter__(self) -> Iterator[list[Ticket]]:
        count, rank, ranks = self.samples, self.sampler.rank, self.sampler.world_size
        generator = np.random.default_rng([self.sampler.seed, self.epoch])
        order = generator.permutation(count) if self.sampler.shuffle else np.arange(count)
        order %= len(self.sampler.dataset)
        seeds = generator.integers(2**32, size=count + self.images_per_batch)
        for start in range(self.first_batch * self.images_per_batch, count, self.images_per_batch):
            size = min(self.batch_size, max(2, math.ceil((count - start) / ranks)))
            places = range(start + rank * size, start + (rank + 1) * size)
            yield [Ticket(int(order[place % count]), int(seeds[place]), self.closing) for place in places]


@DATA_SAMPLERS.register_module()
class SameShapeBatches:
    """Validation batches that need no extra padding, and are the same for any number of ranks."""

    def __init__(self, sampler: DefaultSampler, batch_size: int) -> None:
        by_shape = defaultdict(list)
        for index, record in enumerate(sampler.dataset.records):
            by_shape[fitted_size(record.size_wh, 8192)].append(index)
        batches = [
            indices[start : start + batch_size]
            for indices in by_shape.values()
            for start in range(0, len(indices), batch_size)
        ]
        self._batches = batches[sampler.rank :: sampler.world_size]

    def __len__(self) -> int:
        return len(self._batches)

    def __iter__(self) -> Iterator[list[int]]:
        return iter(self._batches)


@FUNCTIONS.register_module()
def collate_training_batch(samples: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """Pack pipeline results of one size. No `PackDetInputs` is needed before it.

    Returns:
        `inputs`, (B, H, W, 3) uint8 RGB, and in `data_samples` rows of (image, label, x1, y1, x2, y2):
        the objects as `bboxes_labels`, and the regions to leave out of the loss as `ignored`.
    """
    images = default_collate([cv2.cvtColor(sample["img"], cv2.COLOR_BGR2RGB) for sample in samples])
    rows = []
    for index, sample in enumerate(samples):
        xyxy = np.asarray(getattr(sample["gt_bboxes"], "tensor", sample["gt_bboxes"]))
        rows.append(np.column_stack([np.full(len(xyxy), index), sample["gt_bboxes_labels"], xyxy]))
    boxes = torch.from_numpy(np.concatenate(rows)).float()
    ignored = torch.from_numpy(np.concatenate([sample["gt_ignore_flags"] for sample in samples])).bool()
    return {"inputs": images, "data_samples": {"bboxes_labels": boxes[~ignored], "ignored": boxes[ignored]}}
