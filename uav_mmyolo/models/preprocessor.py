"""The last step before a network: from bytes to normalised numbers, on the model's device."""

from collections.abc import Sequence
from typing import Any

import torch
from mmdet.models.data_preprocessors import DetDataPreprocessor
from mmdet.structures import DetDataSample
from mmengine.registry import MODELS
from mmengine.structures import InstanceData
from torch import Tensor

from uav_mmyolo.compat.precision import autocast_dtype


@MODELS.register_module()
class FramePreprocessor(DetDataPreprocessor):
    """Takes `collate_training_batch`'s batches in training, and MMDetection's BGR samples otherwise.

    Args:
        mean: Of red, green and blue, out of 255. Likewise `std`.
        as_data_samples: Hand the targets over as MMDetection's heads want them, not as MMYOLO's.
    """

    def __init__(
        self,
        mean: Sequence[float] = (0.0, 0.0, 0.0),
        std: Sequence[float] = (255.0, 255.0, 255.0),
        as_data_samples: bool = False,
    ) -> None:
        super().__init__(mean, std, pad_size_divisor=32, bgr_to_rgb=True, non_blocking=True)
        self.as_data_samples = as_data_samples
        self._is_plain_division = not any(mean) and len(set(std)) == 1
        self._divisor = std[0]

    def normalise(self, rgb: Tensor) -> Tensor:
        """The network's channels-last input (B, 3, H, W), from uint8 RGB images (B, H, W, 3)."""
        pixels = rgb.permute(0, 3, 1, 2)
        dtype = autocast_dtype(self.mean)
        if self._is_plain_division:  # Several times faster than broadcasting over three channels.
            return pixels.to(dtype).div_(self._divisor)
        return ((pixels - self.mean) / self.std).to(dtype)

    def forward(self, data: dict[str, Any], training: bool = False) -> dict[str, Any]:
        if not isinstance(data["data_samples"], dict):
            batch = super().forward(data, training)
            batch["inputs"] = batch["inputs"].contiguous(memory_format=torch.channels_last)
            return batch
        data = self.cast_data(data)
        inputs, targets = self.normalise(data["inputs"]), data["data_samples"]
        shape = tuple(inputs.shape[2:])
        metas = [{"batch_input_shape": shape, "img_shape": shape, "pad_shape": shape}] * len(inputs)
        if not self.as_data_samples:
            return {"inputs": inputs, "data_samples": {**targets, "img_metas": metas}}
        samples = [DetDataSample(metainfo=meta) for meta in metas]
        for image, sample in enumerate(samples):
            rows = targets["bboxes_labels"][targets["bboxes_labels"][:, 0] == image]
            sample.gt_instances = InstanceData(bboxes=rows[:, 2:], labels=rows[:, 1].long())
        return {"inputs": inputs, "data_samples": samples}
