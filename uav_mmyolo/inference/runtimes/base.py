"""What every runtime offers."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from uav_mmyolo.geometry.detections import Detections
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
    def forward(self, rgb: np.ndarray, thresholds: Thresholds, alone: bool) -> Any:
        """Corners (B, priors, 4) and confidences (B, priors, classes) for uint8 images (B, H, W, 3).

        Args:
            thresholds: For networks that select their own boxes.
            alone: Use every core. Otherwise use one, as other threads are calling too.
        """

    def select(self, output: Any, thresholds: Thresholds) -> list[Detections]:
        """Each image's detections in `forward`'s output."""
        return [select_detections(xyxy, scores, **vars(thresholds)) for xyxy, scores in zip(*output)]
