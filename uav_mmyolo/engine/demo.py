"""The whole path on drawn scenes: make data, train, score, draw."""

from pathlib import Path

import cv2
import numpy as np

from uav_mmyolo.datasets.images import read_image
from uav_mmyolo.datasets.synthetic import draw_dataset
from uav_mmyolo.engine.testing import SplitResult, score_model, write_outputs
from uav_mmyolo.engine.training import run_options, train
from uav_mmyolo.geometry.detections import Detections
from uav_mmyolo.reports.drawing import draw_detections
from uav_mmyolo.reports.sheets import save_sheet

_ZOOM = 3


def run_demo(folder: Path) -> SplitResult:
    """Fill the empty `folder`. The result is of test images, which chose neither weights nor epoch."""
    draw_dataset(folder / "data", {"train": 256, "val": 32, "test": 64})
    run = train("darfcb_yolov8n_demo", run_options(data=folder / "data"), work_dir=folder)
    result = score_model(run.work_dir / "best.pth", split="test")
    (folder / "test").mkdir()
    write_outputs(folder / "test", result)
    shown = zip(result.split.records[:6], result.detections)
    pictures = [_picture(record.path, found, result.dataset.classes) for record, found in shown]
    save_sheet(folder / "detections.jpg", pictures, columns=3)
    return result


def _picture(path: Path, found: Detections, classes: tuple[str, ...]) -> np.ndarray:
    image = cv2.resize(read_image(path)[0], None, fx=_ZOOM, fy=_ZOOM, interpolation=cv2.INTER_CUBIC)
    zoomed = Detections(found.xyxy * _ZOOM, found.scores, found.labels)
    return draw_detections(image, zoomed[found.scores >= 0.25], classes)
