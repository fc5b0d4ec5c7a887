"""From images to boxes."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from uav_mmyolo.datasets.images import read_image
from uav_mmyolo.geometry.detections import Detections
from uav_mmyolo.geometry.resizing import pad_to_stride
from uav_mmyolo.inference.prediction import Prediction
from uav_mmyolo.inference.runtimes import Runtime, open_runtime
from uav_mmyolo.inference.workers import count_workers, map_ahead

NO_LIMIT = 10_000_000


class Detector:
    def __init__(
        self,
        model: str | os.PathLike[str] | Runtime,
        conf: float = 0.25,
        *,
        tile: int | None = None,
        imgsz: int | None = None,
    ) -> None:
        self.runtime = model if isinstance(model, Runtime) else open_runtime(Path(model))
        self.card = replace(self.runtime.card, imgsz=imgsz or self.runtime.card.imgsz)
        self.thresholds = replace(self.card.scoring, min_score=conf, limit=NO_LIMIT, multi_label=False)
        self._pool = ThreadPoolExecutor(count_workers())

    def __call__(self, source: Path) -> Prediction:
        return self._detect(Path(source), alone=True)

    def stream(self, sources: Iterable[Path]) -> Iterator[Prediction]:
        return map_ahead(self._pool, lambda source: self._detect(source, alone=False), sources)

    def _detect(self, path: Path, alone: bool) -> Prediction:
        image, size_wh = read_image(path, self.card.imgsz)
        rgb = cv2.cvtColor(pad_to_stride(image, self.card.stride), cv2.COLOR_BGR2RGB)
        found: Detections = self.runtime.select(
            self.runtime.forward(rgb[None], self.thresholds, alone), self.thresholds
        )[0]
        scale = np.tile(np.divide(image.shape[1::-1], size_wh), 2).astype(np.float32)
        xyxy = (found.xyxy / scale).clip(0, np.tile(size_wh, 2).astype(np.float32))
        return Prediction(xyxy, found.scores, found.labels, self.card.classes, size_wh, str(path))
