"""One picture to detect in, whether it comes from a file, a video or the caller's memory."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import cv2
import numpy as np

from uav_mmyolo.datasets.images import as_bytes, check_image, read_image
from uav_mmyolo.errors import UserError
from uav_mmyolo.geometry.resizing import fitted_size, resize

_TO_BGR = {1: cv2.COLOR_GRAY2BGR, 4: cv2.COLOR_BGRA2BGR}


@dataclass(frozen=True, eq=False)
class Frame:
    """An image file is decoded only on demand, by whichever thread asks and no finer than it asks.

    Attributes:
        content: An image file, or (H, W, 3) uint8 upright BGR pixels.
        source: The image or video file, if any.
        index: The place in a video. Likewise `rate`, its frames per second.
    """

    content: Path | np.ndarray
    source: Path | None = None
    index: int | None = None
    rate: Fraction | None = None

    @classmethod
    def of_array(cls, image: np.ndarray) -> "Frame":
        """From grey, BGR or BGRA pixels of 8 or 16 bits, as OpenCV reads them."""
        channels = 1 if image.ndim == 2 else image.shape[2] if image.ndim == 3 else 0
        if channels not in (1, 3, 4) or image.dtype not in (np.uint8, np.uint16) or not image.size:
            raise UserError(
                f"An array of {image.dtype} with shape {image.shape} is no image. "
                "Give uint8 or uint16 pixels: (H, W) grey, (H, W, 3) BGR or (H, W, 4) BGRA."
            )
        # Always a copy, as a camera loop may refill its array before a worker has read it.
        image = image.copy() if channels == 3 else cv2.cvtColor(image, _TO_BGR[channels])
        return cls(as_bytes(image) if image.dtype == np.uint16 else image)

    def measure(self) -> tuple[int, int]:
        """The upright (width, height)."""
        if isinstance(self.content, Path):
            return check_image(self.content)
        return self.content.shape[1], self.content.shape[0]

    def read(self, long_side: int | None = None) -> np.ndarray:
        if isinstance(self.content, Path):
            return read_image(self.content, long_side)[0]
        return resize(self.content, fitted_size(self.measure(), long_side)) if long_side else self.content
