"""Times our assigner, MMYOLO's and Ultralytics' on the same real training batches.

python benchmarks/assigner.py --data VISDRONE [--checkpoint best.pth]
"""

import argparse
import os
from itertools import islice
from pathlib import Path

import torch
from timing import seconds

from uav_mmyolo.engine.configs import load_config
from uav_mmyolo.models.assigners.priors import PriorGrid
from uav_mmyolo.models.assigners.task_aligned import SparseTaskAlignedAssigner, Targets
from uav_mmyolo.models.checkpoints import build_detector, load_detector
from uav_mmyolo.reports.tables import markdown_table


def time_batch(xyxy: torch.Tensor, scores: torch.Tensor, boxes: torch.Tensor) -> list[float]:
    from mmyolo.models.task_modules.assigners import BatchTaskAlignedAssigner
    from mmyolo.models.utils import gt_instances_preprocess
    from ultralytics.utils.tal import TaskAlignedAssigner

    strides, classes = (8, 16, 32), scores.shape[2]
    grid = PriorGrid([(640 // stride,) * 2 for stride in strides], strides, xyxy.device)
    targets, logits = Targets.of({"bboxes_labels": boxes}), scores.logit()
    padded = gt_instances_preprocess(boxes, len(xyxy))
    dense = padded[..., :1], padded[..., 1:], (padded[..., 1:].sum(2, keepdim=True) > 0).float()
    ours = SparseTaskAlignedAssigner()
    mmyolo = BatchTaskAlignedAssigner(classes, topk=10, alpha=0.5, beta=6.0, eps=1e-9, use_ciou=True)
    ultralytics = TaskAlignedAssigner(topk=10, num_classes=classes, alpha=0.5, beta=6.0)
    return [
        seconds(lambda: ours(xyxy, logits, grid, targets), 9),
        seconds(lambda: ultralytics(scores, xyxy, grid.centres, *dense), 3),
        seconds(lambda: mmyolo(xyxy, scores, grid.centres, *dense), 1),
    ]


def main() -> None:
    from mmengine.runner import Runner

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--checkpoint", type=Path, help="also time on this model's predictions")
    parser.add_argument("--batches", type=int, default=2)
    args = parser.parse_args()
    os.environ["YOLO_OFFLINE"] = "1"
    config = load_config("yolov8n_visdrone", {"data_root": args.data, "train_dataloader.num_workers": 0})
    models = {"untrained": build_detector(config)}
    if args.checkpoint:
        models["trained"] = load_detector(args.checkpoint)[0]
    rows = []
    for batch in islice(Runner.build_dataloader(config.train_dataloader, seed=0), args.batches):
        for name, model in models.items():
            with torch.no_grad():
                xyxy, scores = model(model.data_preprocessor(batch)["inputs"])
            boxes = batch["data_samples"]["bboxes_labels"]
            ours, ultralytics, mmyolo = time_batch(xyxy, scores, boxes)
            rows.append([name, len(boxes), 1000 * ours, ultralytics / ours, mmyolo / ours])
    print(markdown_table(["Predictions", "Boxes", "Ours (ms)", "Ultralytics / ours", "MMYOLO / ours"], rows))


if __name__ == "__main__":
    main()
