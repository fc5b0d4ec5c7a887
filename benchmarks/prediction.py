"""Time prediction, from file to boxes, against Ultralytics and SAHI with the same YOLOv8n weights.

python benchmarks/prediction.py YOLOV8N.pth --data IMAGES --photo PHOTO --video VIDEO [--papers CHECKPOINT...]
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import torch

from uav_mmyolo import Detector  # Also keeps the runtimes from reporting their use.
from uav_mmyolo.datasets.listing import list_files
from uav_mmyolo.inference.export import export_model
from uav_mmyolo.inference.tiling import OVERLAP
from uav_mmyolo.models.checkpoints import load_detector
from uav_mmyolo.reports.tables import markdown_table

os.environ.update(YOLO_OFFLINE="1", YOLO_AUTOINSTALL="false", YOLO_VERBOSE="false")

PARTS = ("folders", "video", "single", "tiles", "papers", "start")
Run = Callable[[], Iterable[int]]  # Gives each image's number of boxes.


def save_for_ultralytics(checkpoint: Path, path: Path) -> None:
    """Both libraries list YOLOv8n's layers in one order, but for the few that are moved here."""
    from ultralytics.nn.tasks import DetectionModel

    ours, config = load_detector(checkpoint)
    theirs = DetectionModel("yolov8n.yaml", nc=len(config.classes), verbose=False)
    neck, towers = ours.neck, ours.bbox_head.head_module
    bottom_up = [layer for pair in zip(neck.downsample_layers, neck.bottom_up_layers) for layer in pair]
    parts = [ours.backbone, *neck.top_down_layers, *bottom_up, towers.reg_preds, towers.cls_preds]
    tensors = [tensor for part in parts for tensor in part.state_dict().values()]
    names = [name for name in theirs.state_dict() if ".dfl." not in name]
    theirs.load_state_dict(dict(zip(names, tensors, strict=True)), strict=False)
    theirs.names = dict(enumerate(config.classes))
    torch.save({"model": theirs.eval(), "train_args": {"task": "detect"}}, path)


def race(runs: Mapping[str, Run], rounds: int) -> dict[str, tuple[float, float]]:
    """Each run's best milliseconds for an image, and its boxes for an image. Runs take turns."""
    results: dict[str, tuple[float, float]] = {}
    for _ in range(rounds):
        for name, run in runs.items():
            start = time.perf_counter()
            counts = list(run())
            result = 1000 * (time.perf_counter() - start) / len(counts), sum(counts) / len(counts)
            results[name] = min(result, results.get(name, result))
    return results


def report(title: str, results: Mapping[str, tuple[float, float]]) -> None:
    peers = [name for name in results if not name.startswith("ours")]
    header = [title, "ms", "frames/s", "boxes", *(f"x {peer}" for peer in peers)]
    rows = [
        [name, ms, 1000 / ms, boxes, *(results[peer][0] / ms for peer in peers)]
        for name, (ms, boxes) in results.items()
    ]
    print(f"\n{markdown_table(header, rows, decimals=2)}", flush=True)


def in_each_runtime(checkpoint: Path, folder: Path, **settings: Any) -> dict[str, Detector]:
    models = {"checkpoint": checkpoint}
    for format, suffix in (("onnx", ".onnx"), ("openvino", ".xml")):
        path = folder / f"{checkpoint.stem}{suffix}"
        models[format] = path if path.exists() else export_model(checkpoint, format, path).path
    return {f"ours {name}": Detector(path, **settings) for name, path in models.items()}


def streaming(detectors: Mapping[str, Detector], source: Path) -> dict[str, Run]:
    return {name: partial(lambda it: map(len, it.stream(source)), it) for name, it in detectors.items()}


def copies(images: list[Path], folder: Path, long_side: int | None = None) -> Path:
    folder.mkdir()
    for index, path in enumerate(images):
        if long_side is None:
            shutil.copy(path, folder / f"{index}{path.suffix}")
        else:
            image = cv2.imread(str(path))
            scale = long_side / max(image.shape)
            cv2.imwrite(str(folder / f"{index}.jpg"), cv2.resize(image, None, fx=scale, fy=scale))
    return folder


