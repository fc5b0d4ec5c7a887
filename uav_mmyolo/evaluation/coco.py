"""The protocol of pycocotools, with 500 detections for each image and class."""

import numpy as np

from uav_mmyolo.datasets.records import BoxKind
from uav_mmyolo.evaluation.columns import Found, Truth, places_in_runs
from uav_mmyolo.evaluation.curves import (
    AT_50,
    RECALLS,
    ProtocolResult,
    ap_scores,
    class_envelopes,
    class_mean,
    sample_precision,
)
from uav_mmyolo.evaluation.matching import IOU_THRESHOLDS, Pairs, absorbs, match_greedily

LIMIT = 500
ANY_AREA = (0, np.inf)
AREAS = {"APs": (0, 32**2), "APm": (32**2, 96**2), "APl": (96**2, np.inf)}  # Both ends are included.


def score_coco(truth: Truth, found: Found, pairs: Pairs, num_classes: int) -> ProtocolResult:
    by_image = np.argsort(found.images, kind="stable")
    within = np.empty(len(found), bool)
    within[by_image] = places_in_runs((found.images * (num_classes + 1) + found.labels)[by_image]) < LIMIT
    pairs = pairs[within[pairs.found] & (truth.kinds != BoxKind.UNSCORED)[pairs.truth]]
    absorbing = absorbs(truth)

    def curves(smallest: float, largest: float) -> tuple[np.ndarray, np.ndarray]:
        """(classes,) objects of that area, and (classes, thresholds, recalls) precision on them."""
        wanted = ~absorbing & (truth.object_areas >= smallest) & (truth.object_areas <= largest)
        punished = within & (found.areas >= smallest) & (found.areas <= largest)
        objects = np.bincount(truth.labels[wanted], minlength=num_classes)
        preferred = pairs.preferring(wanted)
        precision = np.zeros((num_classes, len(IOU_THRESHOLDS), len(RECALLS)))
        for level, threshold in enumerate(IOU_THRESHOLDS):
            matches = match_greedily(preferred, absorbing, threshold)
            for label, curve in class_envelopes(found, matches, wanted, punished, objects):
                precision[label, level] = sample_precision(curve, objects[label])
        return objects, precision

    objects, precision = curves(*ANY_AREA)
    class_ap = precision.mean(axis=2)
    scores = ap_scores(class_ap, objects > 0)
    for key, areas in AREAS.items():
        sized_objects, sized_precision = curves(*areas)
        scores[key] = class_mean(sized_precision, sized_objects > 0) if sized_objects.any() else None
    return ProtocolResult(scores, objects, class_ap, precision[:, AT_50])
