"""Predicting a split, on one rank or several, and scoring it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np
from tqdm import tqdm

from uav_mmyolo.datasets.classes import match_classes
from uav_mmyolo.datasets.fingerprints import find_seen
from uav_mmyolo.datasets.records import DataSet, ImageRecord, Split
from uav_mmyolo.datasets.validation import read_split
from uav_mmyolo.errors import UserError
from uav_mmyolo.evaluation.scoring import Evaluation, score_detections
from uav_mmyolo.geometry.detections import Detections
from uav_mmyolo.inference.detector import Detector
from uav_mmyolo.inference.runtimes import Runtime, open_runtime
from uav_mmyolo.launch import is_launched

BOXES_PER_OBJECT = 3
SEEN_LIST = "seen_in_training.txt"


@dataclass(frozen=True, eq=False)
class SplitResult:
    """`detections` has the data's labels. An evaluation is None where there are no objects to score.

    Attributes:
        seen: The images that the model was trained on.
        unseen_evaluation: Of the other images alone, if any were seen.
    """

    dataset: DataSet
    split: Split
    detections: list[Detections]
    evaluation: Evaluation | None
    seen: Sequence[ImageRecord] = ()
    unseen_evaluation: Evaluation | None = None

    @property
    def scores(self) -> dict[str, dict[str, float | None]]:
        """With seen images, each protocol also has `seen_share`, and `unseen_AP` and its like."""
        scores = self.evaluation.scores if self.evaluation else {}
        if not self.seen:
            return scores
        unseen = self.unseen_evaluation.scores if self.unseen_evaluation else {}
        return {
            protocol: {
                **own,
                "seen_share": len(self.seen) / len(self.split.records),
                **{f"unseen_{key}": unseen.get(protocol, {}).get(key) for key in own},
            }
            for protocol, own in scores.items()
        }


def detection_limit(max_per_img: int, records: Sequence[ImageRecord]) -> int:
    """A config's cap on boxes per image, raised so that it costs no score in the most crowded one."""
    return max(max_per_img, *(BOXES_PER_OBJECT * int(record.objects.sum()) for record in records))


def score_model(
    model: Path | Runtime,
    data: Path | None = None,
    split: str = "val",
    tile: int = 0,
    imgsz: int | None = None,
) -> SplitResult:
    """Predict a split as validation does during training, and score it. Nothing is written.

    In a process group the ranks share the images, and each gets the whole result.

    Args:
        model: A checkpoint, which runs in float32, an exported model, or a runtime that is already open.
        data: The data set's folder. By default, the one that the model was trained on.
        tile: As `Detector`'s, but never automatic.
    """
    runtime = model if isinstance(model, Runtime) else open_runtime(model, float32=True)
    dataset, chosen = read_split(data or _training_data(runtime), split)
    to_data_label = match_classes(runtime.card.classes, dataset.classes)
    detector = Detector(runtime, tile=tile, imgsz=imgsz)
    scoring = runtime.card.scoring
    detector.thresholds = replace(scoring, limit=detection_limit(scoring.limit, chosen.records))

    rank, ranks = _rank_and_ranks()
    paths = [record.path for record in chosen.records[rank::ranks]]
    progress = tqdm(detector.stream(paths), "Predicting", len(paths), unit="image", disable=rank > 0)
    detections = [Detections(found.xyxy, found.scores, to_data_label[found.labels]) for found in progress]
    if ranks > 1:
        from mmengine.dist import all_gather_object

        shares = all_gather_object(detections)
        detections = [shares[index % ranks][index // ranks] for index in range(len(chosen.records))]
    return _scored(dataset, chosen, detections, runtime.card.training_images)


def _scored(
    dataset: DataSet, split: Split, detections: list[Detections], training_images: str | None
) -> SplitResult:
    def evaluate(included: np.ndarray) -> Evaluation | None:
        records, found = list(compress(split.records, included)), list(compress(detections, included))
        has_objects = any(record.objects.any() for record in records)
        return score_detections(records, found, len(dataset.classes)) if has_objects else None

    evaluation = evaluate(np.ones(len(detections), bool))
    if evaluation is None or not training_images:
        return SplitResult(dataset, split, detections, evaluation)
    is_seen = find_seen(training_images, [record.path for record in split.records])
    seen = list(compress(split.records, is_seen))
    return SplitResult(dataset, split, detections, evaluation, seen, evaluate(~is_seen) if seen else None)


def _training_data(runtime: Runtime) -> Path:
    root = runtime.card.data_root
    if root is None or not Path(root).exists():
        reason = f"{root}, which the model was trained on, is absent" if root else "The model names no data"
        raise UserError(f"{reason}. Give the data set's folder with --data.")
    return Path(root)


def _rank_and_ranks() -> tuple[int, int]:
    if not is_launched():  # An exported model then needs no torch.
        return 0, 1
    from mmengine.dist import get_dist_info

    return get_dist_info()


def write_outputs(out: Path, result: SplitResult) -> str:
    """Write result files and, if it was scored, reports. Returns the per-class table, or nothing."""
    from uav_mmyolo.evaluation.results import write_results
    from uav_mmyolo.reports.score_report import write_score_report  # Loads Matplotlib.

    write_results(out, result.dataset, result.split, result.detections)
    if result.evaluation is None:
        return ""
    if result.seen:
        (out / SEEN_LIST).write_bytes(b"".join(os.fsencode(record.path) + b"\n" for record in result.seen))
    return write_score_report(out, result.dataset, result.split, result.detections, result.evaluation)
