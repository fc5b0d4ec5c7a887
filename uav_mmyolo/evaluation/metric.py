"""The three protocols as one MMEngine metric."""

from collections.abc import Sequence
from typing import Any

from mmengine.dist import all_gather_object
from mmengine.evaluator import BaseMetric
from mmengine.registry import METRICS

from uav_mmyolo.evaluation.scoring import score_detections
from uav_mmyolo.geometry.detections import Detections


@METRICS.register_module()
class ProtocolMetric(BaseMetric):
    """Scores `DetectionDataset`'s samples. Keys are `protocol/score`; undefined scores are left out."""

    default_prefix = ""

    def process(self, data_batch: Any, data_samples: Sequence[dict[str, Any]]) -> None:
        for sample in data_samples:
            columns = (
                sample["pred_instances"][name].cpu().numpy() for name in ("bboxes", "scores", "labels")
            )
            self.results.append((sample["record"], Detections(*columns)))

    def evaluate(self, size: int) -> dict[str, float]:
        # Ranks may hold different numbers of images, or the same image twice. Upstream assumes neither.
        by_image = {pair[0].image_id: pair for part in all_gather_object(self.results) for pair in part}
        self.results.clear()
        return self.compute_metrics(list(by_image.values()))

    def compute_metrics(self, results: list[Any]) -> dict[str, float]:
        records, detections = zip(*results)
        evaluation = score_detections(records, detections, len(self.dataset_meta["classes"]))
        return {
            f"{protocol}/{key}": float(value)
            for protocol, scores in evaluation.scores.items()
            for key, value in scores.items()
            if value is not None
        }
