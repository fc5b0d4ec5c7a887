"""The protocol of Ultralytics 8.3, which fills the two papers' tables."""

from dataclasses import dataclass

import numpy as np

from uav_mmyolo.datasets.records import BoxKind
from uav_mmyolo.evaluation.columns import Found, Truth, run_starts, spans
from uav_mmyolo.evaluation.curves import AT_50, RECALLS, ProtocolResult, class_mean, envelope
from uav_mmyolo.evaluation.matching import IOU_THRESHOLDS, Pairs

CONFIDENCES = np.linspace(0, 1, 1000)
SMOOTHING_RADIUS = 50


@dataclass(frozen=True, eq=False)
class OperatingPoint:
    """The confidence with the best mean F1 at IoU 0.5, and the (classes,) precision and recall there."""

    confidence: float
    precision: np.ndarray
    recall: np.ndarray


def score_yolo(
    truth: Truth, found: Found, pairs: Pairs, num_classes: int
) -> tuple[ProtocolResult, OperatingPoint]:
    wanted = truth.kinds == BoxKind.OBJECT
    objects = np.bincount(truth.labels[wanted], minlength=num_classes)
    hits = _hits(pairs[wanted[pairs.truth]], len(found))

    curves = np.zeros((num_classes, len(IOU_THRESHOLDS), len(RECALLS)))
    precision_at, recall_at = np.zeros((2, num_classes, len(CONFIDENCES)))
    for label, span in enumerate(spans(found.labels, num_classes)):
        if not objects[label] or span.start == span.stop:
            continue
        tried = np.arange(1, span.stop - span.start + 1)
        for level, level_hits in enumerate(hits[:, span]):
            right = level_hits.cumsum()
            precision, recall = right / tried, right / objects[label]
            best_precision = envelope(np.concatenate([[1], precision, [0]]))
            curves[label, level] = np.interp(RECALLS, np.concatenate([[0], recall, [1]]), best_precision)
            if level == AT_50:
                precision_at[label] = np.interp(-CONFIDENCES, -found.scores[span], precision, left=1)
                recall_at[label] = np.interp(-CONFIDENCES, -found.scores[span], recall, left=0)

    class_ap = (curves[..., 1:] + curves[..., :-1]).mean(axis=2) / 2  # Trapezoids.
    present = objects > 0
    best = _best_f1(precision_at[present], recall_at[present]) if present.any() else 0
    point = OperatingPoint(float(CONFIDENCES[best]), precision_at[:, best], recall_at[:, best])
    columns = {"P": point.precision, "R": point.recall, "AP50": class_ap[:, AT_50], "AP": class_ap}
    scores: dict[str, float | None] = {key: class_mean(values, present) for key, values in columns.items()}
    return ProtocolResult(scores, objects, class_ap, curves[:, AT_50]), point


def _hits(pairs: Pairs, num_detections: int) -> np.ndarray:
    """(thresholds, detections). A detection asks for one object only, which takes the best score."""
    pairs = pairs[run_starts(pairs.found)]
    pairs = pairs[np.argsort(pairs.truth, kind="stable")]
    hits = np.zeros((len(IOU_THRESHOLDS), num_detections), bool)
    for level, threshold in enumerate(IOU_THRESHOLDS):
        close = pairs[pairs.overlaps >= threshold]
        hits[level, close.found[run_starts(close.truth)]] = True
    return hits


def _best_f1(precision: np.ndarray, recall: np.ndarray) -> int:
    """The place in CONFIDENCES where the smoothed mean of (classes, confidences) F1 peaks."""
    f1 = (2 * precision * recall / (precision + recall + 1e-16)).mean(axis=0)
    window = np.ones(2 * SMOOTHING_RADIUS + 1) / (2 * SMOOTHING_RADIUS + 1)
    return int(np.convolve(np.pad(f1, SMOOTHING_RADIUS, mode="edge"), window, mode="valid").argmax())
