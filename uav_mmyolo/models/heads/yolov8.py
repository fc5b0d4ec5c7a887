"""YOLOv8's head: decoding, and MMYOLO's losses computed on the positives alone."""

from collections.abc import Sequence
from typing import Any

import torch
from mmdet.structures import DetDataSample
from mmengine.dist import get_world_size
from mmengine.model import BaseModule
from mmengine.registry import MODELS, TASK_UTILS
from mmengine.structures import InstanceData
from torch import Tensor
from torch.nn import functional

from uav_mmyolo.compat.precision import autocast
from uav_mmyolo.geometry.resizing import place_in_window
from uav_mmyolo.geometry.suppression import select_detections
from uav_mmyolo.models.assigners.priors import PriorGrid
from uav_mmyolo.models.assigners.task_aligned import Assignment, Targets
from uav_mmyolo.models.slots import build_part


def decode_boxes(side_logits: Tensor, centres: Tensor, strides: Tensor) -> Tensor:
    """Corners (..., 4) from each side's distribution (..., 4, bins) over distances from the centre."""
    bins = torch.arange(side_logits.shape[-1], device=side_logits.device).float()
    distances = side_logits.softmax(-1, dtype=torch.float32) @ bins * strides
    return torch.cat([centres - distances[..., :2], centres + distances[..., 2:]], -1)


def ignored_rows(grid: PriorGrid, batch: dict[str, Tensor]) -> Tensor:
    """The rows, among the batch's (B x priors), that lie in a region that is left out of the loss."""
    boxes = batch.get("ignored", batch["bboxes_labels"][:0])
    if not len(boxes):
        return boxes[:, 0].long()
    regions, priors = grid.inside(boxes[:, 2:])
    return boxes[regions, 0].long() * len(grid) + priors


