"""Object detection in drone imagery, on MMDetection and MMYOLO. Importing this loads no torch."""

from typing import Any

from uav_mmyolo import compat

__version__ = "0.1.0"

compat.arm()


def __getattr__(name: str) -> Any:
    if name != "Detector":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from uav_mmyolo.inference.detector import Detector  # Loads NumPy and OpenCV.

    return Detector
