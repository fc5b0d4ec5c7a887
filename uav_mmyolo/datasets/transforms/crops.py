"""Small crops around objects, in place of padded mosaics."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from mmengine.registry import TRANSFORMS

from uav_mmyolo.datasets.dataset import DetectionDataset, TrainingBoxes
from uav_mmyolo.datasets.records import ImageRecord
from uav_mmyolo.geometry.resizing import PAD_GREY, fitted_size, paste_scaled

_MIN_VISIBLE_SHARE = 0.4
_LARGE_OBJECT_QUANTILE, _CROP_PER_LARGE_OBJECT = 0.95, 1.5


@TRANSFORMS.register_module()
class ObjectCrop:
    """A square from a frame whose long side is `imgsz`. It loads its own image, so it comes first.

    An object that is mostly outside the square is left out of the loss.

    Args:
        min_size: The square's side. It grows for a data set whose objects would not fit.
        zoom: The least and the greatest scale.
        on_object: How often the square is placed over an object, drawn from the whole data set.
            Half as often when it is the turn of an image without objects.
        balance: 0 draws every object alike, and 1 every class.
    """

    def __init__(
        self,
        imgsz: int,
        min_size: int = 192,
        zoom: tuple[float, float] = (0.7, 1.4),
        on_object: float = 0.95,
        balance: float = 0.5,
    ) -> None:
        self.imgsz, self.size, self.zoom = imgsz, min_size, zoom
        self.on_object, self.balance = on_object, balance

    def adapt_to(self, records: Sequence[ImageRecord]) -> tuple[int, int]:
        """Index the objects. Returns the square's side, and how many squares cover an average frame."""
        counts = [record.objects.sum() for record in records]
        sizes_wh = np.array([record.size_wh for record in records])
        labels = np.concatenate([record.labels[record.objects] for record in records])
        corners = np.concatenate([record.xyxy[record.objects] for record in records]).reshape(-1, 2, 2)
        self._images = np.repeat(np.arange(len(records)), counts)
        self._centres = corners.mean(1) / sizes_wh[self._images]
        self._cumulative_odds = np.cumsum(np.bincount(labels)[labels] ** -float(self.balance))

        scales = self.imgsz / sizes_wh.max(1)
        if len(labels):
            long_sides = np.ptp(corners, axis=1).max(1) * scales[self._images]
            needed = _CROP_PER_LARGE_OBJECT * np.quantile(long_sides, _LARGE_OBJECT_QUANTILE)
            largest_class = max(np.median(long_sides[labels == label]) for label in np.unique(labels))
            self.size = max(self.size, needed, _CROP_PER_LARGE_OBJECT * largest_class)
        self.size = min(self.imgsz, 32 * math.ceil(self.size / 32))
        return self.size, max(1, round(np.mean(sizes_wh.prod(1) * scales**2) / self.size**2))

    def __call__(self, results: dict[str, Any]) -> dict[str, Any]:
        dataset: DetectionDataset = results["dataset"]
        index, centre = results["sample_idx"], None
        is_background = not dataset.records[index].objects.any()  # Given to be learnt as such.
        if len(self._images) and np.random.random() < self.on_object / (2 if is_background else 1):
            drawn = np.searchsorted(self._cumulative_odds, np.random.random() * self._cumulative_odds[-1])
            index, centre = int(self._images[drawn]), self._centres[drawn]
        original_wh = dataset.records[index].size_wh
        scale = np.exp(np.random.uniform(*np.log(self.zoom)))
        size_wh = np.multiply(fitted_size(original_wh, self.imgsz), scale)
        corner = self._place_frame(size_wh, centre)

        image = np.full((self.size, self.size, 3), PAD_GREY, np.uint8)
        left, top, right, bottom = np.r_[corner, corner + size_wh].clip(0, self.size).round().astype(int)
        if right > left and bottom > top:
            frame = dataset.frames.read(index, self.imgsz)
            paste_scaled(frame, image[top:bottom, left:right], corner - (left, top), scale)
        boxes = dataset.boxes(index)
        moved = boxes.xyxy * np.tile(size_wh / original_wh, 2) + np.tile(corner, 2)
        xyxy, labels, ignored = clip_to_square(moved, boxes.labels, boxes.ignored, self.size)
        results.update(img=image, img_shape=image.shape[:2])
        results.update(gt_bboxes=xyxy, gt_bboxes_labels=labels, gt_ignore_flags=ignored)
        return results

    def _place_frame(self, size_wh: np.ndarray, centre: np.ndarray | None) -> np.ndarray:
        """The frame's top-left corner in the square. `centre`, a share of the frame, lands inside it."""
        spare = self.size - size_wh
        if centre is None:
            return np.random.random(2) * spare
        corner = np.random.uniform(0.15, 0.85, 2) * self.size - centre * size_wh
        return corner.clip(np.minimum(spare, 0), np.maximum(spare, 0))


def clip_to_square(xyxy: np.ndarray, labels: np.ndarray, ignored: np.ndarray, side: int) -> TrainingBoxes:
    """Drop the boxes outside a crop, and ignore those that are mostly outside."""
    clipped = xyxy.clip(0, side)
    area, whole_area = ((box[:, 2:] - box[:, :2]).prod(1) for box in (clipped, xyxy))
    ignored, kept = ignored | (area < _MIN_VISIBLE_SHARE * whole_area), area > 0
    return TrainingBoxes(clipped[kept].astype(np.float32), labels[kept], ignored[kept])
