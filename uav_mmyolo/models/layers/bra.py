"""Bi-level routing attention, from BiFormer (Zhu et al., 2023)."""

import math

import torch
from mmengine.registry import MODELS
from torch import Tensor, nn
from torch.nn import functional

from uav_mmyolo.models.layers.self_attention import attend

_REGIONS_PER_SIDE = 7


def _smaller(size: int, limit: int) -> int:
    """`min` without a branch, which an exported model would keep for inputs of every size."""
    return size - (size - limit) * (size > limit)


def _region_side(size: int) -> int:
    return size // _REGIONS_PER_SIDE + (size < _REGIONS_PER_SIDE)  # At least 1, again without a branch.


class _Regions:
    """Tiles a map into about 7x7 regions, with zeros to the right and below."""

    def __init__(self, height: int, width: int) -> None:
        self.height, self.width = height, width
        self.tall, self.wide = _region_side(height), _region_side(width)
        self.rows, self.columns = (height + self.tall - 1) // self.tall, (width + self.wide - 1) // self.wide

    def split(self, x: Tensor) -> Tensor:
        """(B, C, H, W) to (B, regions, pixels, C)."""
        padding = 0, 0, 0, self.columns * self.wide - self.width, 0, self.rows * self.tall - self.height
        tiles = functional.pad(x.permute(0, 2, 3, 1), padding)
        tiles = tiles.reshape(-1, self.rows, self.tall, self.columns, self.wide, x.shape[1]).transpose(2, 3)
        return tiles.reshape(-1, self.rows * self.columns, self.tall * self.wide, x.shape[1])

    def join(self, tiles: Tensor) -> Tensor:
        """(B * regions, pixels, C) to (B, C, H, W)."""
        channels = tiles.shape[2]
        tiles = tiles.reshape(-1, self.rows, self.columns, self.tall, self.wide, channels).transpose(2, 3)
        padded = tiles.reshape(-1, self.rows * self.tall, self.columns * self.wide, channels)
        return padded[:, : self.height, : self.width].permute(0, 3, 1, 2)


@MODELS.register_module()
class BRA(nn.Module):
    """Each region's pixels attend to those of the `routes` regions most like it."""

    def __init__(self, in_channels: int, routes: int = 4) -> None:
        super().__init__()
        self.routes, self.heads = routes, math.gcd(in_channels, 8)
        self.head_width = in_channels // self.heads
        self.query_key_value = nn.Conv2d(in_channels, 3 * in_channels, 1)
        self.local = nn.Conv2d(in_channels, in_channels, 3, padding=1, groups=in_channels)
        self.project = nn.Conv2d(in_channels, in_channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        regions = _Regions(x.shape[2], x.shape[3])
        maps = self.query_key_value(x).chunk(3, 1)
        queries, keys, values = (regions.split(part) for part in maps)
        batch, count, pixels, channels = queries.shape

        # A query region's size scales its whole row of scores, so only the keys need true means.
        key_means = keys.detach().sum(2) / regions.split(torch.ones_like(x[:1, :1])).sum(2)
        likeness = queries.detach().sum(2) @ key_means.transpose(1, 2)
        chosen = likeness.topk(_smaller(count, self.routes)).indices
        chosen = (chosen + torch.arange(batch, device=x.device)[:, None, None] * count).flatten()
        keys, values = (
            part.flatten(0, 1).index_select(0, chosen).reshape(batch * count, -1, channels)
            for part in (keys, values)
        )
        # BiFormer scales scores by the whole width, not by a head's.
        queries = queries.reshape(-1, pixels, channels) * self.heads**-0.5
        return self.project(
            self.local(maps[2]) + regions.join(attend(queries, keys, values, self.head_width))
        )
