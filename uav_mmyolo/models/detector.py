"""The detector that joins a backbone, a neck and a head."""

from typing import Any

from mmdet.models.detectors import SingleStageDetector
from mmengine.registry import MODELS

from uav_mmyolo.models.slots import build_part


@MODELS.register_module()
class UAVDetector(SingleStageDetector):
    """Tells each part the widths that reach it, so that a config states its width and classes once.

    Batch norms are not synchronised between ranks, as in the code that the papers used.
    In mode "tensor" it gives the head's dense boxes and confidences.
    """

    def __init__(
        self,
        num_classes: int,
        widen_factor: float,
        deepen_factor: float,
        backbone: dict[str, Any],
        neck: dict[str, Any],
        bbox_head: dict[str, Any],
        train_cfg: dict[str, Any],
        test_cfg: dict[str, Any],
        data_preprocessor: dict[str, Any] | None = None,
    ) -> None:
        super(SingleStageDetector, self).__init__(data_preprocessor)
        self.train_cfg, self.test_cfg = train_cfg, test_cfg
        scale = {"widen_factor": widen_factor, "deepen_factor": deepen_factor}
        self.backbone = build_part(backbone, **scale)
        self.neck = build_part(neck, in_channels=self.backbone.out_channels, **scale)
        self.bbox_head = build_part(
            bbox_head,
            in_channels=self.neck.out_channels,
            num_classes=num_classes,
            train_cfg=train_cfg,
            test_cfg=test_cfg,
        )

    def init_weights(self) -> None:
        """Each part initialises itself when it is built, as PyTorch's layers do."""
        for part in self.modules():
            if part is not self and getattr(part, "init_cfg", None):
                part.init_weights()  # type: ignore[operator]
