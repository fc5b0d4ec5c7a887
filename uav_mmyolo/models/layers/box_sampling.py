"""Reading a feature map at a few points inside each of some boxes."""

import torch
from torch import Tensor
from torch.nn import functional


def sample_in_boxes(
    level: Tensor, stride: int, images: Tensor, anchors: Tensor, shifts: Tensor, half_sizes: Tensor, side: int
) -> Tensor:
    """(N, side x side x channels): bilinear samples at the centres of a grid over each box.

    A box comes as a whole pixel and a shift from it, since bfloat16 cannot tell neighbouring pixels apart.
    Points outside the map read its edge.

    Args:
        level: (B, channels, H, W).
        images: (N,) int32 indices into B.
        anchors: (N, 2) int32 x and y, in input pixels like the (N, 2) `shifts` and `half_sizes`.
    """
    _, channels, height, width = level.shape
    steps = (torch.arange(side, device=level.device).float() * 2 + 1) / side - 1
    cells = anchors // stride
    offsets = ((anchors - cells * stride + shifts)[..., None] + half_sizes[..., None] * steps) / stride - 0.5
    whole = offsets.floor()
    before, share = cells[..., None] + whole.int(), offsets - whole
    # Each is (N, side): the columns or rows on either side of a point, and their shares.
    across, down = (
        [
            (before[:, axis].clamp(0, size - 1), 1 - share[:, axis]),
            ((before[:, axis] + 1).clamp(0, size - 1), share[:, axis]),
        ]
        for axis, size in enumerate((width, height))
    )
    rows, weights = [], []
    for y, y_share in down:
        for x, x_share in across:
            rows.append((((images[:, None] * height + y) * width)[..., None] + x[:, None]).flatten())
            weights.append((y_share[..., None] * x_share[:, None]).flatten().to(level.dtype))
    table = level.permute(0, 2, 3, 1).reshape(-1, channels)
    return _weighted_sum(table, rows, weights).reshape(-1, side * side * channels)


def _weighted_sum(table: Tensor, rows: list[Tensor], weights: list[Tensor]) -> Tensor:
    if torch.jit.is_tracing():  # ONNX has no such bag.
        first, *others = (table.index_select(0, row) * weight[:, None] for row, weight in zip(rows, weights))
        return sum(others, first)
    shares = torch.stack(weights, 1)
    return functional.embedding_bag(torch.stack(rows, 1), table, mode="sum", per_sample_weights=shares)
