"""Precision-recall curves, and what a protocol reports."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from uav_mmyolo.evaluation.columns import Found, spans
from uav_mmyolo.evaluation.matching import Pairs

RECALLS = np.linspace(0, 1, 101)
AT_50, AT_75 = 0, 5  # Places in IOU_THRESHOLDS.


@dataclass(frozen=True, eq=False)
class ProtocolResult:
    """One protocol's verdict. A class without objects has zeros, and takes no part in `scores`.

    Attributes:
        scores: Fractions of 1. Only APs, APm and APl can be None: no object has that size.
        objects: (classes,) how many objects the protocol counts.
        class_ap: (classes, 10) AP at each of IOU_THRESHOLDS.
        precision: (classes, 101) precision at IoU 0.5, at each of RECALLS.
    """

    scores: dict[str, float | None]
    objects: np.ndarray
    class_ap: np.ndarray
    precision: np.ndarray


def class_mean(values: np.ndarray, weights: np.ndarray) -> float:
    """The weighted mean over classes of (classes,) or (classes, thresholds) values. 0 without weights."""
    return float(np.average(values, axis=0, weights=weights).mean()) if weights.any() else 0.0


def ap_scores(class_ap: np.ndarray, weights: np.ndarray) -> dict[str, float | None]:
    columns = {"AP": class_ap, "AP50": class_ap[:, AT_50], "AP75": class_ap[:, AT_75]}
    return {key: class_mean(values, weights) for key, values in columns.items()}


def envelope(precision: np.ndarray) -> np.ndarray:
    """At each point, the best precision from there on."""
    return np.maximum.accumulate(precision[::-1])[::-1]


def class_envelopes(
    found: Found, matches: Pairs, wanted: np.ndarray, punished: np.ndarray, objects: np.ndarray
) -> Iterator[tuple[int, np.ndarray]]:
    """Each class that has objects, with the precision envelope at each of its hits.

    Args:
        wanted: (boxes,) which labelled boxes make a hit. A match with another counts neither way.
        punished: (detections,) which detections are false alarms if they match nothing.
        objects: (classes,) counts.
    """
    hits = np.sort(matches.found[wanted[matches.truth]])
    false_alarms = punished.copy()
    false_alarms[matches.found] = False
    false_alarms = np.flatnonzero(false_alarms)
    earlier = np.searchsorted(false_alarms, hits)
    of_earlier_classes = np.searchsorted(false_alarms, np.searchsorted(found.labels, np.arange(len(objects))))
    for label, span in enumerate(spans(found.labels[hits], len(objects))):
        if objects[label]:
            right = np.arange(1, span.stop - span.start + 1)
            yield label, envelope(right / (right + earlier[span] - of_earlier_classes[label]))


def sample_precision(precision_at_hits: np.ndarray, objects: int) -> np.ndarray:
    """(101,) the precision with which each of RECALLS is first reached, or 0 if it never is."""
    recall = np.arange(1, len(precision_at_hits) + 1) / objects
    return np.append(precision_at_hits, 0)[np.searchsorted(recall, RECALLS)]
