"""Aerial-YOLO's head: a glance at every prior, then a second look at the boxes of the likeliest.

Objects cover a few percent of a drone's frame, so layers that run on them alone can be far wider.
"""

import math
from collections.abc import Sequence
from typing import Any

import torch
from mmengine.dist import get_world_size
from mmengine.registry import MODELS
from torch import Tensor, nn
from torch.nn import functional

from uav_mmyolo.compat.precision import autocast
from uav_mmyolo.errors import UserError
from uav_mmyolo.models.assigners.priors import PriorGrid
from uav_mmyolo.models.assigners.task_aligned import Targets, match_boxes
from uav_mmyolo.models.heads.aerial import FIRST_CONFIDENCE, MAX_LOG_HALF_SIZE, CentreSizeHead
from uav_mmyolo.models.heads.towers import join_levels, output_layer
from uav_mmyolo.models.heads.yolov8 import ignored_rows
from uav_mmyolo.models.layers.box_sampling import sample_in_boxes

_LEVEL_STRIDES, _GLANCED_LEVEL = (4, 8, 16), 1
_STRIDE = _LEVEL_STRIDES[_GLANCED_LEVEL]
_CORRECTION_SCALE = 0.2
_FIRST_SECOND_CONFIDENCE = 0.03
# A box's target confidence rises from 0 to 1 between these overlaps with its object.
_LEAST_OVERLAP, _FULL_OVERLAP = 0.3, 0.75
_RANKING_NOISE = 0.7  # In logits. It lets some less likely priors be learnt from.
_LEAST_TOTAL_WEIGHT = 8
_MAX_LOG_ODDS = 30
_TINY = 1e-9  # A square root has no gradient at 0, and heat maps need one.


def _exact_sigmoid(logits: Tensor) -> Tensor:
    """ONNX Runtime's is coarse near 0, and a square root would magnify that."""
    return 1 / (1 + (-logits).clamp(max=_MAX_LOG_ODDS).exp())


def _hidden_layer(inputs: int, outputs: int) -> list[nn.Module]:
    return [nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs), nn.SiLU()]


def _quiet_layer(inputs: int, outputs: int, bias: float) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.normal_(layer.weight, std=0.005)
    nn.init.constant_(layer.bias, bias)
    return layer


