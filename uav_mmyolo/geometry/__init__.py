"""Boxes, detections and image sizes, in NumPy. Nothing here needs torch."""
