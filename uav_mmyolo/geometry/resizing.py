"""Scaling an image to a model's input size, and its boxes back. Training and prediction share it."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from uav_mmyolo.geometry.detections import Detections

PAD_GREY = 114


def fitted_size(size_wh: tuple[int, int], long_side: int) -> tuple[int, int]:
    """The size with the same aspect ratio whose longer side is `long_side`."""
    scale = long_side / max(size_wh)
    return max(1, round(size_wh[0] * scale)), max(1, round(size_wh[1] * scale))


def resize(image: np.ndarray, size_wh: tuple[int, int]) -> np.ndarray:
    """Resize so that tiny objects survive: bilinear sampling alone skips pixels beyond a factor of 2."""
    while image.shape[1] >= 2 * size_wh[0] and image.shape[0] >= 2 * size_wh[1]:
        halved = (image.shape[1] + 1) // 2, (image.shape[0] + 1) // 2
        image = cv2.resize(image, halved, interpolation=cv2.INTER_LINEAR)
    if (image.shape[1], image.shape[0]) == size_wh:
        return image
    return cv2.resize(image, size_wh, interpolation=cv2.INTER_LINEAR)


def paste_scaled(image: np.ndarray, target: np.ndarray, corner: np.ndarray, scale: float) -> None:
    """Fill `target` with what it shows of the scaled `image`, whose top-left corner lies at `corner`."""
    # OpenCV's coordinates are those of pixel centres, and boxes' those of pixel edges.
    x, y = corner + (scale - 1) / 2
    matrix = np.array([[scale, 0, x], [0, scale, y]])
    target[:] = cv2.warpAffine(image, matrix, target.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def pad_to_stride(image: np.ndarray, stride: int) -> np.ndarray:
    """Pad right and bottom with grey, so that box coordinates need no offset."""
    bottom, right = -image.shape[0] % stride, -image.shape[1] % stride
    return cv2.copyMakeBorder(image, 0, bottom, 0, right, cv2.BORDER_CONSTANT, value=(PAD_GREY,) * 3)


def place_in_window(found: Detections, image_wh: Sequence[int], window: Iterable[int]) -> Detections:
    """From a scaled image's pixels to those of the `window` that it shows. Boxes in padding are dropped."""
    x1, y1, x2, y2 = map(int, window)
    scale = np.array([image_wh[0] / (x2 - x1), image_wh[1] / (y2 - y1)] * 2, np.float32)
    low, high = np.array([[x1, y1] * 2, [x2, y2] * 2], np.float32)
    xyxy = (found.xyxy / scale + low).clip(low, high)
    return Detections(xyxy, found.scores, found.labels)[(xyxy[:, 2:] > xyxy[:, :2]).all(1)]
