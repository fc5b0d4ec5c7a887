"""Train Ultralytics from scratch for some minutes, with all the help we could find, and score it as ours.

Beyond its own options it gets every core, channels-last, a rate that follows the clock step by step, and
tiles cut beforehand. Cutting, start-up and validation are not counted in its time.
"""

import argparse
import ast
import os
import time
from itertools import product
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import yaml
from ultralytics import YOLO
from ultralytics.nn.tasks import yaml_model_load

import torch  # isort: skip. Ultralytics sets its thread count as it is imported.

from training_data import write_yolo_labels

from uav_mmyolo.compat.precision import fastest_dtype
from uav_mmyolo.datasets.images import read_image
from uav_mmyolo.datasets.readers import read_dataset
from uav_mmyolo.datasets.records import DataSet, ImageRecord
from uav_mmyolo.engine.memory import keep_freed_memory
from uav_mmyolo.evaluation.scoring import score_detections
from uav_mmyolo.geometry.boxes import xyxy_to_xywh
from uav_mmyolo.geometry.detections import Detections
from uav_mmyolo.geometry.resizing import pad_to_stride
from uav_mmyolo.geometry.suppression import select_detections

TUNED = {
    "batch": 8,
    "nbs": 8,
    "optimizer": "AdamW",
    "lr0": 0.003,
    "momentum": 0.9,
    "warmup_epochs": 0,
    "mosaic": 0.0,
    "scale": 0.3,
    "cache": "ram",
}
WARM_UP_SHARE, FLAT_SHARE = 0.03, 0.3


def write_tiles(dataset: DataSet, root: Path, imgsz: int, tile: int | None) -> Path:
    """Frames at `imgsz`, whole or as those half-overlapping tiles that hold three objects or more."""
    for kind in ("images", "labels"):
        (root / kind / "train").mkdir(parents=True)
    for record in dataset.split("train").records:
        frame = read_image(record.path, imgsz)[0]
        frame_wh = np.array(frame.shape[1::-1])
        xyxy = record.xyxy[record.objects] * np.tile(frame_wh / record.size_wh, 2)
        tile_wh = np.minimum(tile or imgsz, frame_wh)
        lefts, tops = (
            np.linspace(0, a - b, round(2 * a / b) - 1).astype(int) for a, b in zip(frame_wh, tile_wh)
        )
        for left, top in product(lefts, tops):
            inside = (xyxy - [left, top] * 2).clip(0, np.tile(tile_wh, 2))
            kept = (inside[:, 2:] - inside[:, :2]).prod(1) > 0.4 * (xyxy[:, 2:] - xyxy[:, :2]).prod(1)
            if kept.sum() >= 3 or (kept.any() and not tile):
                name = f"{record.path.stem}-{left}-{top}"
                pixels = frame[top : top + tile_wh[1], left : left + tile_wh[0]]
                cv2.imwrite(str(root / "images" / "train" / f"{name}.jpg"), pixels)
                xywh = xyxy_to_xywh(inside[kept])
                labels = record.labels[record.objects][kept]
                write_yolo_labels(root / "labels" / "train" / f"{name}.txt", labels, xywh, tile_wh)
    # Its own validation never runs.
    (root / "val.txt").write_text(str(next((root / "images" / "train").iterdir())))
    description = {
        "path": str(root),
        "names": list(dataset.classes),
        "train": "images/train",
        "val": "val.txt",
    }
    (root / "data.yaml").write_text(yaml.safe_dump(description))
    return root / "data.yaml"


class TimeIsUp(Exception):
    """Carries the averaged model out of the trainer."""


def train(architecture: Path, minutes: float, threads: int, options: dict[str, Any]) -> torch.nn.Module:
    started, steps = 0.0, 0

    def start(trainer: Any) -> None:
        nonlocal started
        torch.set_num_threads(threads)
        keep_freed_memory()
        if fastest_dtype(trainer.device) != torch.bfloat16:  # MuSGD would have it emulated, which is slow.
            torch.Tensor.bfloat16 = torch.Tensor.clone
        trainer.model.to(memory_format=torch.channels_last)
        started = time.monotonic()

    def set_rate(trainer: Any) -> None:
        nonlocal steps
        progress = (time.monotonic() - started) / (60 * minutes)
        if progress >= 1:
            print(f"\n{steps} steps")
            raise TimeIsUp(trainer.ema.ema)
        steps += 1
        for group in trainer.optimizer.param_groups:
            group["lr"] = group["initial_lr"] * min(
                progress / WARM_UP_SHARE, 1, (1 - progress) / (1 - FLAT_SHARE)
            )

    model = YOLO(architecture)
    model.add_callback("on_train_start", start)
    model.add_callback("on_train_batch_start", set_rate)
    try:
        model.train(
            epochs=10_000, val=False, save=False, plots=False, project=str(architecture.parent), **options
        )
    except TimeIsUp as finish:
        return finish.args[0].eval()
    raise RuntimeError("Ultralytics stopped before its time was up.")


@torch.no_grad()
def detect(model: torch.nn.Module, record: ImageRecord, imgsz: int) -> Detections:
    """On the whole frame, with the thresholds that ours has."""
    frame = read_image(record.path, imgsz)[0]
    rgb = cv2.cvtColor(pad_to_stride(frame, 32), cv2.COLOR_BGR2RGB)
    rows = model(torch.from_numpy(rgb)[None].permute(0, 3, 1, 2) / 255)[0][0].T.numpy()
    xyxy = np.hstack([rows[:, :2] - rows[:, 2:4] / 2, rows[:, :2] + rows[:, 2:4] / 2])
    xyxy = (xyxy * np.tile(np.divide(record.size_wh, frame.shape[1::-1]), 2)).clip(0, record.size_wh * 2)
    return select_detections(xyxy.astype(np.float32), rows[:, 4:], 0.001, 0.5, 1000, multi_label=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="such as yolo26n, yolo26n-p2 or yolov8n")
    parser.add_argument("options", nargs="*", metavar="KEY=VALUE", help="Ultralytics' own")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work-dir", type=Path, required=True)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--imgsz", type=int, default=1216, help="the frames' long side")
    parser.add_argument("--tile", type=int)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    args = parser.parse_args()

    dataset, folder = read_dataset(args.data, ["train", "val"]), args.work_dir.absolute()
    options = TUNED | {key: ast.literal_eval(value) for key, value in (o.split("=") for o in args.options)}
    options |= {
        "data": str(write_tiles(dataset, folder / "data", args.imgsz, args.tile)),
        "imgsz": args.tile or args.imgsz,
    }
    # Without YOLO26's NMS-free branch, which costs time and scores lower.
    architecture = folder / f"{args.model}.yaml"
    architecture.write_text(yaml.safe_dump(yaml_model_load(architecture.name) | {"end2end": False}))
    model = train(architecture, args.minutes, args.threads, options)

    records = dataset.split("val").records
    found = [detect(model, record, args.imgsz) for record in records]
    for protocol, scores in score_detections(records, found, len(dataset.classes)).scores.items():
        print(f"{protocol}: AP50 {100 * scores['AP50']:.1f}, AP {100 * scores['AP']:.1f}")


if __name__ == "__main__":
    main()
