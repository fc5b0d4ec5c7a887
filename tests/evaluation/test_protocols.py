"""Each protocol against an independent reference: pycocotools, or plain loops over its published rules."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from uav_mmyolo.datasets.records import BoxKind
from uav_mmyolo.evaluation import matching
from uav_mmyolo.evaluation.scoring import score_detections

CLASSES = 4
WIDTH, HEIGHT = 200, 160
THRESHOLDS = [percent / 100 for percent in range(50, 100, 5)]
LABEL, KIND, SCORE = 4, 5, 5


def overlap(found, box, over_detection=False):
    width = min(found[0] + found[2], box[0] + box[2]) - max(found[0], box[0])
    height = min(found[1] + found[3], box[1] + box[3]) - max(found[1], box[1])
    if width <= 0 or height <= 0:
        return 0
    shared, own = width * height, found[2] * found[3]
    return shared / (own if over_detection else own + box[2] * box[3] - shared)


def of_class(rows, label):
    return [row for row in rows if row[LABEL] == label]


def drop_ignored(truth, found):
    def rounded(box):
        return [max(1, math.floor(value + 0.5)) for value in box[:4]]

    mask = np.zeros((HEIGHT + 1, WIDTH + 1))  # Row and column 0 are unused.
    for x, y, w, h in (rounded(box) for box in truth if box[KIND] == BoxKind.IGNORED_REGION):
        mask[y : y + h + 1, x : x + w + 1] = 1

    def stays(box):
        x, y, w, h = rounded(box)
        return mask[y + 1 : y + h + 1, x + 1 : x + w + 1].sum() / (w * h) < 0.5

    return list(filter(stays, truth)), list(filter(stays, found))


def visdrone_outcomes(truth, found, threshold):
    """(score, hit) of each detection that counts."""
    free = [box for box in truth if box[KIND] == BoxKind.OBJECT]
    shields = [box for box in truth if box[KIND] != BoxKind.OBJECT]
    for row in sorted(found, key=lambda row: -row[SCORE]):
        iou, index = max(((overlap(row, box), index) for index, box in enumerate(free)), default=(0, 0))
        if iou >= threshold:
            del free[index]
            yield row[SCORE], True
        elif not any(overlap(row, box, over_detection=True) >= threshold for box in shields):
            yield row[SCORE], False


def slow_visdrone(images):
    images = [drop_ignored(*image) for image in images]
    ap, ar, weights = (
        np.zeros((CLASSES, 10)),
        {limit: np.zeros((CLASSES, 10)) for limit in (1, 10, 100, 500)},
        [],
    )
    for label in range(CLASSES):
        counts = [sum(box[KIND] != BoxKind.CROWD for box in of_class(truth, label)) for truth, _ in images]
        weights.append(np.count_nonzero(counts))
        for level, threshold in enumerate(THRESHOLDS if any(counts) else []):
            for limit in ar:
                outcomes = []
                for truth, found in images:
                    outcomes += visdrone_outcomes(
                        of_class(truth, label), of_class(found[:limit], label), threshold
                    )
                hits = [hit for _, hit in sorted(outcomes, key=lambda outcome: -outcome[0])]
                ar[limit][label, level] = sum(hits) / sum(counts)
            precision = np.cumsum(hits) / np.arange(1, len(hits) + 1)
            ap[label, level] = sum(precision[i:].max() for i, hit in enumerate(hits) if hit) / sum(counts)
    tables = {"AP": ap, "AP50": ap[:, :1], "AP75": ap[:, 5:6]} | {f"AR{limit}": ar[limit] for limit in ar}
    return {key: table.mean(axis=1) @ weights / max(1, sum(weights)) for key, table in tables.items()}


def yolo_outcomes(objects, found, threshold):
    taken = set()
    for row in sorted(found, key=lambda row: -row[SCORE]):
        iou, index = max(((overlap(row, box), index) for index, box in enumerate(objects)), default=(0, 0))
        hit = iou >= threshold and index not in taken
        if hit:
            taken.add(index)
        yield row[SCORE], hit


def slow_yolo(images):
    grid, ap, p, r = np.linspace(0, 1, 1000), [], [], []
    for label in range(CLASSES):
        objects = [
            [box for box in of_class(truth, label) if box[KIND] == BoxKind.OBJECT] for truth, _ in images
        ]
        if not any(objects):
            continue
        ap.append([0] * 10), p.append(0 * grid), r.append(0 * grid)
        for level, threshold in enumerate(THRESHOLDS):
            outcomes = []
            for boxes, (_, found) in zip(objects, images):
                outcomes += yolo_outcomes(boxes, of_class(found, label), threshold)
            if not outcomes:
                continue
            scores, hits = np.array(sorted(outcomes, key=lambda outcome: -outcome[0])).T
            recall, precision = (
                hits.cumsum() / sum(map(len, objects)),
                hits.cumsum() / np.arange(1, len(hits) + 1),
            )
            padded = np.array([1, *precision, 0])
            y = np.interp(
                np.linspace(0, 1, 101), [0, *recall, 1], [padded[i:].max() for i in range(len(padded))]
            )
            ap[-1][level] = sum((y[i] + y[i + 1]) / 200 for i in range(100))
            if level == 0:
                p[-1], r[-1] = (
                    np.interp(-grid, -scores, precision, left=1),
                    np.interp(-grid, -scores, recall, left=0),
                )
    if not ap:
        return dict.fromkeys(["P", "R", "AP50", "AP"], 0)
    ap, p, r = np.array(ap), np.array(p), np.array(r)
    f1 = (2 * p * r / (p + r + 1e-16)).mean(axis=0).tolist()
    f1 = [f1[0]] * 50 + f1 + [f1[-1]] * 50
    best = np.argmax([math.fsum(f1[i : i + 101]) for i in range(1000)])
    return {"P": p[:, best].mean(), "R": r[:, best].mean(), "AP50": ap[:, 0].mean(), "AP": ap.mean()}


def with_pycocotools(images):
    def indexed(boxes):
        coco = COCO()
        coco.dataset = {
            "images": [{"id": image} for image in range(len(images))],
            "categories": [{"id": label} for label in range(CLASSES)],
            "annotations": [
                {"id": number, "image_id": image, "category_id": int(row[LABEL]), "bbox": row[:4]}
                | {"area": row[2] * row[3], "iscrowd": int(crowd), "score": row[SCORE]}
                for number, (image, row, crowd) in enumerate(boxes, 1)
            ],
        }
        coco.createIndex()
        return coco

    labelled = [(image, row, row[KIND]) for image, (truth, _) in enumerate(images) for row in truth]
    labelled = [box for box in labelled if box[2] in (BoxKind.OBJECT, BoxKind.CROWD)]
    found = [(image, row, False) for image, (_, rows) in enumerate(images) for row in rows]
    evaluator = COCOeval(indexed(labelled), indexed(found), "bbox")
    evaluator.params.maxDets = [1, 100, 500]
    evaluator.evaluate()
    evaluator.accumulate()
    precision = evaluator.eval["precision"][..., -1]

    def mean(values, otherwise):
        return values[values > -1].mean() if (values > -1).any() else otherwise

    overall = {"AP": precision[..., 0], "AP50": precision[0, ..., 0], "AP75": precision[5, ..., 0]}
    sized = {key: mean(precision[..., area], None) for area, key in enumerate(["APs", "APm", "APl"], 1)}
    return {key: mean(values, 0) for key, values in overall.items()} | sized


REFERENCES = {"visdrone": slow_visdrone, "coco": with_pycocotools, "yolo": slow_yolo}


@pytest.mark.parametrize("protocol", REFERENCES)
@given(seed=st.integers(0, 2**32))
def test_awkward_boxes_score_as_in_the_reference(random_split, protocol, seed):
    rows, records, detections = random_split(seed)
    scores = score_detections(records, detections, CLASSES, keep_row_order=True).scores
    assert scores[protocol] == pytest.approx(REFERENCES[protocol](rows), abs=1e-9)


@pytest.mark.parametrize("protocol", REFERENCES)
def test_more_than_500_rows_in_small_chunks(random_split, protocol, monkeypatch):
    monkeypatch.setattr(matching, "CANDIDATES_AT_ONCE", 50)
    rows, records, detections = random_split(2, images=3, most_detections=800)
    assert any(record.objects.any() and len(found) == 800 for record, found in zip(records, detections))
    scores = score_detections(records, detections, CLASSES, keep_row_order=True).scores
    assert scores[protocol] == pytest.approx(REFERENCES[protocol](rows), abs=1e-9)
