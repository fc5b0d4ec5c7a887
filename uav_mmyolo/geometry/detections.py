"""The one type that holds what a detector found in an image."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Detections:
    """Boxes found in one image.

    Attributes:
        xyxy: (N, 4) float corners, in the pixels of the upright original.
        scores: (N,) float confidences.
        labels: (N,) integer class indices.
    """

    xyxy: np.ndarray
    scores: np.ndarray
    labels: np.ndarray

    @classmethod
    def empty(cls) -> "Detections":
        return cls(np.zeros((0, 4), np.float32), np.zeros(0, np.float32), np.zeros(0, np.int64))

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, rows: np.ndarray | slice) -> "Detections":
        return Detections(self.xyxy[rows], self.scores[rows], self.labels[rows])
