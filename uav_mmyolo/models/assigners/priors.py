"""The grid of points from which a head predicts."""

from collections.abc import Sequence

import torch
from torch import Tensor


def expand_counts(counts: Tensor) -> tuple[Tensor, Tensor]:
    """For groups of the given sizes laid end to end: each element's group, and its place within it."""
    group = torch.repeat_interleave(counts)
    starts = counts.cumsum(0) - counts
    return group, torch.arange(len(group), device=counts.device) - starts[group]


class PriorGrid:
    """The cell centres of all levels: finest level first, row by row.

    Attributes:
        centres: (priors, 2) x and y, in input pixels.
        strides: (priors, 1).
    """

    def __init__(
        self, sizes_hw: Sequence[Sequence[int]], strides: Sequence[int], device: torch.device
    ) -> None:
        self._levels = [(width, height, stride) for (height, width), stride in zip(sizes_hw, strides)]
        cells = []
        for width, height, stride in self._levels:
            x = (torch.arange(width, device=device).float() + 0.5)[None].expand(height, width)
            y = (torch.arange(height, device=device).float() + 0.5)[:, None].expand(height, width)
            cells.append(torch.stack([x, y, torch.ones_like(x)], 2).flatten(0, 1) * stride)
        self.centres, self.strides = torch.cat(cells).split([2, 1], 1)

    def __len__(self) -> int:
        return len(self.centres)

    def inside(self, xyxy: Tensor) -> tuple[Tensor, Tensor]:
        """Every (box, prior) pair whose centre lies strictly inside the box, ordered by box.

        The cells of a box follow from its corners, so the cost is that of the pairs, not boxes x priors.
        """
        levels = torch.tensor(self._levels).to(xyxy.device, non_blocking=True)
        size_wh, stride = levels[:, :2], levels[:, 2:]
        cells = xyxy[:, None, :] / stride - 0.5
        first = (cells[..., :2].floor().long() + 1).clamp(min=0)
        extent = (torch.minimum(cells[..., 2:].ceil().long(), size_wh) - first).clamp(min=0).flatten(0, 1)
        level_sizes = size_wh.prod(1)
        corner = (
            level_sizes.cumsum(0) - level_sizes + first[..., 1] * size_wh[:, 0] + first[..., 0]
        ).flatten()
        patch, place = expand_counts(extent.prod(1))
        patch_width = extent[:, 0][patch]
        row_length = size_wh[:, 0].repeat(len(xyxy))[patch]
        return patch // len(levels), corner[patch] + place // patch_width * row_length + place % patch_width
