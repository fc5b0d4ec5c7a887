"""Time all three protocols together against pycocotools' one, and compare their `coco` AP.

    python benchmarks/scoring.py --data VISDRONE [--results FOLDER]

The detections are the given result files, or else seeded copies of the labels, moved and mislabelled.
"""

import argparse
import contextlib
import io
import time
import tracemalloc
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from uav_mmyolo.datasets.readers import read_dataset
from uav_mmyolo.datasets.records import ImageRecord
from uav_mmyolo.evaluation.scoring import score_detections
from uav_mmyolo.evaluation.visdrone_results import read_visdrone_results
from uav_mmyolo.geometry.boxes import xyxy_to_xywh
from uav_mmyolo.geometry.detections import Detections
from uav_mmyolo.reports.tables import Cell, markdown_table

RANDOM = np.random.default_rng(0)


def noisy_detections(record: ImageRecord, count: int, num_classes: int) -> Detections:
    if not record.objects.any():
        return Detections.empty()
    rows = RANDOM.choice(np.flatnonzero(record.objects), count)
    sizes = np.tile(xyxy_to_xywh(record.xyxy[rows])[:, 2:], 2)
    xyxy = record.xyxy[rows] + sizes * RANDOM.uniform(-0.3, 0.3, (count, 4))
    labels = np.where(
        RANDOM.random(count) < 0.7, record.labels[rows], RANDOM.integers(num_classes, size=count)
    )
    return Detections(xyxy, np.sort(RANDOM.random(count))[::-1], labels)


def crowded_record(image_id: int, objects: int) -> ImageRecord:
    corners = RANDOM.uniform(0, 1900, (objects, 2))
    xyxy = np.hstack([corners, corners + RANDOM.uniform(8, 60, (objects, 2))])
    return ImageRecord(
        Path(), image_id, (2000, 2000), xyxy, np.zeros(objects, int), np.zeros(objects, np.uint8)
    )


def as_coco(images: Sequence[Detections], num_classes: int) -> COCO:
    boxes = [
        {"image_id": image, "category_id": label, "bbox": xywh, "area": xywh[2] * xywh[3], "score": score}
        for image, rows in enumerate(images)
        for xywh, score, label in zip(
            xyxy_to_xywh(rows.xyxy).tolist(), rows.scores.tolist(), rows.labels.tolist()
        )
    ]
    coco = COCO()
    coco.dataset = {
        "images": [{"id": image} for image in range(len(images))],
        "categories": [{"id": label} for label in range(num_classes)],
        "annotations": [box | {"id": number, "iscrowd": 0} for number, box in enumerate(boxes, 1)],
    }
    coco.createIndex()
    return coco


def time_pycocotools(
    records: Sequence[ImageRecord], detections: Sequence[Detections], num_classes: int
) -> tuple[float, float]:
    """Seconds, not counting its loading and indexing, and AP."""
    truth = [Detections(r.xyxy, np.ones(len(r.labels)), r.labels)[r.objects] for r in records]
    with contextlib.redirect_stdout(io.StringIO()):
        evaluator = COCOeval(as_coco(truth, num_classes), as_coco(detections, num_classes), "bbox")
        evaluator.params.maxDets = [1, 100, 500]
        start = time.perf_counter()
        evaluator.evaluate()
        evaluator.accumulate()
    precision = evaluator.eval["precision"][..., 0, -1]
    return time.perf_counter() - start, precision[precision > -1].mean()


def measure(
    records: Sequence[ImageRecord], detections: Sequence[Detections], num_classes: int, with_peer: bool
) -> list[Cell]:
    tracemalloc.start()
    score_detections(records, detections, num_classes)
    megabytes = tracemalloc.get_traced_memory()[1] // 10**6
    tracemalloc.stop()
    start = time.perf_counter()
    scores = score_detections(records, detections, num_classes).scores
    seconds = time.perf_counter() - start
    cells: list[Cell] = [sum(map(len, detections)), megabytes, seconds]
    if not with_peer:
        return [*cells, None, None, None]
    peer_seconds, peer_ap = time_pycocotools(records, detections, num_classes)
    return [*cells, peer_seconds, round(peer_seconds / seconds), f"{abs(scores['coco']['AP'] - peer_ap):.0e}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="a VisDrone folder with a val split")
    parser.add_argument("--results", type=Path, help="a folder of result files for that split")
    args = parser.parse_args()
    dataset = read_dataset(args.data, ["val"])
    split, num_classes = dataset.split("val"), len(dataset.classes)
    records = split.records
    if args.results:
        found = read_visdrone_results(args.results, dataset, split)
    else:
        found = [noisy_detections(record, 300, num_classes) for record in records]

    crowds = [crowded_record(image, 3000) for image in range(2)]
    many = [replace(records[image % len(records)], image_id=image) for image in range(5000)]
    cases = {
        "4 val images": (records[:4], found[:4], True),
        f"{len(records)} val images": (records, found, True),
        "2 images of 3,000 objects": (crowds, [noisy_detections(r, 6000, num_classes) for r in crowds], True),
        "val repeated to 5,000 images": (many, [found[image % len(found)] for image in range(5000)], False),
    }
    rows = [[name, *measure(truth, boxes, num_classes, peer)] for name, (truth, boxes, peer) in cases.items()]
    header = [
        "Input",
        "Detections",
        "Peak MB",
        "All three, s",
        "pycocotools, s",
        "Times faster",
        "AP differs by",
    ]
    print(markdown_table(header, rows, decimals=3))


if __name__ == "__main__":
    main()
