"""Timing a model on this machine."""

import itertools
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from uav_mmyolo.datasets.images import read_image
from uav_mmyolo.geometry.resizing import place_in_window
from uav_mmyolo.inference.detector import Detector
from uav_mmyolo.inference.runtimes import MissingExtra, Runtime, needing_extra, open_runtime

WARM_UP_RUNS = MIN_RUNS = 3


@dataclass(frozen=True)
class Timing:
    """Median milliseconds for one image at a time, and the rate of `Detector.stream` on many."""

    runtime: str
    precision: str
    decode_ms: float
    network_ms: float
    postprocess_ms: float
    total_ms: float
    frames_per_second: float


def measure_latency(
    model: Path | Runtime, image: Path | None = None, seconds: float = 2.0, imgsz: int | None = None
) -> Timing:
    """Time the way from an image file to its boxes, without tiles, for about `seconds` in all.

    Args:
        image: By default a 1920x1080 JPEG of noise, in which a model finds next to nothing to post-process.
    """
    detector = Detector(model, tile=0, imgsz=imgsz)
    with tempfile.TemporaryDirectory() as folder:
        image = image or _write_noise(Path(folder, "frame.jpg"))
        for _ in range(WARM_UP_RUNS):
            _time_stages(detector, image)
        stages = np.array([_time_stages(detector, image) for _ in _repeat_for(seconds / 2)])
        detector([image] * WARM_UP_RUNS)
        start = time.perf_counter()
        count = sum(1 for _ in detector.stream(image for _ in _repeat_for(seconds / 2)))
        rate = count / (time.perf_counter() - start)
    decode, network, postprocess = (1000 * np.median(stages, 0)).tolist()
    runtime, total = detector.runtime, decode + network + postprocess
    return Timing(runtime.name, runtime.precision, decode, network, postprocess, total, rate)


def available_runtimes(model: Path, skipped: list[str]) -> Iterator[Runtime]:
    """`model` in each installed runtime that can take it. Why any other cannot is added to `skipped`."""
    runtime = open_runtime(model)
    yield runtime
    if runtime.name == "onnx":
        try:
            with needing_extra("openvino"):
                from uav_mmyolo.inference.runtimes.openvino_runtime import OpenVinoRuntime
            yield OpenVinoRuntime(model)
        except MissingExtra as error:
            skipped.append(f"openvino: {error}")
    if runtime.name == "pytorch":
        from uav_mmyolo.inference.export import SUFFIXES, NotExportable, export_model

        for format, suffix in SUFFIXES.items():
            with tempfile.TemporaryDirectory() as folder:
                try:
                    yield open_runtime(export_model(model, format, Path(folder, f"model{suffix}")).path)
                except (MissingExtra, NotExportable) as error:
                    skipped.append(f"{format}: {error}")


def _time_stages(detector: Detector, path: Path) -> np.ndarray:
    runtime, thresholds = detector.runtime, detector.thresholds
    times = [time.perf_counter()]
    image, size_wh = read_image(path, detector.card.imgsz)
    times.append(time.perf_counter())
    output = runtime.forward([image], thresholds, alone=True)
    times.append(time.perf_counter())
    place_in_window(runtime.select(output, thresholds)[0], image.shape[1::-1], (0, 0, *size_wh))
    return np.diff([*times, time.perf_counter()])


def _repeat_for(seconds: float) -> Iterator[int]:
    end = time.perf_counter() + seconds
    return itertools.takewhile(lambda run: run < MIN_RUNS or time.perf_counter() < end, itertools.count())


def _write_noise(path: Path) -> Path:
    noise = np.random.default_rng(0).integers(96, 160, (270, 480, 3), np.uint8)
    path.write_bytes(cv2.imencode(".jpg", cv2.resize(noise, (1920, 1080)))[1].tobytes())
    return path
