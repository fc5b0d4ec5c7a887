"""A whole split's boxes as flat columns, so that no protocol loops over images."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from uav_mmyolo.datasets.records import NO_CLASS, BoxKind, ImageRecord
from uav_mmyolo.geometry.boxes import xyxy_to_xywh
from uav_mmyolo.geometry.detections import Detections

FARTHEST = 1e9


@dataclass(frozen=True, eq=False)
class Boxes:
    """Boxes of many images.

    Attributes:
        xywh: (N, 4) float64.
        images: (N,) index of each box's image.
        labels: (N,) class indices, or NO_CLASS.
    """

    xywh: np.ndarray
    images: np.ndarray
    labels: np.ndarray

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def areas(self) -> np.ndarray:
        return self.xywh[:, 2] * self.xywh[:, 3]


@dataclass(frozen=True, eq=False)
class Truth(Boxes):
    """Labelled boxes, image by image.

    Attributes:
        kinds: (N,) BoxKind values.
        stated_areas: (N,) the areas that the labels give, NaN where they give none.
    """

    kinds: np.ndarray
    stated_areas: np.ndarray

    @classmethod
    def of(cls, records: Sequence[ImageRecord]) -> "Truth":
        return cls(
            xyxy_to_xywh(_joined([record.xyxy for record in records], np.float64)),
            np.repeat(np.arange(len(records)), np.array([len(record.labels) for record in records], int)),
            _joined([record.labels for record in records], np.int64),
            _joined([record.kinds for record in records], np.uint8),
            _joined(
                [np.full(len(r.labels), np.nan) if r.areas is None else r.areas for r in records], np.float64
            ),
        )

    @property
    def object_areas(self) -> np.ndarray:
        """What tells small objects from large. In COCO's own labels it is the area of the mask."""
        return np.where(np.isnan(self.stated_areas), self.areas, self.stated_areas)

    @property
    def has_class(self) -> np.ndarray:
        """Which boxes a detection of their class can match."""
        return (self.labels != NO_CLASS) & ~np.isin(self.kinds, [BoxKind.IGNORED_REGION, BoxKind.OTHER])


@dataclass(frozen=True, eq=False)
class Found(Boxes):
    """Detections by class, then by falling score. Equal scores keep the order of images and rows.

    Attributes:
        scores: (N,) float64.
        by_image: (N,) indices that list the detections image by image, each image in its given order.
    """

    scores: np.ndarray
    by_image: np.ndarray

    @classmethod
    def of(cls, detections: Sequence[Detections]) -> "Found":
        labels = _joined([found.labels for found in detections], np.int64)
        xywh, scores = finite_xywh_and_scores(
            _joined([found.xyxy for found in detections], np.float64),
            _joined([found.scores for found in detections], np.float64),
        )
        order = np.lexsort((-scores, labels))
        images = np.repeat(np.arange(len(detections)), np.array([len(found) for found in detections], int))
        by_image = np.empty_like(order)
        by_image[order] = np.arange(len(order))
        return cls(xywh.take(order, axis=0), images[order], labels[order], scores[order], by_image)


def best_first(detections: Detections) -> Detections:
    """Sorted by falling score. Equal scores keep their order."""
    if (detections.scores[1:] <= detections.scores[:-1]).all():
        return detections
    return detections[(-detections.scores).argsort(kind="stable")]


def finite_xywh_and_scores(xyxy: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Detections as they are scored and written, in float64. A diverged model's NaNs become false alarms."""
    xywh = xyxy_to_xywh(xyxy)
    xywh[~(np.abs(xywh) < FARTHEST)] = 0
    np.maximum(xywh[:, 2:], 0, out=xywh[:, 2:])
    return xywh, np.nan_to_num(scores.astype(np.float64), copy=False)


def spans(sorted_keys: np.ndarray, count: int) -> list[slice]:
    """Where each of the keys 0 to `count` - 1 lies."""
    edges = np.searchsorted(sorted_keys, np.arange(count + 1)).tolist()
    return [slice(start, stop) for start, stop in itertools.pairwise(edges)]


def run_starts(keys: np.ndarray) -> np.ndarray:
    """The index at which each run of equal keys begins."""
    changed = np.ones(len(keys), bool)
    changed[1:] = keys[1:] != keys[:-1]
    return np.flatnonzero(changed)


def places_in_runs(keys: np.ndarray) -> np.ndarray:
    """Each key's place in its run of equal keys: [7, 7, 7, 2, 2] gives [0, 1, 2, 0, 1]."""
    starts = run_starts(keys)
    return np.arange(len(keys)) - np.repeat(starts, np.diff(starts, append=len(keys)))


def _joined(arrays: list[np.ndarray], dtype: type) -> np.ndarray:
    return np.concatenate([np.zeros(0, dtype), *(array.ravel() for array in arrays)]).astype(
        dtype, copy=False
    )
