"""Which detection takes which object. Only pairs that overlap are ever listed."""

from dataclasses import dataclass

import numpy as np

from uav_mmyolo.datasets.records import BoxKind
from uav_mmyolo.evaluation.columns import Boxes, Truth, run_starts
from uav_mmyolo.geometry.boxes import xywh_to_xyxy

IOU_THRESHOLDS = np.linspace(0.5, 0.95, 10)
CANDIDATES_AT_ONCE = 1 << 18
COLUMNS = 1 << 20  # Pixel columns in a sort key. Boxes farther right share the last one.
SLACK = 1e-3


@dataclass(frozen=True, eq=False)
class Pairs:
    """Detections and the labelled boxes that they overlap by half or more.

    Sorted by detection, and for each by preference: highest overlap first, on a tie the later box.

    Attributes:
        found: (P,) indices of detections. A lower index chooses earlier.
        truth: (P,) indices of labelled boxes.
        overlaps: (P,) IoU, or for a box that `absorbs` the share of the detection inside it.
    """

    found: np.ndarray
    truth: np.ndarray
    overlaps: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Pairs":
        if rows.dtype == bool:
            rows = np.flatnonzero(rows)
        return Pairs(self.found[rows], self.truth[rows], self.overlaps[rows])

    def preferring(self, wanted: np.ndarray) -> "Pairs":
        """The same pairs, with each detection trying the `wanted` boxes before any other."""
        return self[np.argsort(2 * self.found + ~wanted[self.truth], kind="stable")]


def absorbs(truth: Truth) -> np.ndarray:
    """Which boxes take any number of detections."""
    return truth.kinds != BoxKind.OBJECT


def find_pairs(truth: Truth, found: Boxes, eligible: np.ndarray, same_class: bool = True) -> Pairs:
    """Pair detections with the `eligible` labelled boxes of their image.

    A detection that overlaps a box by half has its centre inside it. So with detections sorted by
    their centre's column, a box's candidates are one short run.
    """
    classes = max(truth.labels.max(initial=0), found.labels.max(initial=0)) + 2

    def sort_keys(boxes: Boxes, x: np.ndarray) -> np.ndarray:
        groups = boxes.images * classes + boxes.labels + 1 if same_class else boxes.images
        return groups * COLUMNS + x.clip(0, COLUMNS - 1).astype(np.int64)

    keys = sort_keys(found, found.xywh[:, 0] + found.xywh[:, 2] / 2)
    by_column = np.argsort(keys)
    keys, centres_y = keys[by_column], (found.xywh[:, 1] + found.xywh[:, 3] / 2)[by_column]
    left, top, right, bottom = (xywh_to_xyxy(truth.xywh) + np.array([-1, -1, 1, 1]) * SLACK).T
    firsts = np.searchsorted(keys, sort_keys(truth, left))
    counts = (np.searchsorted(keys, sort_keys(truth, right), side="right") - firsts).clip(min=0) * eligible

    absorbing = absorbs(truth)
    parts = []
    for boxes in np.split(np.arange(len(truth)), run_starts(counts.cumsum() // CANDIDATES_AT_ONCE)[1:]):
        lengths = counts[boxes]
        places = np.arange(lengths.sum()) + np.repeat(firsts[boxes] - lengths.cumsum() + lengths, lengths)
        boxes, y = np.repeat(boxes, lengths), centres_y[places]
        inside = np.flatnonzero((y >= top[boxes]) & (y <= bottom[boxes]))
        boxes, candidates = boxes[inside], by_column[places[inside]]
        overlaps = _overlaps(found.xywh[candidates], truth.xywh[boxes], absorbing[boxes])
        enough = overlaps >= IOU_THRESHOLDS[0]
        parts.append((candidates[enough], boxes[enough], overlaps[enough]))
    pairs = Pairs(*map(np.concatenate, zip(*parts)))
    return pairs[np.lexsort((-pairs.truth, -pairs.overlaps, pairs.found))]


def match_greedily(pairs: Pairs, absorbing: np.ndarray, threshold: float) -> Pairs:
    """The pairs that result when each detection in turn takes its most preferred free box.

    All detections ask at once, a box keeps the earliest that has asked, and those turned away ask for
    their next choice. This deferred acceptance ends in the same matching as taking turns would.

    Args:
        absorbing: (boxes,) which labelled boxes stay free however many detections take them.
    """
    pairs = pairs[pairs.overlaps >= threshold]
    nobody = len(pairs.found)
    has_next = np.append(pairs.found[1:] == pairs.found[:-1], False)
    held = np.full(len(absorbing), nobody)  # Pairs are sorted, so the lower one has the earlier detection.
    absorbed = []
    asking = run_starts(pairs.found)
    while len(asking):
        settled = absorbing[pairs.truth[asking]]
        absorbed.append(asking[settled])
        asking = asking[~settled]
        boxes = pairs.truth[asking]
        before = held[boxes]
        np.minimum.at(held, boxes, asking)
        won = held[boxes] == asking
        refused = np.concatenate([asking[~won], before[won & (before != nobody)]])
        asking = refused[has_next[refused]] + 1
    return pairs[np.concatenate([held[held != nobody], *absorbed])]


def _overlaps(found_xywh: np.ndarray, truth_xywh: np.ndarray, absorbing: np.ndarray) -> np.ndarray:
    """Row by row. The operations come in pycocotools' order, so an IoU on a threshold falls the same way."""
    (x, y, w, h), (box_x, box_y, box_w, box_h) = found_xywh.T, truth_xywh.T
    shared = (np.minimum(x + w, box_x + box_w) - np.maximum(x, box_x)).clip(min=0)
    shared *= (np.minimum(y + h, box_y + box_h) - np.maximum(y, box_y)).clip(min=0)
    whole = np.where(absorbing, w * h, w * h + box_w * box_h - shared)
    return np.divide(shared, whole, out=np.zeros_like(shared), where=shared > 0)