def race_tiles(args: argparse.Namespace, folder: Path, weights: Path) -> None:
    from sahi import AutoDetectionModel
    from sahi.predict import get_sliced_prediction

    model = AutoDetectionModel.from_pretrained(
        "ultralytics", model_path=str(weights), confidence_threshold=0.25, device="cpu", image_size=640
    )
    for image, tile in ((args.photo, 640), (args.photo, 1400), (list_files(args.data)[0], 640)):

        def sahi(image: Path = image, tile: int = tile) -> list[int]:
            found = get_sliced_prediction(str(image), model, tile, tile, OVERLAP, OVERLAP, verbose=0)
            return [len(found.object_prediction_list)]

        ours = streaming(in_each_runtime(args.checkpoint, folder, tile=tile), image)
        report(f"{image.name}, tiles of {tile}", race({"SAHI": sahi, **ours}, args.rounds))


def time_start(model: Path, image: Path, out: Path) -> float:
    start = time.perf_counter()
    command = [sys.executable, "-m", "uav_mmyolo", "predict", model, image, "--out", out]
    subprocess.run(command, check=True, capture_output=True)  # type: ignore[arg-type]
    return time.perf_counter() - start


def main(args: argparse.Namespace, folder: Path) -> None:
    os.environ["YOLO_CONFIG_DIR"] = str(folder)
    from ultralytics import YOLO

    threads = torch.get_num_threads()
    save_for_ultralytics(args.checkpoint, weights := folder / "peer.pt")
    peers = {"Ultralytics PyTorch": YOLO(weights)}
    # Its default export pads to a square. A dynamic one pads to the stride, as we do.
    for name, dynamic in (("OpenVINO", False), ("OpenVINO dynamic", True)):
        if {"folders", "video", "single"} & set(args.parts):
            copy = shutil.copy(weights, folder / f"peer{dynamic}.pt")
            peers[f"Ultralytics {name}"] = YOLO(
                YOLO(copy).export(format="openvino", dynamic=dynamic), "detect"
            )
    images = list_files(args.data)[: args.images]
    for peer in peers.values():
        peer.predict(images[0], imgsz=640)
    torch.set_num_threads(threads)  # Ultralytics leaves a core idle, which would slow it down.
    ours = in_each_runtime(args.checkpoint, folder, tile=0, imgsz=640)

    def race_on(title: str, source: Path) -> None:
        def run(peer: Any) -> Iterable[int]:
            return (len(result.boxes) for result in peer.predict(source, imgsz=640, stream=True))

        runs = {name: partial(run, peer) for name, peer in peers.items()}
        report(title, race(runs | streaming(ours, source), args.rounds))

    as_shipped = copies(images, folder / "as-shipped")
    if "folders" in args.parts:
        race_on("640 px images", copies(images, folder / "small", 640))
        race_on("images as shipped", as_shipped)
        race_on("large photo", copies([args.photo] * 8, folder / "large"))
    if "video" in args.parts:
        race_on("video", args.video)
    if "single" in args.parts:
        runs = {
            name: partial(lambda it: (len(it.predict(path, imgsz=640)[0].boxes) for path in images), peer)
            for name, peer in peers.items()
        }
        runs |= {
            name: partial(lambda it: (len(it(path)) for path in images), it) for name, it in ours.items()
        }
        report("one call for each image", race(runs, args.rounds))
    if "tiles" in args.parts:
        race_tiles(args, folder, weights)
    for checkpoint in args.papers if "papers" in args.parts else ():
        report(checkpoint.stem, race(streaming(in_each_runtime(checkpoint, folder), as_shipped), args.rounds))
    if "start" in args.parts:
        for model in sorted([*folder.glob("*.onnx"), *folder.glob("*.xml")]):
            seconds = min(time_start(model, images[0], folder / "out") for _ in range(args.rounds))
            print(f"predict with {model.name}, from start to exit: {seconds:.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path, help="a trained yolov8n_visdrone")
    parser.add_argument("--data", type=Path, required=True, help="a folder of images")
    parser.add_argument("--photo", type=Path, required=True, help="a photo of about 4000 px")
    parser.add_argument("--video", type=Path, required=True)
    parser.add_argument("--papers", type=Path, nargs="+", default=[], help="further checkpoints to time")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--images", type=int, default=48)
    parser.add_argument("--rounds", type=int, default=3, help="the best counts, so the first is a warm-up")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args(), Path(scratch))
