"""Colour augmentations and the flip, in OpenCV alone."""

from typing import Any

import cv2
import numpy as np
from mmengine.registry import TRANSFORMS


@TRANSFORMS.register_module()
class JitterHSV:
    """MMYOLO's `YOLOv5HSVRandomAug`, with one look-up in place of splitting and merging the channels."""

    def __init__(self, hue: float = 0.015, saturation: float = 0.7, value: float = 0.4) -> None:
        self.ranges = np.array([hue, saturation, value])

    def __call__(self, results: dict[str, Any]) -> dict[str, Any]:
        table = np.arange(256)[:, None] * (np.random.uniform(-1, 1, 3) * self.ranges + 1)
        table[:, 0] %= 180
        hsv = cv2.cvtColor(results["img"], cv2.COLOR_BGR2HSV)
        cv2.LUT(hsv, table.clip(0, 255).astype(np.uint8)[None], dst=hsv)
        results["img"] = cv2.cvtColor(hsv, cv2.COLOR_HSV2BGR, dst=hsv)
        return results


@TRANSFORMS.register_module()
class ShuffleChannels:
    """Repaints the scene, so that a class of few objects is not known by their colours."""

    def __init__(self, probability: float = 0.4) -> None:
        self.probability = probability

    def __call__(self, results: dict[str, Any]) -> dict[str, Any]:
        if np.random.random() < self.probability:
            results["img"] = results["img"].take(np.random.permutation(3), 2)
        return results


@TRANSFORMS.register_module()
class RareEffects:
    """Blur, median blur, grey and CLAHE, each with `probability`. MMYOLO needs albumentations for them."""

    def __init__(self, probability: float = 0.01) -> None:
        self.probability = probability

    def __call__(self, results: dict[str, Any]) -> dict[str, Any]:
        image = results["img"]
        blur, median, grey, equalise = np.random.random(4) < self.probability
        if blur:
            image = cv2.blur(image, (int(np.random.choice([3, 5, 7])),) * 2)
        if median:
            image = cv2.medianBlur(image, int(np.random.choice([3, 5, 7])))
        if grey:
            image = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
        if equalise:
            lab = cv2.cvtColor(image, cv2.COLOR_BGR2LAB)
            lab[..., 0] = cv2.createCLAHE(np.random.uniform(1, 4), (8, 8)).apply(lab[..., 0])
            image = cv2.cvtColor(lab, cv2.COLOR_LAB2BGR)
        results["img"] = image
        return results


@TRANSFORMS.register_module()
class FlipHorizontally:
    """Upstream's flip leaves a reversed view, which is several times slower to copy into a batch."""

    def __init__(self, probability: float = 0.5) -> None:
        self.probability = probability

    def __call__(self, results: dict[str, Any]) -> dict[str, Any]:
        if np.random.random() < self.probability:
            results["img"] = cv2.flip(results["img"], 1)
            xyxy = results["gt_bboxes"]
            xyxy[:, [0, 2]] = results["img"].shape[1] - xyxy[:, [2, 0]]
        return results
