"""What a `Detector` returns for one image or frame."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from uav_mmyolo.geometry.detections import Detections

if TYPE_CHECKING:
    import supervision


@dataclass(frozen=True, eq=False)
class Prediction(Detections):
    """`Detections`, best first, with where they were found.

    Attributes:
        classes: The model's class names, which `labels` index.
        size_wh: Of the upright original.
        source: The file's path, or None for an array.
        frame: The place in a video, counted from 0, or None for an image.
    """

    classes: tuple[str, ...]
    size_wh: tuple[int, int]
    source: str | None = None
    frame: int | None = None

    @property
    def names(self) -> list[str]:
        return [self.classes[label] for label in self.labels.tolist()]

    def to_dict(self) -> dict[str, Any]:
        """A line of detections.jsonl."""
        xyxy, scores = self.xyxy.astype(float).round(2).tolist(), self.scores.astype(float).round(5).tolist()
        return {
            "source": self.source,
            "frame": self.frame,
            "width": self.size_wh[0],
            "height": self.size_wh[1],
            "detections": [
                {"xyxy": box, "score": score, "label": label, "name": name}
                for box, score, label, name in zip(xyxy, scores, self.labels.tolist(), self.names)
            ],
        }

    def to_supervision(self) -> "supervision.Detections":
        import supervision

        names = np.array(self.names, str)
        return supervision.Detections(
            self.xyxy, confidence=self.scores, class_id=self.labels, data={"class_name": names}
        )
