"""Times one validation of the same YOLOv8n weights, ours and Ultralytics', and our training loader.

python benchmarks/validation.py --data VISDRONE --checkpoint best.pth
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import cv2
import psutil
import torch
from mmengine.device import get_device
from mmengine.registry import DATASETS
from prediction import save_for_ultralytics
from timing import seconds
from training_data import prepare_data

from uav_mmyolo.compat.precision import fastest_dtype
from uav_mmyolo.engine.configs import load_config
from uav_mmyolo.engine.memory import keep_freed_memory
from uav_mmyolo.engine.runner import UAVRunner


def time_ultralytics(checkpoint: Path, folder: Path) -> float:
    from ultralytics import YOLO

    save_for_ultralytics(checkpoint, folder / "peer.pt")
    model, spans = YOLO(folder / "peer.pt"), []

    def begin(validator: object) -> None:
        torch.set_num_threads(os.cpu_count() or 1)  # By default it leaves one core idle.
        spans.append(-time.perf_counter())

    model.add_callback("on_val_start", begin)
    model.add_callback("on_val_end", lambda validator: spans.append(spans.pop() + time.perf_counter()))
    for _ in range(2):
        model.val(data=folder / "yolo" / "data.yaml", plots=False, project=folder, verbose=False)
    return min(spans)


def time_ours(data: Path, checkpoint: Path, folder: Path, dtype: torch.dtype) -> float:
    """As the first validation of a run, which finds no frame in the cache."""
    options = {"data_root": str(data), "work_dir": str(folder / "run"), "load_from": str(checkpoint)}
    runner = UAVRunner.from_cfg(load_config("yolov8n_visdrone", options))
    keep_freed_memory()
    runner.load_or_resume()
    return min(seconds(lambda: runner.val_loop.score(runner.model, dtype), 1) for _ in range(2))


def time_loader(data: Path, folder: Path, epochs: int = 5) -> None:
    """One worker, so one core."""
    settings = load_config("yolov8n_visdrone", {"data_root": str(data)}).train_dataloader
    settings.update(num_workers=1, persistent_workers=True)
    settings.dataset = DATASETS.build(settings.dataset, default_args={"cache_folder": folder / "frames"})
    cv2.setNumThreads(0)
    loader = super(UAVRunner, UAVRunner).build_dataloader(settings, seed=0)
    for epoch in range(epochs):
        loader.batch_sampler.set_position(epoch, 0, False)
        speed = len(loader.dataset) / seconds(lambda: sum(1 for _ in loader), 1)
        private = psutil.Process(loader._iterator._workers[0].pid).memory_full_info().uss
        print(f"Loader, epoch {epoch + 1}: {speed:.0f} images/s, {private / 1e6:.0f} MB in the worker")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--checkpoint", type=Path, required=True, help="of yolov8n_visdrone")
    args = parser.parse_args()
    os.environ.update(YOLO_OFFLINE="1", YOLO_AUTOINSTALL="false")
    with tempfile.TemporaryDirectory() as name:
        prepare_data(args.data, Path(name))
        time_loader(args.data, Path(name))
        peer = time_ultralytics(args.checkpoint, Path(name))
        for dtype in dict.fromkeys([fastest_dtype(torch.device(get_device())), torch.float32]):
            ours = time_ours(args.data, args.checkpoint, Path(name), dtype)
            print(f"Validation in {dtype}: {ours:.2f} s, {peer / ours:.2f}x Ultralytics ({peer:.2f} s)")
