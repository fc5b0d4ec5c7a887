"""A built detector's cap on boxes per image, upstream's detectors included."""

from collections.abc import Iterator
from typing import Any


def raise_box_limit(model: Any, limit: int) -> None:
    """Let a detector keep `limit` boxes an image, if that is more than its config allows."""
    for settings in final_settings(model):
        if limit > settings.get("max_per_img", limit):
            settings["max_per_img"] = limit
            if settings.get("nms_pre", -1) > 0:
                settings["nms_pre"] = max(settings["nms_pre"], 10 * limit)


def final_settings(model: Any) -> Iterator[dict[str, Any]]:
    """Every copy of the last stage's `test_cfg`."""
    for name in ("roi_head", "bbox_head"):
        if settings := getattr(getattr(model, name, None), "test_cfg", None):
            yield settings
