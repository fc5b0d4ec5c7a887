"""Preparing an image for validation or prediction."""

from typing import Any

from mmengine.registry import TRANSFORMS

from uav_mmyolo.geometry.resizing import fitted_size, pad_to_stride, resize


@TRANSFORMS.register_module()
class FitAndPad:
    """Scales the long side to `imgsz`, as training does, and pads to the stride, not to a square.

    It takes the image from its dataset unless an earlier step has loaded one.
    """

    def __init__(self, imgsz: int) -> None:
        self.imgsz = imgsz

    def __call__(self, results: dict[str, Any]) -> dict[str, Any]:
        height, width = results["ori_shape"][:2]
        if "img" in results:
            image = resize(results["img"], fitted_size((width, height), self.imgsz))
        else:
            image = results["dataset"].frames.read(results["sample_idx"], self.imgsz)
        results["scale_factor"] = image.shape[1] / width, image.shape[0] / height
        results["img_shape"] = image.shape[:2]
        results["img"] = pad_to_stride(image, 32)
        return results
