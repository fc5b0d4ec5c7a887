"""A first layer that learns edges and colours as quickly as brightness."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

PATCH = 4


def _cosine_basis(size: int) -> Tensor:
    rows = torch.cos(math.pi * torch.arange(size)[:, None] * (torch.arange(size) + 0.5) / size)
    return functional.normalize(rows)


def _whitening_basis() -> Tensor:
    """Cosines over colour, height and width, with gains that about even out their variance in photos.

    Colour keeps its coarsest cosines alone at full gain, as JPEG leaves only noise in the finer ones.
    """
    steps = torch.arange(PATCH).float()
    frequency = steps[:, None].hypot(steps)
    brightness = torch.where(frequency == 0, 0.3, 1.3 * frequency.clamp(max=2))
    colour = torch.where(frequency == 0, 1.0, torch.where(frequency < 1.5, 2.0, 0.5))
    cosines = torch.kron(_cosine_basis(3), torch.kron(_cosine_basis(PATCH), _cosine_basis(PATCH)))
    return torch.stack([brightness, colour, colour]).reshape(-1, 1) * cosines


class WhitenedPatchConv(nn.Module):
    """A 4x4 convolution of stride 4 on RGB, whose filters are learnt in a whitening basis.

    Mean brightness holds about 85% of a patch's variance, and would dominate plain filters for long.
    """

    basis: Tensor

    def __init__(self, out_channels: int) -> None:
        super().__init__()
        self.register_buffer("basis", _whitening_basis())
        self.weight = nn.Linear(len(self.basis), out_channels).weight

    def forward(self, x: Tensor) -> Tensor:
        return functional.conv2d(x, self._filters(), stride=PATCH)

    def as_plain_conv(self) -> nn.Conv2d:
        conv = nn.Conv2d(3, len(self.weight), PATCH, PATCH, bias=False, device="meta")
        conv.weight = nn.Parameter(self._filters().detach())
        return conv.train(self.training)

    def _filters(self) -> Tensor:
        return (self.weight @ self.basis).reshape(-1, 3, PATCH, PATCH)
