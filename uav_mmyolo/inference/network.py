"""A checkpoint's model as prediction and export see it: a network on raw pixels, and a card."""

from typing import Any

from mmengine.config import Config
from torch import Tensor, nn

from uav_mmyolo.inference.card import ModelCard, Thresholds


def describe(config: Config) -> ModelCard:
    settings = config.model.test_cfg.get("rcnn", config.model.test_cfg)
    scoring = Thresholds(
        settings.get("score_thr", 0.0),
        settings.get("nms", {}).get("iou_threshold", 1.0),
        settings.get("max_per_img", 1000),
        settings.get("multi_label", True),
    )
    facts = {name: config.get(name) for name in ("source_long_side", "training_images", "licence")}
    return ModelCard(tuple(config.classes), config.imgsz, scoring, str(config.data_root), **facts)


class DenseNetwork(nn.Module):
    """From uint8 RGB images (B, H, W, 3) to corners and confidences. This is what gets exported."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, rgb: Tensor) -> tuple[Tensor, Tensor]:
        return self.model(self.model.data_preprocessor.normalise(rgb))
