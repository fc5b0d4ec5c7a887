"""From images to boxes."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any, overload

import numpy as np

from uav_mmyolo.errors import UserError
from uav_mmyolo.geometry.detections import Detections
from uav_mmyolo.geometry.resizing import fitted_size, place_in_window, resize
from uav_mmyolo.inference.frames import Frame
from uav_mmyolo.inference.prediction import Prediction
from uav_mmyolo.inference.runtimes import Runtime, open_runtime
from uav_mmyolo.inference.sources import find_sources, is_video, read_frames
from uav_mmyolo.inference.tiling import automatic_tile, merge_views, tile_windows
from uav_mmyolo.inference.workers import count_workers, map_ahead

PathLike = str | os.PathLike[str]
NO_LIMIT = 100_000_000
SIDES = range(32, 8193)
MAX_TILES = 10_000


class Detector:
    """A checkpoint or an exported model, ready to detect. Several threads may share one.

    Args:
        model: Its file, or "aerial_yolo_n" for the shipped weights.
        conf: The lowest confidence to report. However many boxes reach it, all are kept.
        iou: Boxes of one class that overlap more than this are one object. By default the model's.
        tile: Also look at overlapping tiles of this many pixels, each scaled to `imgsz`. 0 never does,
            and None does for photos far larger than the training images.
        imgsz: The long side that images are scaled to. By default the model's.
        float32, device: See `open_runtime`.
    """

    def __init__(
        self,
        model: PathLike | Runtime,
        conf: float = 0.25,
        *,
        iou: float | None = None,
        tile: int | None = None,
        imgsz: int | None = None,
        float32: bool = False,
        device: str | None = None,
    ) -> None:
        for name, share in (("conf", conf), ("iou", iou)):
            if share is not None and not 0 <= share <= 1:
                raise UserError(f"{name} must lie from 0 to 1, not {share}.")
        if imgsz is not None and imgsz not in SIDES:
            raise UserError(f"imgsz must lie from {SIDES[0]} to {SIDES[-1]} pixels, not {imgsz}.")
        if tile and tile < SIDES[0]:
            raise UserError(f"tile must be {SIDES[0]} pixels or more, or 0 for no tiles, not {tile}.")
        self.runtime = model if isinstance(model, Runtime) else open_runtime(Path(model), float32, device)
        self.card = replace(self.runtime.card, imgsz=imgsz or self.runtime.card.imgsz)
        self.thresholds = replace(self.card.scoring, min_score=conf, limit=NO_LIMIT, multi_label=False)
        if iou is not None:
            self.thresholds = replace(self.thresholds, iou_threshold=iou)
        self.tile = tile
        # Frames wait for their tiles, so the two cannot share threads.
        self.pool, self._tile_pool = ThreadPoolExecutor(count_workers()), ThreadPoolExecutor(count_workers())

    @property
    def classes(self) -> tuple[str, ...]:
        return self.card.classes

    @overload
    def __call__(self, images: PathLike) -> Prediction: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, images: Sequence[PathLike | np.ndarray]) -> list[Prediction]: ...
    @overload
    def __call__(self, images: np.ndarray) -> Any: ...
    def __call__(self, images: Any) -> Prediction | list[Prediction]:
        """Detect in an image file or a BGR array, or in a batch: a list of them, or (B, H, W, 3)."""
        if isinstance(images, (list, tuple)) or (isinstance(images, np.ndarray) and images.ndim == 4):
            return list(self._detect_all(map(_one_frame, images)))
        return self.detect(_one_frame(images), alone=True)

    def stream(self, sources: PathLike | Iterable[PathLike | np.ndarray]) -> Iterator[Prediction]:
        """Detect in images, folders, videos and arrays: in order, on all cores, in flat memory."""
        is_one = isinstance(sources, (str, os.PathLike)) or (
            isinstance(sources, np.ndarray) and sources.ndim < 4
        )
        listed: Any = [sources] if is_one else sources
        return self._detect_all(frame for source in listed for frame in _all_frames(source))

    def detect(self, frame: Frame, alone: bool = False) -> Prediction:
        """`alone` says that no other thread is detecting, so that this call may use every core."""
        size_wh = frame.measure()
        tile = self.tile
        if tile is None:
            tile = automatic_tile(size_wh, self.card) if frame.index is None else 0
        if 0 < tile < max(size_wh):
            found = self._detect_in_tiles(frame, size_wh, tile)
        else:
            image = frame.read(self.card.imgsz)
            (found,) = self._detect_in_batch([image], np.array([[0, 0, *size_wh]]), alone)
        source = str(frame.source) if frame.source else None
        return Prediction(found.xyxy, found.scores, found.labels, self.classes, size_wh, source, frame.index)

    def _detect_all(self, frames: Iterable[Frame]) -> Iterator[Prediction]:
        return map_ahead(self.pool, self.detect, frames)

    def _detect_in_batch(
        self, images: list[np.ndarray], windows: np.ndarray, alone: bool
    ) -> list[Detections]:
        output = self.runtime.forward(images, self.thresholds, alone)
        found = self.runtime.select(output, self.thresholds)
        return [
            place_in_window(rows, image.shape[1::-1], window)
            for rows, image, window in zip(found, images, windows)
        ]

    def _detect_in_tiles(self, frame: Frame, size_wh: tuple[int, int], tile: int) -> Detections:
        imgsz = self.card.imgsz
        # Tiles that would be shrunk are cut from an image that is decoded that much smaller.
        side = min(tile, imgsz)
        long_side = round(max(size_wh) * side / tile)
        decoded_wh = fitted_size(size_wh, long_side)
        windows = tile_windows(decoded_wh, side)
        if len(windows) > MAX_TILES:
            raise UserError(
                f"{frame.source or 'The image'}: {len(windows):,} tiles are over the limit of {MAX_TILES:,}. "
                "Give a larger --tile."
            )
        image = frame.read(long_side)

        def detect_in(windows: np.ndarray) -> list[Detections]:
            crops = [image[top:bottom, left:right] for left, top, right, bottom in windows]
            fitted_wh = fitted_size((crops[0].shape[1], crops[0].shape[0]), imgsz)
            return self._detect_in_batch([resize(crop, fitted_wh) for crop in crops], windows, alone=False)

        step = self.runtime.batch_size
        batches = [*np.split(windows, range(step, len(windows), step)), np.array([[0, 0, *decoded_wh]])]
        views = [found for batch in self._tile_pool.map(detect_in, batches) for found in batch]
        merged = merge_views(views, np.vstack(batches), self.thresholds.multi_label)
        return place_in_window(merged, image.shape[1::-1], (0, 0, *size_wh))


def _one_frame(image: Any) -> Frame:
    if isinstance(image, np.ndarray):
        return Frame.of_array(image)
    if not isinstance(image, (str, os.PathLike)):
        raise UserError(f"Cannot detect in a {type(image).__name__}. Give a path, or a BGR NumPy array.")
    path = Path(image)
    if is_video(path) or path.is_dir():
        raise UserError(f"{path} holds many images. Iterate over detector.stream(path) instead.")
    return Frame(path, path)


def _all_frames(source: Any) -> Iterator[Frame]:
    if not isinstance(source, (str, os.PathLike)):
        yield _one_frame(source)
        return
    files, problems = find_sources([Path(source)])
    if problems:
        raise problems[0]
    for file in files:
        yield from read_frames(file.path)
