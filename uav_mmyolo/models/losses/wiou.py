"""Wise-IoU (Tong et al., 2023), Paper 2's box loss."""

import torch
from mmengine.dist import all_reduce
from mmengine.registry import MODELS
from torch import Tensor, nn

from uav_mmyolo.errors import UserError

_EPS = 1e-7


@MODELS.register_module()
class WIoULoss(nn.Module):
    """1 - IoU, amplified by the distance between centres and, from version 2 on, by a focusing gain.

    The gain depends on how a box's loss compares with `mean_iou_loss`, a running mean shared by all
    ranks. Version 2 favours the worst boxes, version 3 those of ordinary quality.
    """

    mean_iou_loss: Tensor

    def __init__(
        self,
        version: int = 3,
        alpha: float = 1.9,
        delta: float = 3.0,
        momentum: float = 1 - 0.5 ** (1 / 7000),
        loss_weight: float = 1.0,
    ) -> None:
        super().__init__()
        if version not in (1, 2, 3):
            raise UserError(f"WIoULoss has versions 1, 2 and 3, not {version!r}.")
        self.version, self.alpha, self.delta = version, alpha, delta
        self.momentum, self.loss_weight = momentum, loss_weight
        self.register_buffer("mean_iou_loss", torch.ones(()))

    def forward(self, predicted: Tensor, target: Tensor) -> Tensor:
        """The (N,) losses of (N, 4) corner pairs. In training every rank must call it, even with N = 0."""
        predicted_min, predicted_max = predicted.float().chunk(2, 1)
        target_min, target_max = target.float().chunk(2, 1)
        shared = (predicted_max.minimum(target_max) - predicted_min.maximum(target_min)).clamp(min=0)
        intersection = _area(shared)
        union = _area(predicted_max - predicted_min) + _area(target_max - target_min) - intersection
        iou_loss = 1 - intersection / (union + _EPS)

        enclosing = (predicted_max.maximum(target_max) - predicted_min.minimum(target_min)).detach()
        centre_shift = (predicted_min + predicted_max - target_min - target_max) / 2
        loss = iou_loss * (centre_shift.square().sum(1) / (enclosing.square().sum(1) + _EPS)).exp()

        if self.training:
            self._update_mean(iou_loss.detach())
        outlierness = iou_loss.detach() / self.mean_iou_loss.clamp(min=_EPS)
        if self.version == 2:
            loss = loss * outlierness.clamp(min=0).sqrt()
        elif self.version == 3:
            loss = loss * outlierness / (self.delta * self.alpha ** (outlierness - self.delta))
        return self.loss_weight * loss

    def _update_mean(self, iou_loss: Tensor) -> None:
        totals = torch.stack([iou_loss.sum(), iou_loss.new_full((), len(iou_loss))])
        all_reduce(totals)
        total, count = totals
        self.mean_iou_loss.lerp_(total / count.clamp(min=1), self.momentum * (count > 0))


def _area(size_wh: Tensor) -> Tensor:
    return size_wh[:, 0] * size_wh[:, 1]