@MODELS.register_module()
class SecondLookLayers(nn.Module):
    """Takes the levels of stride 4, 8 and 16. `forward` is the glance, a 1x1 layer at stride 8.

    Args:
        points: The side of the grid that is read inside a box, on each level.
        width: Of the first hidden layer, in multiples of the width at stride 8.
    """

    def __init__(
        self, in_channels: Sequence[int], num_classes: int, points: Sequence[int] = (4, 3, 1), width: int = 4
    ) -> None:
        super().__init__()
        if not len(in_channels) == len(points) == len(_LEVEL_STRIDES) or min(points) < 1:
            raise UserError(
                "SecondLookLayers needs levels of stride 4, 8 and 16, and 1 or more points on each. "
                "Set with_stem=True in AerialBackbone, and untouched=1 in TopDownNeck."
            )
        self.points = points
        glanced = in_channels[_GLANCED_LEVEL]
        sampled, hidden = sum(side**2 * count for side, count in zip(points, in_channels)), width * glanced
        self.hidden = nn.Sequential(*_hidden_layer(sampled + 2, hidden), *_hidden_layer(hidden, hidden // 2))
        self.cls_preds = nn.ModuleList(
            [
                output_layer(glanced, num_classes, math.log(FIRST_CONFIDENCE)),
                _quiet_layer(hidden // 2, num_classes, math.log(_FIRST_SECOND_CONFIDENCE)),
            ]
        )
        self.reg_preds = nn.ModuleList([output_layer(glanced, 4, 0.0), _quiet_layer(hidden // 2, 4, 0.0)])

    def forward(self, levels: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        """Class logits (B, priors, classes) and box outputs (B, priors, 4)."""
        level = levels[_GLANCED_LEVEL]
        return join_levels([self.cls_preds[0](level)]), join_levels([self.reg_preds[0](level)])

    def look_again(
        self, levels: Sequence[Tensor], rows: Tensor, box_outputs: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Float32 class logits (N, classes) and better box outputs (N, 4), for `rows` of (B x priors)."""
        batch, _, height, width = levels[_GLANCED_LEVEL].shape
        axes = [torch.arange(size, dtype=torch.int32, device=rows.device) for size in (batch, height, width)]
        images, y, x = (axis.flatten()[rows] for axis in torch.meshgrid(*axes, indexing="ij"))
        anchors = torch.stack([x, y], 1) * _STRIDE + _STRIDE // 2
        shifts, log_half_sizes = box_outputs.detach().flatten(0, 1)[rows].float().chunk(2, 1)
        log_half_sizes = log_half_sizes.clamp(-MAX_LOG_HALF_SIZE, MAX_LOG_HALF_SIZE)
        half_sizes = log_half_sizes.exp()
        # At least two cells across, so that the points of a tiny box differ.
        features = [
            sample_in_boxes(
                level,
                stride,
                images,
                anchors,
                _STRIDE * shifts,
                (_STRIDE * half_sizes).clamp(min=stride),
                side,
            )
            for level, stride, side in zip(levels, _LEVEL_STRIDES, self.points)
        ]
        hidden = self.hidden(torch.cat([*features, log_half_sizes.to(features[0].dtype)], 1))
        move, growth = (_CORRECTION_SCALE * self.reg_preds[1](hidden).float()).chunk(2, 1)
        better = torch.cat([shifts + move * half_sizes, log_half_sizes + growth], 1)
        return self.cls_preds[1](hidden).float(), better


@MODELS.register_module()
class SecondLookHead(CentreSizeHead):
    """Its output is as dense as any head's: priors without a second look keep the glance's box and scores.

    Args:
        looks: How many priors of an image get a second look in prediction.
        training_looks: Likewise of a training sample, on average, beside those that objects are assigned.
        assigned_share: The share of the assigned priors that get one in any case.
    """

    def __init__(
        self,
        in_channels: Sequence[int],
        num_classes: int,
        head_module: dict[str, Any],
        loss_bbox: dict[str, Any],
        train_cfg: dict[str, Any],
        test_cfg: dict[str, Any],
        cls_weight: float = 1.0,
        looks: int = 1000,
        training_looks: int = 24,
        assigned_share: float = 0.5,
    ) -> None:
        super().__init__(
            in_channels, num_classes, head_module, loss_bbox, train_cfg, test_cfg, [_STRIDE], cls_weight
        )
        self.looks, self.training_looks, self.assigned_share = looks, training_looks, assigned_share

    def _grid(self, levels: Sequence[Tensor]) -> PriorGrid:
        return super()._grid([levels[_GLANCED_LEVEL]])

    def forward(self, levels: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        class_logits, box_outputs = self.head_module(levels)
        scores, (batch, priors, _) = class_logits.float().sigmoid(), class_logits.shape
        presence = scores.sum(2)
        # The size of a slice, unlike `min`, can be traced.
        chosen = presence.topk(presence[:, : self.looks].shape[1], sorted=False).indices
        rows = (chosen + priors * torch.arange(batch, device=chosen.device)[:, None]).flatten()
        second_logits, better = self.head_module.look_again(levels, rows, box_outputs)
        glanced = _exact_sigmoid(class_logits.flatten(0, 1)[rows].float()).sum(1, keepdim=True)
        second_scores = (glanced.clamp(_TINY, 1) * _exact_sigmoid(second_logits)).sqrt()
        box_outputs, scores = (
            dense.flatten(0, 1).index_put([rows], sparse).reshape(dense.shape)
            for dense, sparse in ((box_outputs.float(), better), (scores, second_scores))
        )
        grid = self._grid(levels)
        return self.decode(box_outputs, grid.centres, grid.strides), scores

    def loss(self, levels: Sequence[Tensor], batch: dict[str, Tensor]) -> dict[str, Tensor]:
        class_logits, box_outputs = self.head_module(levels)
        class_logits, grid, targets = class_logits.float(), self._grid(levels), Targets.of(batch)
        ignored = ignored_rows(grid, batch)
        with autocast(class_logits.device, torch.float32):
            xyxy, assigned = self.assign(class_logits, box_outputs, grid, targets)
            losses = self.assigned_losses(class_logits, box_outputs, grid, targets, assigned, ignored)
        rows, counts = self._choose_rows(class_logits.detach(), assigned.rows, ignored)
        second_logits, better = self.head_module.look_again(levels, rows, box_outputs)

        with autocast(class_logits.device, torch.float32):
            hits, objects, overlaps = match_boxes(
                xyxy.flatten(0, 1)[rows], rows // len(grid), targets, _LEAST_OVERLAP
            )
            weights = ((overlaps - _LEAST_OVERLAP) / (_FULL_OVERLAP - _LEAST_OVERLAP)).clamp(max=1)
            wanted = torch.zeros_like(second_logits).index_put_([hits, targets.labels[objects]], weights)
            class_loss = functional.binary_cross_entropy_with_logits(
                second_logits, wanted, counts.index_fill(0, hits, 1)[:, None], reduction="sum"
            )
            priors = rows[hits] % len(grid)
            better_xyxy = self.decode(better[hits], grid.centres[priors], grid.strides[priors])
            box_loss = (weights * self.loss_bbox(better_xyxy, targets.xyxy[objects])).sum()
        scale = len(class_logits) * get_world_size() / weights.sum().clamp(min=_LEAST_TOTAL_WEIGHT)
        return losses | {"loss_cls_2": scale * self.cls_weight * class_loss, "loss_bbox_2": scale * box_loss}

    def _choose_rows(self, class_logits: Tensor, assigned: Tensor, ignored: Tensor) -> tuple[Tensor, Tensor]:
        """The rows to learn from, and for each 0 if it lies in an ignored region, else 1."""
        ranks = class_logits.amax(2).flatten()
        # Drawn on the CPU, so that a seed gives the same rows on any device.
        noise, draws = torch.randn(len(ranks)).to(ranks), torch.rand(len(assigned)).to(ranks)
        ranks = (ranks + _RANKING_NOISE * noise).index_fill_(0, ignored, -math.inf)
        likeliest = ranks.topk(min(len(ranks), self.training_looks * len(class_logits))).indices
        rows = torch.cat([likeliest, assigned[draws < self.assigned_share]]).unique()
        return rows, ranks[rows].isfinite().float()
