"""What every runtime offers."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from uav_mmyolo.geometry.detections import Detections
from uav_mmyolo.geometry.resizing import pad_to_stride
from uav_mmyolo.geometry.suppression import select_detections
from uav_mmyolo.inference.card import ModelCard, Thresholds


class Runtime(ABC):
    """A network that several threads may call at once.

    Attributes:
        precision: The number type that its convolutions run in.
        batch_size: How many images of one size it best takes in one call.
    """

    name: str
    card: ModelCard
    precision: str = "float32"
    batch_size: int = 1

    @abstractmethod
    def forward(self, images: Sequence[np.ndarray], thresholds: Thresholds, alone: bool) -> Any:
        """Run the network on scaled BGR images of one size.

        Args:
            thresholds: For networks that select their own boxes.
            alone: Use every core. Otherwise use one, as other threads are calling too.
        """

    @abstractmethod
    def select(self, output: Any, thresholds: Thresholds) -> list[Detections]:
        """Each image's detections in `forward`'s output, best first."""


class DenseRuntime(Runtime):
    """A network that gives a box and confidences for every prior."""

    _has_run = False
    _first_run = threading.Lock()

    @abstractmethod
    def run(self, rgb: np.ndarray, alone: bool) -> list[np.ndarray]:
        """Corners (B, priors, 4) and confidences (B, priors, classes) for a `network_input`."""

    def forward(self, images: Sequence[np.ndarray], thresholds: Thresholds, alone: bool) -> list[np.ndarray]:
        rgb = network_input(images, self.card.stride)
        # OpenVINO's bindings set themselves up on first use, and deadlock if two threads arrive together.
        with self._first_run:
            if not self._has_run:
                output = self.run(rgb, alone)
                self._has_run = True
                return output
        return self.run(rgb, alone)

    def select(self, output: Any, thresholds: Thresholds) -> list[Detections]:
        return [select_detections(xyxy, scores, **vars(thresholds)) for xyxy, scores in zip(*output)]


def network_input(images: Sequence[np.ndarray], stride: int) -> np.ndarray:
    """(B, H, W, 3) uint8 RGB, padded, from BGR images of one size."""
    return np.stack([cv2.cvtColor(pad_to_stride(image, stride), cv2.COLOR_BGR2RGB) for image in images])
