"""The dynamic head's block (Dai et al., 2021): spatial, scale and task attention across levels."""

from collections.abc import Sequence

from torch import Tensor, nn
from torch.nn import functional

from uav_mmyolo.models.layers.deformable import DeformableConv, OffsetPredictor


def _resize(x: Tensor, like: Tensor) -> Tensor:
    return functional.interpolate(x, like.shape[2:], mode="bilinear", align_corners=True)


def _small_linear(in_features: int, out_features: int) -> nn.Linear:
    layer = nn.Linear(in_features, out_features)
    nn.init.normal_(layer.weight, std=0.01)
    nn.init.zeros_(layer.bias)
    return layer


class _DeformableBranch(nn.Module):
    def __init__(self, channels: int, stride: int = 1) -> None:
        super().__init__()
        self.conv = DeformableConv(channels, channels, stride)
        self.norm = nn.GroupNorm(16, channels)

    def forward(self, x: Tensor, offsets: Tensor, masks: Tensor) -> Tensor:
        return self.norm(self.conv(x, offsets, masks))


class DynamicReLU(nn.Module):
    """The larger of two lines per channel, whose slopes and intercepts depend on the whole map."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.coefficients = nn.Sequential(
            _small_linear(channels, channels // 4),
            nn.ReLU(),
            _small_linear(channels // 4, 4 * channels),
            nn.Hardsigmoid(),
        )

    def forward(self, x: Tensor) -> Tensor:
        u1, v1, u2, v2 = (self.coefficients(x.mean((2, 3))) - 0.5)[:, :, None, None].chunk(4, 1)
        # max(a, b) = b + relu(a - b), whose gradient is several times cheaper.
        return (x * (2 * u2)).add_(v2).add_((x * (1 + 2 * (u1 - u2))).add_(v1 - v2).relu_())


class DynamicHeadBlock(nn.Module):
    """Mixes each level with its neighbours. All levels, finest first, share the weights."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.offsets = OffsetPredictor(channels)
        self.same_level = _DeformableBranch(channels)
        self.from_finer = _DeformableBranch(channels, stride=2)
        self.from_coarser = _DeformableBranch(channels)
        self.scale_attention = nn.Sequential(_small_linear(channels, 1), nn.ReLU(), nn.Hardsigmoid())
        self.task_attention = DynamicReLU(channels)

    def forward(self, levels: Sequence[Tensor]) -> list[Tensor]:
        outputs = []
        for index, x in enumerate(levels):
            offsets, masks = self.offsets(x)
            branches = [self.same_level(x, offsets, masks)]
            if index > 0:
                branches.append(self.from_finer(levels[index - 1], offsets, masks))
            if index + 1 < len(levels):
                coarser = levels[index + 1]
                sampled = self.from_coarser(coarser, _resize(offsets, coarser), _resize(masks, coarser))
                branches.append(_resize(sampled, x))
            weighted = [
                branch * (self.scale_attention(branch.mean((2, 3))) / len(branches))[:, :, None, None]
                for branch in branches
            ]
            outputs.append(self.task_attention(sum(weighted[1:], weighted[0])))
        return outputs
