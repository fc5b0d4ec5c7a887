"""Detecting in a user's files and writing what was found, going on past files that cannot be read."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from uav_mmyolo.errors import UserError
from uav_mmyolo.inference.detector import Detector
from uav_mmyolo.inference.frames import Frame
from uav_mmyolo.inference.prediction import Prediction
from uav_mmyolo.inference.sources import PICTURES_FOLDER, Source, is_video, read_frames
from uav_mmyolo.inference.workers import map_ahead
from uav_mmyolo.inference.writers import WRITERS
from uav_mmyolo.reports.drawing import draw_detections

OUTPUT_NAMES = (*(name for name, _ in WRITERS.values()), "classes.txt", PICTURES_FOLDER)
MAX_PICTURE_SIDE = 16_384  # Viewers fail beyond it.


@dataclass
class Summary:
    frames: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class _Done:
    source: Source
    frame: Frame
    found: Prediction
    video_picture: np.ndarray | None


def predict_footage(
    detector: Detector,
    sources: Sequence[Source],
    out: Path,
    formats: Iterable[str] = (),
    pictures: bool = True,
) -> Summary:
    """Write detections.jsonl, the other `formats` and pictures into `out`, which holds no OUTPUT_NAMES."""

    def work(job: tuple[Source, Frame] | UserError) -> _Done | UserError:
        if isinstance(job, UserError):
            return job
        source, frame = job
        try:
            found = detector.detect(frame)
            picture = _draw(frame, found) if pictures else None
        except UserError as error:
            return error
        if picture is not None and frame.index is None:
            _picture_path(out, source, ".jpg").write_bytes(cv2.imencode(".jpg", picture)[1].tobytes())
            picture = None
        return _Done(source, frame, found, picture)

    summary = Summary()
    with ExitStack() as stack:
        chosen = [WRITERS[name] for name in dict.fromkeys(["jsonl", *formats])]
        writers = [stack.enter_context(writer(out / name, detector.classes)) for name, writer in chosen]
        open_video = stack.enter_context(ExitStack())
        progress = stack.enter_context(tqdm(desc="Detecting", total=_count_frames(sources), unit="frame"))
        for done in map_ahead(detector.pool, work, _jobs(sources)):
            progress.update()
            if isinstance(done, UserError):
                summary.problems.append(str(done))
                continue
            for write in writers:
                write(done.source, done.found)
            summary.frames += 1
            summary.counts.update(done.found.names)
            if done.video_picture is not None and done.frame.rate:
                if done.frame.index == 0:
                    from uav_mmyolo.inference.video import VideoWriter

                    open_video.close()
                    video = VideoWriter(
                        _picture_path(out, done.source, ".mp4"), done.frame.rate, done.found.size_wh
                    )
                    open_video.enter_context(closing(video))
                video.write(done.video_picture)
    return summary


def _jobs(sources: Sequence[Source]) -> Iterator[tuple[Source, Frame] | UserError]:
    for source in sources:
        try:
            for frame in read_frames(source.path):
                yield source, frame
        except UserError as error:
            yield error


def _count_frames(sources: Sequence[Source]) -> int:
    videos = [source.path for source in sources if is_video(source.path)]
    if not videos:
        return len(sources)
    from uav_mmyolo.inference.video import estimate_frames

    return len(sources) - len(videos) + sum(map(estimate_frames, videos))


def _draw(frame: Frame, found: Prediction) -> np.ndarray:
    scale = min(1, MAX_PICTURE_SIDE / max(found.size_wh))
    image = frame.read(MAX_PICTURE_SIDE if scale < 1 else None)
    return draw_detections(image, replace(found, xyxy=found.xyxy * scale), found.classes)


def _picture_path(out: Path, source: Source, suffix: str) -> Path:
    path = out / PICTURES_FOLDER / f"{source.name}{suffix}"
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
