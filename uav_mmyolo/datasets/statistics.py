"""Counts and sizes of a split's scored objects."""

from dataclasses import dataclass

import numpy as np

from uav_mmyolo.datasets.records import Split


@dataclass(frozen=True, eq=False)
class SplitStatistics:
    """Of scored objects only.

    Attributes:
        per_class: (classes,) objects of each class.
        per_image: (images,) objects in each image.
        sizes: (objects,) square root of each box's area, as a fraction of its image's long side.
    """

    per_class: np.ndarray
    per_image: np.ndarray
    sizes: np.ndarray

    @classmethod
    def of(cls, split: Split, num_classes: int) -> "SplitStatistics":
        records = split.records
        masks = [record.objects for record in records]
        objects = np.concatenate(masks)
        xyxy = np.concatenate([record.xyxy for record in records])[objects]
        labels = np.concatenate([record.labels for record in records])[objects]
        per_image = np.array([np.count_nonzero(mask) for mask in masks])
        long_sides = np.repeat([max(record.size_wh) for record in records], per_image)
        sizes = np.sqrt((xyxy[:, 2:] - xyxy[:, :2]).prod(axis=1)) / long_sides
        return cls(np.bincount(labels, minlength=num_classes), per_image, sizes)
