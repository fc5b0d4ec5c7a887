from pathlib import Path

import numpy as np
import pytest

from uav_mmyolo.datasets.records import NO_CLASS, BoxKind, ImageRecord
from uav_mmyolo.geometry.detections import Detections

SIZE_WH = 200, 160
KIND_SHARES = {
    BoxKind.OBJECT: 0.72,
    BoxKind.CROWD: 0.08,
    BoxKind.IGNORED_REGION: 0.1,
    BoxKind.OTHER: 0.04,
    BoxKind.UNSCORED: 0.06,
}


def corners(xywh):
    xywh = np.array(xywh, float).reshape(-1, 4)
    return np.hstack([xywh[:, :2], xywh[:, :2] + xywh[:, 2:]])


def make_record(rows, name="a"):
    """From (left, top, width, height, label, kind) rows."""
    rows = np.array(rows, float).reshape(-1, 6)
    labels, kinds = rows[:, 4].astype(np.int64), rows[:, 5].astype(np.uint8)
    return ImageRecord(Path(f"{name}.jpg"), name, SIZE_WH, corners(rows[:, :4]), labels, kinds)


def make_detections(rows):
    """From (left, top, width, height, label, score) rows."""
    rows = np.array(rows, float).reshape(-1, 6)
    return Detections(corners(rows[:, :4]), rows[:, 5], rows[:, 4].astype(np.int64))


def random_image(random, most_detections):
    """Boxes on a grid, so that IoUs tie and land on thresholds, heaped together and partly off the image."""
    step = random.choice([0.25, 0.5, 4, 8])
    sizes = random.choice([4, 8, 16, 32, 40, 96, 104], (4, 2))
    heaps = np.hstack([random.integers(-2, 24, (4, 2)) * 8, sizes])

    def near(boxes, count):
        moved = boxes[random.integers(len(boxes), size=count)] + step * random.integers(-1, 2, (count, 4))
        return np.hstack([moved[:, :2], moved[:, 2:].clip(min=0)])

    boxes = near(heaps, random.choice([0, 3, 12, 25]))
    boxes[:, 2:] = boxes[:, 2:].clip(min=1)
    kinds = random.choice(list(KIND_SHARES), len(boxes), p=list(KIND_SHARES.values()))
    classless = np.isin(kinds, [BoxKind.IGNORED_REGION, BoxKind.OTHER])
    labels = np.where(classless, NO_CLASS, random.choice(3, len(boxes), p=[0.7, 0.2, 0.1]))
    count = random.choice([0, most_detections // 4, most_detections, most_detections])
    scores = random.random(count).round(random.choice([1, 7]))
    guesses = random.choice(
        [0, 1, 3], count, p=[0.85, 0.1, 0.05]
    )  # Class 2 is never found, 3 never labelled.
    found = np.column_stack([near(np.vstack([boxes, heaps]), count), guesses, scores])
    return np.column_stack([boxes, labels, kinds]).tolist(), found.tolist()


@pytest.fixture(scope="session")
def record():
    return make_record


@pytest.fixture(scope="session")
def detected():
    return make_detections


@pytest.fixture(scope="session")
def random_split():
    """Seed -> (truth rows, detection rows) for each image, the records, and the detections. Four classes."""

    def make(seed, images=4, most_detections=30):
        random = np.random.default_rng(seed)
        rows = [random_image(random, most_detections) for _ in range(images)]
        records = [make_record(truth, f"{index:03}") for index, (truth, _) in enumerate(rows)]
        return rows, records, [make_detections(found) for _, found in rows]

    return make
