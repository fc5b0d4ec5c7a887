"""MMYOLO's own YOLOv8 augmentation, to compare ours with."""

from typing import Any

from mmengine.dataset import Compose
from mmengine.registry import TRANSFORMS


@TRANSFORMS.register_module()
class StockAugmentation(Compose):
    """The steps of MMYOLO's config, all sized by `imgsz`. `RareEffects` stands in for albumentations."""

    def __init__(self, imgsz: int, mosaic: bool = True) -> None:
        size = imgsz, imgsz
        load = [{"type": "LoadImageFromFile"}, {"type": "mmyolo.LoadAnnotations", "with_bbox": True}]
        arrange: list[dict[str, Any]] = [
            {"type": "mmyolo.YOLOv5KeepRatioResize", "scale": size},
            {"type": "mmyolo.LetterResize", "scale": size, "allow_scale_up": True, "pad_val": {"img": 114}},
        ]
        if mosaic:
            arrange = [{"type": "mmyolo.Mosaic", "img_scale": size, "pad_val": 114, "pre_transform": load}]
        warp = {
            "type": "mmyolo.YOLOv5RandomAffine",
            "max_rotate_degree": 0.0,
            "max_shear_degree": 0.0,
            "scaling_ratio_range": (0.5, 1.5),
            "max_aspect_ratio": 100,
            "border": (-imgsz // 2, -imgsz // 2) if mosaic else (0, 0),
        }
        colours = [{"type": "RareEffects"}, {"type": "mmyolo.YOLOv5HSVRandomAug"}]
        super().__init__([*load, *arrange, warp, *colours, {"type": "mmdet.RandomFlip", "prob": 0.5}])
