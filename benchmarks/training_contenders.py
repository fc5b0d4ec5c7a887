"""The trainers that training.py times. It runs this file once for each."""

import json
import os
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

BATCH_SIZE = 16
SLOWEST = ("stock-mmyolo", "paper-2-on-torchvision")


class Stopwatch:
    """Ends the process once it has seen enough batches."""

    def __init__(self, warm_up: int, batches: int) -> None:
        self.warm_up, self.batches, self.seen, self.start = warm_up, batches, 0, 0.0

    def after_batch(self) -> None:
        self.seen += 1
        if self.seen == self.warm_up:
            self.start = _now()
        if self.seen == self.warm_up + self.batches:
            result = {"speed": self.batches * BATCH_SIZE / (_now() - self.start)}
            import torch

            if torch.cuda.is_available():
                result["gigabytes"] = torch.cuda.max_memory_allocated() / 1e9
            Path("result.json").write_text(json.dumps(result))
            raise SystemExit(0)


def _now() -> float:
    import torch

    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter()


def _hook(watch: Stopwatch) -> dict[str, Any]:
    from mmengine.hooks import Hook
    from mmengine.registry import HOOKS

    @HOOKS.register_module()
    class StopwatchHook(Hook):
        def after_train_iter(self, runner: Any, *args: Any, **kwargs: Any) -> None:
            watch.after_batch()

    return {"type": "StopwatchHook", "priority": "LOWEST"}


def ours(
    folder: Path, watch: Stopwatch, config: str = "yolov8n", data: str = "original", **options: Any
) -> None:
    from uav_mmyolo.engine.training import train

    options = {"data_root": str(folder / data), "custom_hooks": [_hook(watch)], **options}
    train(f"{config}_visdrone", options, Path("run"))


def ours_on_torchvision(folder: Path, watch: Stopwatch) -> None:
    from uav_mmyolo.models.layers import deformable

    deformable.choose_operator = lambda device_type: "torchvision"
    ours(folder, watch, "improve_yolov8n")


def ultralytics(folder: Path, watch: Stopwatch, all_cores: bool = False, **options: Any) -> None:
    from ultralytics import YOLO

    import torch  # isort: skip. Ultralytics sets its thread count as it is imported.

    model = YOLO("yolov8n.yaml")
    if all_cores:  # It leaves one core idle, which is half of a small machine.
        model.add_callback("on_train_start", lambda trainer: torch.set_num_threads(os.cpu_count()))
    if options.get("channels_last"):  # On a CPU it would ignore the option.
        model.add_callback(
            "on_train_start", lambda trainer: trainer.model.to(memory_format=torch.channels_last)
        )
    model.add_callback("on_train_batch_end", lambda trainer: watch.after_batch())
    # The papers' optimiser. Plots would download a font.
    recipe = {"imgsz": 640, "batch": BATCH_SIZE, "epochs": 300, "optimizer": "SGD", "plots": False}
    model.train(data=str(folder / "yolo" / "data.yaml"), project=str(Path.cwd()), **recipe, **options)


def stock_mmyolo(folder: Path, watch: Stopwatch) -> None:
    from mmengine.hub import get_config
    from mmengine.runner import Runner

    import uav_mmyolo  # noqa: F401

    config = get_config("mmyolo::yolov8/yolov8_n_syncbn_fast_8xb16-500e_coco.py")
    classes = [category["name"] for category in json.loads((folder / "train.json").read_text())["categories"]]
    config.model.bbox_head.head_module.num_classes = config.model.train_cfg.assigner.num_classes = len(
        classes
    )
    dataset = config.train_dataloader.dataset
    dataset.update(data_root="", ann_file=str(folder / "train.json"), metainfo={"classes": classes})
    # Its albumentations step no longer runs. Leaving it out only saves MMYOLO time.
    dataset.pipeline = [step for step in dataset.pipeline if step.type != "mmdet.Albu"]
    config.update(val_cfg=None, val_dataloader=None, val_evaluator=None, work_dir="run")
    config.custom_hooks.append(_hook(watch))
    Runner.from_cfg(config).train()


CONTENDERS: dict[str, Callable[..., None]] = {
    "ours": ours,
    "ours-float32": partial(ours, **{"optim_wrapper.precision": "float32"}),
    "ours-3000-objects": partial(ours, data="crowded"),
    "ultralytics": ultralytics,
    "ultralytics-all-cores": partial(ultralytics, all_cores=True),
    "ultralytics-speed-options": partial(ultralytics, all_cores=True, cache="ram", channels_last=True),
    "stock-mmyolo": stock_mmyolo,
    "paper-1": partial(ours, config="darfcb_yolov8n"),
    "paper-2": partial(ours, config="improve_yolov8n"),
    "paper-2-on-torchvision": ours_on_torchvision,
}

if __name__ == "__main__":
    name, folder, batches = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])
    CONTENDERS[name](folder, Stopwatch(2, batches // 2) if name in SLOWEST else Stopwatch(4, batches))
