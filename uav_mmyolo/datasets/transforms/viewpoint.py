"""Showing an object from a slightly different viewpoint each time, so that it is not learnt by heart."""

from typing import Any

import cv2
import numpy as np
from mmengine.registry import TRANSFORMS

from uav_mmyolo.datasets.transforms.crops import clip_to_square
from uav_mmyolo.geometry.resizing import PAD_GREY


@TRANSFORMS.register_module()
class TiltCrop:
    """Turns and stretches a square crop about its middle, as a drone's roll and pitch would.

    A box follows the ellipse inside it. Following its corners would make it ever too large.

    Args:
        stretch: The greatest factor by which width over height changes, either way.
    """

    def __init__(self, degrees: float = 12, stretch: float = 1.3, probability: float = 0.8) -> None:
        self.degrees, self.stretch, self.probability = degrees, stretch, probability

    def __call__(self, results: dict[str, Any]) -> dict[str, Any]:
        if np.random.random() >= self.probability:
            return results
        side, xyxy = len(results["img"]), results["gt_bboxes"]
        turn = cv2.getRotationMatrix2D((0, 0), np.random.uniform(-self.degrees, self.degrees), 1)[:, :2]
        linear = turn * self.stretch ** (np.random.uniform(-0.5, 0.5) * np.array([1, -1]))
        middle = np.full(
            2, (side - 1) / 2
        )  # OpenCV counts from the first pixel's centre, boxes from its edge.
        matrix = np.c_[linear, middle - linear @ middle]
        results["img"] = cv2.warpAffine(results["img"], matrix, (side, side), borderValue=(PAD_GREY,) * 3)

        centres = ((xyxy[:, :2] + xyxy[:, 2:] - side) @ linear.T + side) / 2
        half_sizes = np.sqrt((xyxy[:, 2:] - xyxy[:, :2]) ** 2 @ linear.T**2) / 2
        moved = np.hstack([centres - half_sizes, centres + half_sizes])
        boxes = clip_to_square(moved, results["gt_bboxes_labels"], results["gt_ignore_flags"], side)
        results.update(gt_bboxes=boxes.xyxy, gt_bboxes_labels=boxes.labels, gt_ignore_flags=boxes.ignored)
        return results
