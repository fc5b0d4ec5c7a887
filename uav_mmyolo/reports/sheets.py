"""Several pictures in one file."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from uav_mmyolo.files import atomic_write


def save_sheet(path: Path, pictures: Sequence[np.ndarray], columns: int) -> None:
    """Lay BGR pictures of one size out in rows."""
    framed = [cv2.copyMakeBorder(picture, 2, 2, 2, 2, cv2.BORDER_CONSTANT) for picture in pictures]
    columns = min(columns, len(framed))
    framed += [np.zeros_like(framed[0])] * (-len(framed) % columns)
    sheet = np.vstack(
        [np.hstack(framed[start : start + columns]) for start in range(0, len(framed), columns)]
    )
    with atomic_write(path) as file:
        file.write(cv2.imencode(path.suffix, sheet)[1].tobytes())
