"""From a detector's dense output to its detections."""

import cv2
import numpy as np

from uav_mmyolo.geometry.detections import Detections


def select_detections(
    xyxy: np.ndarray,
    scores: np.ndarray,
    min_score: float,
    iou_threshold: float,
    limit: int,
    multi_label: bool,
) -> Detections:
    """The best `limit` boxes that survive non-maximum suppression within their class, best first.

    Args:
        xyxy: (priors, 4) corners.
        scores: (priors, classes) confidences.
        multi_label: Whether a prior may give a box to each of its classes, or to its best alone.
    """
    flat_scores = scores.ravel()
    candidates = np.flatnonzero(flat_scores > min_score)
    if not multi_label:
        priors, labels = np.divmod(candidates, scores.shape[1])
        distinct, place = np.unique(priors, return_inverse=True)
        candidates = candidates[labels == scores[distinct].argmax(1)[place]]
    candidates = candidates[np.argsort(-flat_scores[candidates], kind="stable")]
    # Only a better box can suppress a box, so the tail matters only if the head yields too few.
    examined = 2 * limit
    while True:
        priors, labels = np.divmod(candidates[:examined], scores.shape[1])
        found = Detections(xyxy[priors], flat_scores[candidates[:examined]], labels)
        kept = _survivors(found, iou_threshold)
        if len(kept) >= limit or examined >= len(candidates):
            return found[kept[:limit]]
        examined *= 2


def _survivors(found: Detections, iou_threshold: float) -> np.ndarray:
    xywh = np.hstack([found.xyxy[:, :2], found.xyxy[:, 2:] - found.xyxy[:, :2]]).astype(np.float64)
    survives = np.zeros(len(found), bool)
    for label in np.unique(found.labels):
        rows = np.flatnonzero(found.labels == label)
        kept = cv2.dnn.NMSBoxes(xywh[rows], found.scores[rows], 0, iou_threshold)  # type: ignore[arg-type]
        survives[rows[np.asarray(kept, int)]] = True
    return np.flatnonzero(survives)
