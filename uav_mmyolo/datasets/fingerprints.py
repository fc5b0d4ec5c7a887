"""Recognising a training image again, even renamed, resized or saved anew, without keeping its picture.

Checkpoints store these numbers, so how they are computed must never change.
"""

import base64
import hashlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from uav_mmyolo.datasets.images import MAX_DECODERS, read_thumbnail
from uav_mmyolo.errors import UserError

_SIDE, _LENGTH = 32, 32
_STORED_TYPE = "<f2"
# In grey levels, between thumbnails. Copies differ by up to 0.5, and a drone's next video frame by over 1.
_MAX_DISTANCE = 0.6

_BITS = np.unpackbits(
    np.frombuffer(hashlib.shake_128(b"uav_mmyolo").digest(_SIDE**2 * _LENGTH // 8), np.uint8)
)
# Random signs keep distances: two fingerprints lie about as far apart as their thumbnails' pixels do.
_PROJECTION = (_BITS.reshape(-1, _LENGTH) * 2.0 - 1) / (_SIDE * _LENGTH**0.5)


def fingerprint_images(paths: Sequence[Path]) -> np.ndarray:
    """(images, 32) float16."""
    with ThreadPoolExecutor(min(cv2.getNumberOfCPUs(), MAX_DECODERS)) as pool:
        rows = pool.map(lambda path: read_thumbnail(path, _SIDE).ravel() @ _PROJECTION, paths)
        progress = tqdm(rows, "Taking fingerprints", len(paths), leave=False, delay=1, disable=None)
        return np.array(list(progress), _STORED_TYPE)


def add_fingerprints(stored: str | None, paths: Sequence[Path]) -> str:
    """`stored` with the images of `paths` added, each once, as the text that a model carries."""
    rows = np.unique(np.vstack([_from_text(stored or ""), fingerprint_images(paths)]), axis=0)
    return base64.b64encode(rows.astype(_STORED_TYPE).tobytes()).decode()


def find_seen(stored: str, paths: Sequence[Path]) -> np.ndarray:
    """(images,) bool: which of `paths` are among the `stored` fingerprints."""
    new, known = fingerprint_images(paths).astype(np.float32), _from_text(stored).astype(np.float32)
    nearest, _ = cv2.batchDistance(new, known, cv2.CV_32F, normType=cv2.NORM_L2, K=1)
    return np.ravel(nearest) <= _MAX_DISTANCE


def _from_text(stored: str) -> np.ndarray:
    try:
        return np.frombuffer(base64.b64decode(stored, validate=True), _STORED_TYPE).reshape(-1, _LENGTH)
    except (ValueError, TypeError):
        raise UserError(
            "The model's record of its training images is damaged. Copy the model again."
        ) from None
