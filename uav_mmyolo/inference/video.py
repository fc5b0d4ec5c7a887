"""Reading and writing video, a frame at a time."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from uav_mmyolo.datasets.images import MAX_PIXELS
from uav_mmyolo.errors import UserError
from uav_mmyolo.inference.frames import Frame

MISSING_SECONDS = 0.5  # A header's duration is only this exact.
_TURNS = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}


def read_video(path: Path) -> Iterator[Frame]:
    """Upright frames. A damaged video gives those before the damage, then raises."""
    count, seconds, reformatter = 0, 0.0, VideoReformatter()
    try:
        # An absolute path cannot be taken for a URL.
        with av.open(str(path.absolute())) as container:
            if not container.streams.video:
                raise UserError(f"{path}: the file holds no video. Replace it, or remove it.")
            stream = container.streams.video[0]
            stream.codec_context.thread_type = "AUTO"
            stream.codec_context.options = {"max_pixels": str(MAX_PIXELS)}
            rate = Fraction(str(stream.average_rate or stream.guessed_rate or 30)).limit_denominator(1001)
            for frame in container.decode(stream):
                pixels: np.ndarray = reformatter.reformat(frame, format="bgr24").to_ndarray()
                if (angle := frame.rotation % 360) in _TURNS:
                    pixels = cv2.rotate(pixels, _TURNS[angle])
                yield Frame(pixels, path, count, rate)
                count += 1
                seconds = _end_time(frame, count / rate)
            promised = float((stream.duration or 0) * (stream.time_base or 0))
    except av.FFmpegError as error:
        place = f"beyond frame {count}" if count else "at all"
        raise UserError(
            f"{path}: the video cannot be read {place} ({error.strerror}). Copy it again."
        ) from None
    if not count or seconds < promised - MISSING_SECONDS:
        raise UserError(f"{path}: the video is cut short after {count} frames. Copy it again.")


def estimate_frames(path: Path) -> int:
    """For a progress bar. Whatever is wrong with the file, `read_video` reports."""
    try:
        with av.open(str(path.absolute())) as container:
            stream = container.streams.video[0]
            return stream.frames or round(
                (container.duration or 0) / av.time_base * float(stream.average_rate or 0)
            )
    except (av.FFmpegError, IndexError):
        return 1


def _end_time(frame: av.VideoFrame, by_count: Fraction) -> float:
    if frame.pts is None or frame.time_base is None:
        return float(by_count)
    return float((frame.pts + frame.duration) * frame.time_base)


class VideoWriter:
    """H.264 in MP4, which browsers and phones play."""

    def __init__(self, path: Path, rate: Fraction, size_wh: tuple[int, int]) -> None:
        self._container = av.open(str(path.absolute()), "w")
        self._stream = self._container.add_stream("libx264", rate, {"preset": "superfast", "crf": "23"})
        codec = self._stream.codec_context
        codec.width, codec.height = (side + side % 2 for side in size_wh)  # H.264's rule.
        codec.pix_fmt = "yuv420p"

    def write(self, bgr: np.ndarray) -> None:
        self._container.mux(self._stream.encode(av.VideoFrame.from_ndarray(bgr, "bgr24")))

    def close(self) -> None:
        with self._container:
            self._container.mux(self._stream.encode())
