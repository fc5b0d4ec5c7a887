"""Object detection in drone imagery, on MMDetection and MMYOLO. Importing this loads no torch."""

from uav_mmyolo import compat

__version__ = "0.1.0"

compat.arm()
