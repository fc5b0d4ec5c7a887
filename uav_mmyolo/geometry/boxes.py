"""Conversions between corners and left, top, width, height."""

import numpy as np

DECIMALS = 6


def xyxy_to_xywh(xyxy: np.ndarray) -> np.ndarray:
    """(N, 4) float64, to a millionth of a pixel.

    Rounding undoes the error of adding and subtracting, so a width that a file gave as 10.5 is 10.5 again.
    """
    xywh = xyxy.astype(np.float64).reshape(-1, 4)
    xywh[:, 2:] -= xywh[:, :2]
    return xywh.round(DECIMALS, out=xywh)


def xywh_to_xyxy(xywh: np.ndarray) -> np.ndarray:
    """(N, 4) float64."""
    xyxy = xywh.astype(np.float64).reshape(-1, 4)
    xyxy[:, 2:] += xyxy[:, :2]
    return xyxy