@MODELS.register_module()
class SparseYOLOv8Head(BaseModule):
    """Has the losses of MMYOLO's `YOLOv8Head`, always in float32, and can leave regions out of them.

    Args:
        head_module: The layers, such as `YOLOv8Towers`.
        loss_bbox: Gives one loss for each pair of corner boxes.
    """

    def __init__(
        self,
        in_channels: Sequence[int],
        num_classes: int,
        head_module: dict[str, Any],
        loss_bbox: dict[str, Any],
        train_cfg: dict[str, Any],
        test_cfg: dict[str, Any],
        strides: Sequence[int] = (8, 16, 32),
        cls_weight: float = 0.5,
        dfl_weight: float = 1.5,
    ) -> None:
        super().__init__()
        self.strides, self.test_cfg = strides, test_cfg
        self.cls_weight, self.dfl_weight = cls_weight, dfl_weight
        shape = {"in_channels": in_channels, "num_classes": num_classes, "strides": strides}
        self.head_module = build_part(head_module, **shape)
        self.loss_bbox = MODELS.build(loss_bbox)
        self.assigner = TASK_UTILS.build(train_cfg["assigner"])

    def decode(self, box_outputs: Tensor, centres: Tensor, strides: Tensor) -> Tensor:
        """Float32 corners, from what `head_module` gives for the priors at `centres`."""
        return decode_boxes(box_outputs, centres, strides)

    def distribution_losses(self, box_outputs: Tensor, distances: Tensor) -> dict[str, Tensor]:
        """Further (N,) losses of N positives, given the (N, 4) true distances to their sides in strides."""
        return {"loss_dfl": self.dfl_weight * _distribution_focal_loss(box_outputs, distances)}

    def _grid(self, levels: Sequence[Tensor]) -> PriorGrid:
        return PriorGrid([level.shape[2:] for level in levels], self.strides, levels[0].device)

    def forward(self, levels: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        """Float32 corners (B, priors, 4) in input pixels, and confidences (B, priors, classes)."""
        class_logits, box_outputs = self.head_module(levels)
        grid = self._grid(levels)
        with autocast(class_logits.device, torch.float32):
            return self.decode(box_outputs, grid.centres, grid.strides), class_logits.float().sigmoid()

    def predict(
        self, levels: Sequence[Tensor], samples: Sequence[DetDataSample], rescale: bool = True
    ) -> list[InstanceData]:
        settings = self.test_cfg
        results = []
        for xyxy, scores, sample in zip(*(dense.detach().cpu().numpy() for dense in self(levels)), samples):
            found = select_detections(
                xyxy,
                scores,
                settings["score_thr"],
                settings["nms"]["iou_threshold"],
                settings["max_per_img"],
                settings["multi_label"],
            )
            if rescale:
                height, width = sample.ori_shape
                found = place_in_window(found, sample.img_shape[::-1], (0, 0, width, height))
            boxes, confidences, labels = map(torch.from_numpy, (found.xyxy, found.scores, found.labels))
            results.append(InstanceData(bboxes=boxes, scores=confidences, labels=labels))
        return results

    def loss(self, levels: Sequence[Tensor], batch: dict[str, Tensor]) -> dict[str, Tensor]:
        """`batch` has rows of (image, label, x1, y1, x2, y2) in `bboxes_labels` and optionally `ignored`."""
        class_logits, box_outputs = self.head_module(levels)
        with autocast(class_logits.device, torch.float32):
            return self.loss_by_logits(class_logits.float(), box_outputs, self._grid(levels), batch)

    def loss_by_logits(
        self, class_logits: Tensor, box_outputs: Tensor, grid: PriorGrid, batch: dict[str, Tensor]
    ) -> dict[str, Tensor]:
        targets = Targets.of(batch)
        _, assigned = self.assign(class_logits, box_outputs, grid, targets)
        return self.assigned_losses(
            class_logits, box_outputs, grid, targets, assigned, ignored_rows(grid, batch)
        )

    def assign(
        self, class_logits: Tensor, box_outputs: Tensor, grid: PriorGrid, targets: Targets
    ) -> tuple[Tensor, Assignment]:
        """Every prior's corners, without gradients, and the priors that are to learn each object."""
        xyxy = self.decode(box_outputs.detach(), grid.centres, grid.strides)
        return xyxy, self.assigner(xyxy, class_logits, grid, targets)

    def assigned_losses(
        self,
        class_logits: Tensor,
        box_outputs: Tensor,
        grid: PriorGrid,
        targets: Targets,
        assigned: Assignment,
        ignored: Tensor,
    ) -> dict[str, Tensor]:
        rows, objects, weights = assigned
        # Binary cross-entropy is softplus(logit) - target * logit, and nearly every target is 0.
        prior_losses = functional.softplus(class_logits).flatten(0, 1)
        if len(ignored):
            counts = prior_losses.new_ones(len(prior_losses), 1)
            counts.index_fill_(0, ignored, 0).index_fill_(0, rows, 1)
            prior_losses = prior_losses * counts
        positive_logits = class_logits.flatten(0, 1)[rows, targets.labels[objects]]
        class_loss = prior_losses.sum() - (weights * positive_logits).sum()

        # Boxes are compared in strides.
        strides = grid.strides[rows % len(grid)]
        centres, target_xyxy = grid.centres[rows % len(grid)] / strides, targets.xyxy[objects] / strides
        outputs = box_outputs.flatten(0, 1).index_select(0, rows).float()
        xyxy = self.decode(outputs, centres, torch.ones_like(strides))
        distances = torch.cat([centres - target_xyxy[:, :2], target_xyxy[:, 2:] - centres], 1)
        box_losses = {"loss_bbox": self.loss_bbox(xyxy, target_xyxy)}
        box_losses |= self.distribution_losses(outputs, distances)

        # Gradients are sums over images, and DDP's averaging over ranks is undone.
        scale = len(class_logits) * get_world_size() / weights.sum().clamp(min=1)
        totals = {name: scale * (weights * losses).sum() for name, losses in box_losses.items()}
        return {"loss_cls": scale * self.cls_weight * class_loss, **totals}


def _distribution_focal_loss(side_logits: Tensor, distances: Tensor) -> Tensor:
    """Cross-entropy against the two bins around each (N, 4) distance, averaged over the sides."""
    bins = torch.arange(side_logits.shape[2], device=distances.device)
    shares = (1 - (distances.clamp(0, len(bins) - 1.01)[..., None] - bins).abs()).clamp(min=0)
    return -(shares * side_logits.log_softmax(2)).sum(2).mean(1)
