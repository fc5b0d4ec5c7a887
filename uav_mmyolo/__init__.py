"""Object detection in drone imagery, on MMDetection and MMYOLO. Importing this loads no torch."""

__version__ = "0.1.0"
