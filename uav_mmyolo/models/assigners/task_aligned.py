"""Task-aligned assignment (Feng et al., 2021) that looks only at the priors inside each object.

MMYOLO compares every object with every prior, padded to the fullest image of the batch. In drone
images that is thousands of times more pairs than can ever be assigned.
"""

from typing import NamedTuple

import torch
from mmengine.registry import TASK_UTILS
from mmyolo.models.losses import bbox_overlaps
from torch import Tensor

from uav_mmyolo.models.assigners.priors import PriorGrid, expand_counts

# Bounds the memory of settling contested priors in a crowded batch.
_PAIRS_AT_ONCE = 250_000


class Targets(NamedTuple):
    """All objects of a batch: (N,) image indices, (N,) labels and (N, 4) corners in input pixels."""

    images: Tensor
    labels: Tensor
    xyxy: Tensor

    @classmethod
    def of(cls, batch: dict[str, Tensor]) -> "Targets":
        rows = batch["bboxes_labels"]
        return cls(rows[:, 0].long(), rows[:, 1].long(), rows[:, 2:].contiguous())


class Assignment(NamedTuple):
    """One entry per positive: its row among the batch's (B x priors), its object and its target score."""

    rows: Tensor
    objects: Tensor
    scores: Tensor


def _overlap(predicted: Tensor, target: Tensor) -> Tensor:
    return bbox_overlaps(predicted, target, iou_mode="ciou", bbox_format="xyxy").clamp(min=0)


def _group_max(values: Tensor, groups: Tensor, size: int) -> Tensor:
    return values.new_zeros(size).scatter_reduce_(0, groups, values, "amax")


@TASK_UTILS.register_module()
class SparseTaskAlignedAssigner:
    """Gives what MMYOLO's `BatchTaskAlignedAssigner(use_ciou=True)` gives.

    A prior whose alignment is 0 ties with all priors outside the object; it is never chosen here.

    Args:
        min_side: Objects and predictions are widened to this many pixels before they are compared.
            Anything over the finest stride gives every object a prior.
    """

    def __init__(
        self, topk: int = 10, alpha: float = 0.5, beta: float = 6.0, eps: float = 1e-9, min_side: float = 0
    ) -> None:
        self.min_side = min_side
        self.topk, self.alpha, self.beta, self.eps = topk, alpha, beta, eps

    @torch.no_grad()
    def __call__(self, xyxy: Tensor, class_logits: Tensor, grid: PriorGrid, targets: Targets) -> Assignment:
        """`xyxy` is (B, priors, 4) float32 in input pixels, `class_logits` (B, priors, classes)."""
        xyxy, class_logits = xyxy.flatten(0, 1), class_logits.flatten(0, 1)
        if self.min_side:
            xyxy, targets = self._widened(xyxy), targets._replace(xyxy=self._widened(targets.xyxy))

        def measure(rows: Tensor, objects: Tensor) -> tuple[Tensor, Tensor]:
            overlaps = _overlap(xyxy.index_select(0, rows), targets.xyxy.index_select(0, objects))
            scores = class_logits[rows, targets.labels[objects]].float().sigmoid()
            return overlaps, scores.pow(self.alpha) * overlaps.pow(self.beta)

        objects, priors = grid.inside(targets.xyxy)
        rows = targets.images[objects] * len(grid) + priors
        overlaps, alignments = measure(rows, objects)
        chosen = self._best_per_object(objects, alignments)
        rows, claimed, claims = rows[chosen].unique(return_inverse=True, return_counts=True)
        objects = torch.empty_like(rows).scatter_(0, claimed, objects[chosen])

        contested = (claims > 1).nonzero()[:, 0]
        if len(contested):
            to_beat = _group_max(overlaps[chosen], claimed, len(rows))[contested]
            images = rows[contested] // len(grid)
            objects[contested] = _most_overlapping(xyxy[rows[contested]], images, to_beat, targets)

        overlaps, alignments = measure(rows, objects)
        count = len(targets.labels)
        scale = _group_max(overlaps, objects, count) / (_group_max(alignments, objects, count) + self.eps)
        return Assignment(rows, objects, alignments * scale[objects])

    def _widened(self, xyxy: Tensor) -> Tensor:
        margin = (self.min_side - (xyxy[:, 2:] - xyxy[:, :2])).clamp(min=0) / 2
        return xyxy + torch.cat([-margin, margin], 1)

    def _best_per_object(self, objects: Tensor, alignments: Tensor) -> Tensor:
        """Indices of each object's `topk` pairs. `objects` is sorted."""
        # Non-negative floats order as their bits do, so one integer sort ranks within each object.
        order = ((objects << 32) - alignments.view(torch.int32)).argsort(stable=True)
        is_early = torch.ones_like(objects, dtype=torch.bool)
        is_early[self.topk :] = objects[self.topk :] != objects[: -self.topk]
        return order[is_early & (alignments[order] > 0)]


def match_boxes(
    xyxy: Tensor, images: Tensor, targets: Targets, least: float
) -> tuple[Tensor, Tensor, Tensor]:
    """The boxes that overlap an object of their image by over `least`, their objects and the overlaps."""
    if not len(targets.labels):
        return targets.labels, targets.labels, xyxy[:0, 0]
    xyxy = xyxy.nan_to_num(0, 0, 0)
    objects = _most_overlapping(xyxy, images, xyxy.new_full([len(xyxy)], least), targets)
    objects = objects.clamp(max=len(targets.labels) - 1)
    overlaps = _overlap(xyxy, targets.xyxy[objects])
    hits = ((overlaps > least) & (targets.images[objects] == images)).nonzero()[:, 0]
    return hits, objects[hits], overlaps[hits]


def _most_overlapping(xyxy: Tensor, images: Tensor, to_beat: Tensor, targets: Targets) -> Tensor:
    """The object of its image that each box overlaps most, claimant or not, as in MMYOLO.

    Only those that reach `to_beat` matter, and their left edges lie within a range of x. A box with none
    in that range gets the number of objects.
    """
    span = 2.0**20  # Keeps the images apart on one sorted axis.
    lefts, by_left = (targets.images.double() * span + targets.xyxy[:, 0]).sort()
    width = xyxy[:, 2] - xyxy[:, 0]
    widest = (targets.xyxy[:, 2] - targets.xyxy[:, 0]).max()
    lowest = torch.maximum(xyxy[:, 2] - width / to_beat, xyxy[:, 0] - widest)
    highest = xyxy[:, 2] - width * to_beat
    first = torch.searchsorted(lefts, images.double() * span + lowest - 1)
    counts = (torch.searchsorted(lefts, images.double() * span + highest + 1) - first).clamp(min=0)

    winners = []
    parts = int(counts.sum()) // _PAIRS_AT_ONCE + 1
    for boxes, starts, sizes in zip(xyxy.chunk(parts), first.chunk(parts), counts.chunk(parts)):
        box, place = expand_counts(sizes)
        objects = by_left[starts[box] + place]
        overlaps = _overlap(boxes.index_select(0, box), targets.xyxy.index_select(0, objects))
        # The overlap in the high bits and the object in the low ones: a maximum finds both.
        ranked = (overlaps.view(torch.int32).long() << 32) + (len(lefts) - objects)
        winners.append(len(lefts) - (_group_max(ranked, box, len(boxes)) & 0xFFFFFFFF))
    return torch.cat(winners)
