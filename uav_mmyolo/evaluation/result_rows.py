"""What both result formats hold for a detection, and what makes a row unusable."""

from collections.abc import Iterator, Sequence

import numpy as np

from uav_mmyolo.datasets.records import DataSet
from uav_mmyolo.errors import UserError
from uav_mmyolo.evaluation.columns import FARTHEST, best_first, finite_xywh_and_scores
from uav_mmyolo.geometry.detections import Detections

BOX_REMEDY = "A box is left, top, width and height in pixels, with no negative size."
SCORE_REMEDY = "A score lies from 0 to 1."
PROBLEMS_SHOWN = 10
CATEGORIES_SHOWN = 20


def result_rows(detections: Detections, dataset: DataSet) -> Iterator[tuple[list[float], float, int]]:
    """(xywh, score, category), best first, with every digit that scoring uses."""
    detections = best_first(detections)
    xywh, scores = finite_xywh_and_scores(detections.xyxy, detections.scores)
    return zip(xywh.tolist(), scores.tolist(), np.take(dataset.category_ids, detections.labels).tolist())


def bad_boxes(xywh: np.ndarray) -> np.ndarray:
    return ~(np.abs(xywh) < FARTHEST).all(axis=1) | (xywh[:, 2:] < 0).any(axis=1)


def bad_scores(scores: np.ndarray) -> np.ndarray:
    return ~((scores >= 0) & (scores <= 1))


def category_remedy(dataset: DataSet) -> str:
    names = [f"{category} {name}" for category, name in zip(dataset.category_ids, dataset.classes)]
    listed = ", ".join(names[:CATEGORIES_SHOWN])
    return f"Use the data set's categories: {listed}{'...' if len(names) > CATEGORIES_SHOWN else '.'}"


def bad_results(problems: Sequence[str]) -> UserError:
    more = [f"and {len(problems) - PROBLEMS_SHOWN:,} more."] if len(problems) > PROBLEMS_SHOWN else []
    return UserError("\n  ".join([*problems[:PROBLEMS_SHOWN], *more]))
