"""What a detector gets wrong at one confidence: misses, false alarms and wrong classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from uav_mmyolo.datasets.records import BoxKind, ImageRecord
from uav_mmyolo.evaluation.columns import Found, Truth, spans
from uav_mmyolo.evaluation.matching import IOU_THRESHOLDS, absorbs, find_pairs, match_greedily
from uav_mmyolo.evaluation.visdrone import outside_ignored_regions
from uav_mmyolo.geometry.boxes import xywh_to_xyxy
from uav_mmyolo.geometry.detections import Detections


class Verdict(IntEnum):
    FOUND = 0
    MISSED = 1
    FALSE_ALARM = 2
    WRONG_CLASS = 3


@dataclass(frozen=True, eq=False)
class Mistakes:
    """A split judged at one confidence.

    Attributes:
        confusion: (classes + 1, classes + 1) counts by [labelled, detected] class. The last is background.
        verdicts: For each image, its missed objects and its detections, with a Verdict as the label.
    """

    confusion: np.ndarray
    verdicts: list[Detections]

    def worst_images(self, count: int) -> list[int]:
        """Indices of the images with the most mistakes, worst first. Faultless ones are left out."""
        wrong = np.array([np.count_nonzero(boxes.labels != Verdict.FOUND) for boxes in self.verdicts])
        return [index for index in np.argsort(-wrong, kind="stable")[:count].tolist() if wrong[index]]


def find_mistakes(
    records: Sequence[ImageRecord], detections: Sequence[Detections], num_classes: int, confidence: float
) -> Mistakes:
    """Match at IoU 0.5 within each class, then match what is left across classes.

    Whatever lies in an ignored region, or on a crowd of its class, is no mistake.
    """
    truth = Truth.of(records)
    found = Found.of([rows[rows.scores >= confidence] for rows in detections])
    truth_kept, found_kept = outside_ignored_regions(truth, found, [record.size_wh for record in records])
    wanted = truth_kept & (truth.kinds == BoxKind.OBJECT)
    missed = wanted.copy()
    verdicts = np.where(found_kept, Verdict.FALSE_ALARM, -1)
    confusion = np.zeros((num_classes + 1, num_classes + 1), np.int64)

    for verdict, eligible in ((Verdict.FOUND, truth_kept & truth.has_class), (Verdict.WRONG_CLASS, missed)):
        pairs = find_pairs(truth, found, eligible, same_class=verdict == Verdict.FOUND)
        pairs = pairs[verdicts[pairs.found] == Verdict.FALSE_ALARM].preferring(wanted)
        matches = match_greedily(pairs, absorbs(truth), IOU_THRESHOLDS[0])
        verdicts[matches.found] = np.where(wanted[matches.truth], verdict, -1)
        matches = matches[wanted[matches.truth]]
        missed[matches.truth] = False
        np.add.at(confusion, (truth.labels[matches.truth], found.labels[matches.found]), 1)
    confusion[:-1, -1] = np.bincount(truth.labels[missed], minlength=num_classes)
    confusion[-1, :-1] = np.bincount(found.labels[verdicts == Verdict.FALSE_ALARM], minlength=num_classes)

    judged = verdicts >= 0
    images = np.concatenate([found.images[judged], truth.images[missed]])
    by_image = np.argsort(images, kind="stable")
    boxes = Detections(
        xywh_to_xyxy(np.vstack([found.xywh[judged], truth.xywh[missed]])),
        np.concatenate([found.scores[judged], np.ones(missed.sum())]),
        np.concatenate([verdicts[judged], np.full(missed.sum(), Verdict.MISSED)]),
    )[by_image]
    return Mistakes(confusion, [boxes[span] for span in spans(images[by_image], len(records))])
