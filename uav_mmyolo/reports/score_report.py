"""The tables and pictures that explain a split's scores."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from uav_mmyolo.datasets.images import read_image
from uav_mmyolo.datasets.records import DataSet, ImageRecord, Split
from uav_mmyolo.evaluation.mistakes import Verdict, find_mistakes
from uav_mmyolo.evaluation.scoring import Evaluation, headline_protocol
from uav_mmyolo.geometry.detections import Detections
from uav_mmyolo.reports.class_table import class_table
from uav_mmyolo.reports.drawing import draw_detections
from uav_mmyolo.reports.score_plots import plot_confusion, plot_pr_curves
from uav_mmyolo.reports.tables import text_table, write_table

WORST_IMAGES = 6
LONG_SIDES = 960, 2560  # Small images are enlarged, so that their boxes can be seen.
VERDICT_COLOURS = {
    Verdict.FOUND: (80, 255, 80),
    Verdict.MISSED: (60, 60, 255),
    Verdict.FALSE_ALARM: (0, 240, 255),
    Verdict.WRONG_CLASS: (255, 200, 0),
}


def write_score_report(
    out: Path, dataset: DataSet, split: Split, detections: Sequence[Detections], evaluation: Evaluation
) -> str:
    """Write classes.md, classes.csv, pr_curves.png, confusion.png and worst/*.jpg.

    Returns:
        The per-class table, for the terminal.
    """
    (out / "worst").mkdir(parents=True, exist_ok=True)
    header, rows = class_table(dataset, evaluation)
    write_table(out / "classes", header, rows)
    headline = headline_protocol(dataset.format)
    plot_pr_curves(out / "pr_curves.png", evaluation.protocols[headline], headline, dataset.classes)

    confidence = evaluation.operating_point.confidence
    mistakes = find_mistakes(split.records, detections, len(dataset.classes), confidence)
    plot_confusion(out / "confusion.png", mistakes.confusion, dataset.classes, confidence)
    for place, index in enumerate(mistakes.worst_images(WORST_IMAGES), 1):
        record = split.records[index]
        picture = _draw_verdicts(record, mistakes.verdicts[index])
        path = out / "worst" / f"{place}_{record.path.stem}.jpg"
        path.write_bytes(cv2.imencode(".jpg", picture)[1].tobytes())
    return text_table(header, rows)


def _draw_verdicts(record: ImageRecord, verdicts: Detections) -> np.ndarray:
    image, _ = read_image(record.path, int(np.clip(max(record.size_wh), *LONG_SIDES)))
    scale = max(image.shape[:2]) / max(record.size_wh)
    return draw_detections(
        image,
        Detections(verdicts.xyxy * scale, verdicts.scores, verdicts.labels),
        [verdict.name.lower().replace("_", " ") for verdict in Verdict],
        show_scores=False,
        colours=[VERDICT_COLOURS[verdict] for verdict in Verdict],
    )
