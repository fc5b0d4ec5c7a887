"""Scoring a split's detections under all three protocols."""

from collections.abc import Sequence
from dataclasses import dataclass

from uav_mmyolo.datasets.records import NO_CLASS, ImageRecord
from uav_mmyolo.evaluation.coco import score_coco
from uav_mmyolo.evaluation.columns import Found, Truth, best_first
from uav_mmyolo.evaluation.curves import ProtocolResult
from uav_mmyolo.evaluation.matching import find_pairs
from uav_mmyolo.evaluation.visdrone import score_visdrone
from uav_mmyolo.evaluation.yolo import OperatingPoint, score_yolo
from uav_mmyolo.geometry.detections import Detections


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Each protocol's result, and the confidence at which `yolo` reads P and R."""

    protocols: dict[str, ProtocolResult]
    operating_point: OperatingPoint

    @property
    def scores(self) -> dict[str, dict[str, float | None]]:
        """{protocol: {key: fraction of 1}}. APs, APm or APl is None when no object has that size."""
        return {name: result.scores for name, result in self.protocols.items()}


def headline_protocol(format: str) -> str:
    """The protocol to quote for a data set of this format."""
    return "visdrone" if format == "visdrone" else "coco"


def score_detections(
    records: Sequence[ImageRecord],
    detections: Sequence[Detections],
    num_classes: int,
    *,
    keep_row_order: bool = False,
) -> Evaluation:
    """Score each record's detections. The order of the images does not matter.

    Args:
        keep_row_order: Let `visdrone`'s limits take each image's first rows, as the challenge does with
            a submitted file, instead of its best.
    """
    if len(records) != len(detections):
        raise ValueError(f"detections for {len(detections)} images cannot be scored on {len(records)}")
    # Equal scores rank by image id, as in pycocotools.
    images = sorted(zip(records, detections), key=lambda image: _id_order(image[0].image_id))
    truth = Truth.of([record for record, _ in images])
    found = Found.of([rows if keep_row_order else best_first(rows) for _, rows in images])
    if not ((found.labels >= NO_CLASS) & (found.labels < num_classes)).all():
        raise ValueError(f"a detection's label is not one of the {num_classes} classes")

    pairs = find_pairs(truth, found, eligible=truth.has_class)
    yolo, operating_point = score_yolo(truth, found, pairs, num_classes)
    protocols = {
        "visdrone": score_visdrone(
            truth, found, pairs, num_classes, [record.size_wh for record, _ in images]
        ),
        "coco": score_coco(truth, found, pairs, num_classes),
        "yolo": yolo,
    }
    return Evaluation(protocols, operating_point)


def _id_order(image_id: int | str) -> tuple[bool, int | str]:
    return isinstance(image_id, str), image_id
