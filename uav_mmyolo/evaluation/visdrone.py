"""The protocol of the VisDrone challenge's detection toolkit."""

from collections.abc import Sequence

import numpy as np

from uav_mmyolo.datasets.records import BoxKind
from uav_mmyolo.evaluation.columns import Found, Truth, places_in_runs, spans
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
from uav_mmyolo.geometry.boxes import xywh_to_xyxy

LIMITS = (1, 10, 100, 500)


def score_visdrone(
    truth: Truth, found: Found, pairs: Pairs, num_classes: int, sizes_wh: Sequence[tuple[int, int]]
) -> ProtocolResult:
    truth_kept, found_kept = outside_ignored_regions(truth, found, sizes_wh)
    rows = np.full(len(found), LIMITS[-1])
    survivors = found.by_image[found_kept[found.by_image]]
    rows[survivors] = places_in_runs(found.images[survivors])

    wanted, absorbing = truth.kinds == BoxKind.OBJECT, absorbs(truth)
    counted = truth_kept & (wanted | (truth.kinds == BoxKind.UNSCORED))
    objects = np.bincount(truth.labels[counted], minlength=num_classes)
    classes_of_images = np.unique(truth.images[counted] * num_classes + truth.labels[counted])
    weights = np.bincount(classes_of_images % num_classes, minlength=num_classes)

    class_ap = np.zeros((num_classes, len(IOU_THRESHOLDS)))
    precision = np.zeros((num_classes, len(RECALLS)))
    recalls: dict[str, float | None] = {}
    for limit in LIMITS:
        within = rows < limit
        allowed = pairs[truth_kept[pairs.truth] & within[pairs.found]].preferring(wanted)
        hits = np.zeros_like(class_ap)
        for level, threshold in enumerate(IOU_THRESHOLDS):
            matches = match_greedily(allowed, absorbing, threshold)
            hits[:, level] = np.bincount(truth.labels[matches.truth], wanted[matches.truth], num_classes)
            if limit == LIMITS[-1]:
                for label, curve in class_envelopes(found, matches, wanted, within, objects):
                    class_ap[label, level] = curve.sum() / objects[label]
                    if level == AT_50:
                        precision[label] = sample_precision(curve, objects[label])
        recalls[f"AR{limit}"] = class_mean(hits / objects.clip(min=1)[:, None], weights)
    return ProtocolResult(ap_scores(class_ap, weights) | recalls, objects, class_ap, precision)


def outside_ignored_regions(
    truth: Truth, found: Found, sizes_wh: Sequence[tuple[int, int]]
) -> tuple[np.ndarray, np.ndarray]:
    """Which labelled boxes, and which detections, have less than half of their area in ignored regions."""
    truth_kept, found_kept = np.ones(len(truth), bool), np.ones(len(found), bool)
    is_region = truth.kinds == BoxKind.IGNORED_REGION
    truth_spans = spans(truth.images, len(sizes_wh))
    found_spans = spans(found.images[found.by_image], len(sizes_wh))
    for image in np.unique(truth.images[is_region]).tolist():
        span, rows = truth_spans[image], found.by_image[found_spans[image]]
        labelled = truth.xywh[span]
        kept = ~_half_covered(
            np.vstack([labelled, found.xywh[rows]]), labelled[is_region[span]], sizes_wh[image]
        )
        truth_kept[span], found_kept[rows] = kept[: len(labelled)], kept[len(labelled) :]
    return truth_kept, found_kept


def _half_covered(xywh: np.ndarray, regions_xywh: np.ndarray, size_wh: tuple[int, int]) -> np.ndarray:
    """The toolkit paints a mask of pixels. Cells between the regions' edges give the same areas sooner."""
    regions = xywh_to_xyxy(_whole_pixels(regions_xywh))
    regions[:, :2] -= 1  # The toolkit counts pixels from 1 and includes both ends.
    regions = np.minimum(regions, np.tile(size_wh, 2))
    edges_x, edges_y = np.unique(regions[:, 0::2]), np.unique(regions[:, 1::2])
    masked = np.zeros((len(edges_y) - 1, len(edges_x) - 1))
    cells = zip(np.searchsorted(edges_x, regions[:, 0::2]), np.searchsorted(edges_y, regions[:, 1::2]))
    for (left, right), (top, bottom) in cells:
        masked[top:bottom, left:right] = 1

    x, y, w, h = _whole_pixels(xywh).T
    widths = np.diff(edges_x[:, None].clip(x, x + w), axis=0)
    heights = np.diff(edges_y[:, None].clip(y, y + h), axis=0)
    return 2 * ((masked @ widths) * heights).sum(axis=0) >= w * h


def _whole_pixels(xywh: np.ndarray) -> np.ndarray:
    return np.maximum(np.floor(xywh + 0.5), 1)
