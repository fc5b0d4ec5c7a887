"""Each block against its equations, written out literally, on odd and non-square maps."""

import itertools
import math

import pytest
import torch
from torch import nn
from torch.nn import functional as F
from torchvision.ops import deform_conv2d

import uav_mmyolo.registry  # noqa: F401
from uav_mmyolo.models.layers.depthwise import DepthwiseConv
from uav_mmyolo.models.layers.dyhead import DynamicHeadBlock
from uav_mmyolo.models.layers.pooling import max_and_mean
from uav_mmyolo.models.slots import build_slot


def build(name, channels, feature_stride=16, **settings):
    place = {"in_channels": channels, "out_channels": channels, "feature_stride": feature_stride}
    return build_slot({"type": name, **settings}, shortcut=True, **place)


def count(module):
    return sum(parameter.numel() for parameter in module.parameters())


def conv(x, layer, dilation=1):
    """Size-preserving, and depthwise where the weight has one input channel."""
    groups = x.shape[1] // layer.weight.shape[1]
    padding = [size // 2 * dilation for size in layer.weight.shape[2:]]
    return F.conv2d(x, layer.weight, layer.bias, 1, padding, dilation, groups)


def fc(x, layer):
    return x @ layer.weight.T + (0 if layer.bias is None else layer.bias)


def bn(x, layer, order=slice(None)):
    centred = x - x.mean((0, 2, 3), keepdim=True)
    normal = centred / (centred.square().mean((0, 2, 3), keepdim=True) + 0.001).sqrt()
    return normal * layer.weight[order, None, None] + layer.bias[order, None, None]


def cbs(x, unit, activation=F.silu):
    return activation(bn(conv(x, unit.conv), unit.bn))


def gap(x):
    return x.mean((2, 3))


def hs(t):
    return ((t + 3) / 6).clip(0, 1)


def heads_attend(q, k, v, heads, scale):
    """On (..., tokens, channels)."""
    parts = zip(q.chunk(heads, -1), k.chunk(heads, -1), v.chunk(heads, -1))
    return torch.cat([(q @ k.mT * scale).softmax(-1) @ v for q, k, v in parts], -1)


@pytest.mark.parametrize(
    ("name", "channels", "params"),
    [
        ("FasterNetBlock", 160, 117_440),
        ("TripletAttention", 256, 300),
        ("DARFCB", 64, 43_938),
        ("BRA", 256, 265_728),
        ("CPCA", 256, 127_040),
        ("MPCA", 256, 329_216),
        ("IRMB", 64, 17_280),
        ("MSBlock", 64, 57_920),
        ("MLCA", 64, 6),
        ("RFAConv", 64, 43_904),
        ("CBAM", 64, 679),
        ("DeformableConvNormAct", 128, 178_843),
        ("SPPFLSKA", 256, 437_504),
    ],
)
def test_parameter_counts(name, channels, params):
    assert count(build(name, channels)) == params


def test_parameter_counts_of_inner_parts():
    aifi = build("AIFI", 256)
    assert count(aifi) - count(aifi.reduce) == 149_056
    assert count(build("SPPFLSKA", 256).attention) == 272_896
    assert count(DynamicHeadBlock(128)) == 495_420


def test_fasternet_block(matches_equations):
    def equations(block, x):
        partial = torch.cat([conv(x[:, :5], block.partial_conv), x[:, 5:]], 1)
        return x + conv(cbs(partial, block.expand, F.gelu), block.project)

    matches_equations(build("FasterNetBlock", 20), equations, (2, 20, 5, 7))


def test_triplet(matches_equations):
    def gate(t, unit):
        return t * cbs(torch.stack([t.max(1).values, t.mean(1)], 1), unit, torch.sigmoid)

    def equations(block, x):
        c_and_h = gate(x.permute(0, 2, 1, 3), block.gates[1]).permute(0, 2, 1, 3)
        c_and_w = gate(x.permute(0, 3, 2, 1), block.gates[2]).permute(0, 3, 2, 1)
        return (gate(x, block.gates[0]) + c_and_h + c_and_w) / 3

    matches_equations(build("TripletAttention", 6), equations, (2, 6, 5, 9))


def papers_order(channels):
    """Where the papers' channel 9c + cell is stored."""
    return torch.tensor([cell * channels + c for c in range(channels) for cell in range(9)])


def field_features(block, x):
    order = papers_order(x.shape[1])
    filtered = F.conv2d(x, block.expand.conv.weight[order], padding=1, groups=x.shape[1])
    return bn(filtered, block.expand.bn, order).relu()


def merge_fields(block, shuffled):
    channels = shuffled.shape[1]
    kernel = block.merge.conv.weight[:, papers_order(channels)].reshape(channels, channels, 3, 3)
    return F.silu(bn(F.conv2d(shuffled, kernel, stride=3), block.merge.bn))


@pytest.mark.parametrize("size", [(5, 7), (1, 2)])
def test_darfcb(matches_equations, size):
    def equations(block, x):
        fields = F.pixel_shuffle(field_features(block, x), 3)
        mc = fc(fc(gap(fields), block.channel_gate[0]).relu(), block.channel_gate[2]).sigmoid()
        assert mc.std() > 0.01, "the hidden units are dead, so the gate goes untested"
        pooled = torch.stack([fields.mean(1), fields.max(1).values], 1)
        ms = F.conv2d(pooled, block.spatial_gate.weight, padding=3).sigmoid()
        return merge_fields(block, fields * mc[:, :, None, None] * ms)

    matches_equations(build("DARFCB", 64), equations, (2, 64, *size))


def test_rfaconv(matches_equations):
    def equations(block, x):
        means = F.conv2d(x, torch.full((6, 1, 3, 3), 1 / 9, dtype=x.dtype), padding=1, groups=6)
        logits = F.conv2d(means, block.cell_logits.weight[papers_order(6)], groups=6)
        weights = torch.cat([nine.softmax(1) for nine in logits.split(9, 1)], 1)
        return merge_fields(block, F.pixel_shuffle(field_features(block, x) * weights, 3))

    matches_equations(build("RFAConv", 6), equations, (2, 6, 5, 7))


def test_aifi(matches_equations):
    def norm(t, layer):
        return F.layer_norm(t, (64,), layer.weight, layer.bias)

    def equations(block, x):
        omega = torch.tensor([10000 ** (-i / 16) for i in range(16)], dtype=x.dtype)
        p = [
            torch.cat(
                [(column * omega).sin(), (column * omega).cos(), (row * omega).sin(), (row * omega).cos()]
            )
            for row, column in itertools.product(range(3), range(5))
        ]
        t = cbs(x, block.reduce).flatten(2).mT
        q, k, v = fc(t + torch.stack(p), block.query), fc(t + torch.stack(p), block.key), fc(t, block.value)
        t = norm(t + fc(heads_attend(q, k, v, 8, 8**-0.5), block.project), block.norm1)
        t = norm(t + fc(F.gelu(fc(t, block.perceptron[0])), block.perceptron[2]), block.norm2)
        return t.mT.reshape(2, 64, 3, 5)

    matches_equations(build("AIFI", 256), equations, (2, 256, 3, 5))


@pytest.mark.parametrize(("height", "width"), [(15, 22), (4, 3), (1, 2)])
def test_bra(matches_equations, height, width):
    tall, wide = max(1, height // 7), max(1, width // 7)
    regions = [
        (slice(None), slice(top, top + tall), slice(left, left + wide))
        for top, left in itertools.product(range(0, height, tall), range(0, width, wide))
    ]

    def route_and_attend(qkv):
        q_means, k_means = (torch.stack([t[r].mean((1, 2)) for r in regions]) for t in qkv.chunk(3)[:2])
        q, k, v = F.pad(qkv, (0, -width % wide, 0, -height % tall)).chunk(3)
        output = torch.zeros_like(v)
        for region, scores in zip(regions, q_means @ k_means.T):
            picked = [regions[i] for i in scores.argsort(descending=True)[:4]]
            keys, values = (torch.cat([t[r].flatten(1).T for r in picked]) for t in (k, v))
            attended = heads_attend(q[region].flatten(1).T, keys, values, 8, 16**-0.5)
            output[region] = attended.T.reshape(16, tall, wide)
        return output[:, :height, :width]

    def equations(block, x):
        qkv = conv(x, block.query_key_value)
        attended = torch.stack([route_and_attend(image) for image in qkv])
        return conv(attended + conv(qkv[:, 32:], block.local), block.project)

    matches_equations(build("BRA", 16), equations, (2, 16, height, width))


def test_cpca(matches_equations):
    def equations(block, x):
        def m(t):
            return fc(fc(t, block.channel_gate[0]).relu(), block.channel_gate[2]).sigmoid()

        u = F.gelu(conv(x, block.mix))
        u = u * (m(gap(u)) + m(u.flatten(2).max(2).values))[:, :, None, None]
        d = conv(u, block.local)
        s = d + sum(conv(conv(d, across), down) for across, down in block.strips)
        return conv(u * conv(s, block.mix), block.mix)

    block = build("CPCA", 16)
    assert [[c.kernel_size for c in strip] for strip in block.strips] == [
        [(1, k), (k, 1)] for k in (7, 11, 21)
    ]
    matches_equations(block, equations, (2, 16, 12, 7))


def test_mpca(matches_equations):
    def equations(block, x):
        t = cbs(torch.cat([x.mean(3), x.mean(2)], 2)[..., None], block.line_conv)
        g = cbs(t, block.line_gate).sigmoid()
        rows, columns = (t * g).sigmoid()[..., 0].split([5, 7], 2)
        channels = (gap(cbs(gap(x)[:, :, None, None], block.channel_conv)) * gap(g)).sigmoid()
        return torch.einsum("bchw,bch,bcw,bc->bchw", x, rows, columns, channels)

    matches_equations(build("MPCA", 6), equations, (3, 6, 5, 7))


def test_mpca_trains_on_one_image_without_touching_the_statistics_it_cannot_estimate():
    block = build("MPCA", 6).train()
    block(torch.randn(1, 6, 5, 7)).sum().backward()
    assert block.channel_conv.conv.weight.grad.abs().sum() > 0
    assert block.channel_conv.bn.running_var.tolist() == [1] * 6


@pytest.mark.parametrize(("height", "width"), [(9, 16), (7, 2)])
def test_irmb(matches_equations, height, width):
    def equations(block, x):
        padded = F.pad(bn(x, block.norm), (0, -width % 7, 0, -height % 7))
        down, across = padded.shape[2] // 7, padded.shape[3] // 7
        o = torch.zeros_like(padded)
        for top, left in itertools.product(range(down), range(across)):
            t = padded[:, :, top::down, left::across].flatten(2).mT
            attended = heads_attend(
                fc(t, block.query), fc(t, block.key), F.silu(fc(t, block.value)), 2, 1 / 4
            )
            o[:, :, top::down, left::across] = attended.mT.reshape(2, 32, 7, 7)
        o = o[:, :, :height, :width]
        return x + conv(o + cbs(o, block.local), block.project)

    matches_equations(build("IRMB", 32), equations, (2, 32, height, width))


@pytest.mark.parametrize(("stride", "kernel"), [(4, 3), (8, 5), (16, 7), (32, 9)])
def test_msblock(matches_equations, stride, kernel):
    def f(t, branch):
        for expand, depthwise, reduce in branch:
            assert depthwise.conv.weight.shape == (8, 1, kernel, kernel)
            t = cbs(cbs(cbs(t, expand), depthwise), reduce)
        return t

    def equations(block, x):
        a, b, c = cbs(x, block.split).split(4, 1)
        b = f(a + b, block.branches[0])
        return cbs(torch.cat([a, b, f(b + c, block.branches[1])], 1), block.merge)

    matches_equations(build("MSBlock", 8, stride), equations, (2, 8, 5, 7))


@pytest.mark.parametrize(("channels", "kernel", "size"), [(32, 3, (13, 8)), (128, 5, (2, 10))])
def test_mlca(matches_equations, channels, kernel, size):
    def equations(block, x):
        cells = F.adaptive_avg_pool2d(x, 5)
        local = F.conv1d(cells.flatten(2).mT.reshape(2, 1, -1), block.local_conv.weight, padding=kernel // 2)
        local = local.sigmoid().reshape(2, 25, channels).mT.reshape(2, channels, 5, 5)
        whole = F.conv1d(gap(cells)[:, None], block.global_conv.weight, padding=kernel // 2).sigmoid()
        return x * F.adaptive_avg_pool2d((local + whole.reshape(2, channels, 1, 1)) / 2, size)

    matches_equations(build("MLCA", channels), equations, (2, channels, *size))


def test_sppf_lska(matches_equations):
    def equations(block, x):
        first = cbs(x, block.conv1, F.relu)
        z = gate = torch.cat([first, *(F.max_pool2d(first, k, 1, k // 2) for k in (5, 9, 13))], 1)
        for layer, dilation in zip(block.attention.gate, (1, 1, 2, 2, 1)):
            gate = conv(gate, layer, dilation)
        return cbs(z * gate, block.conv2, F.relu)

    block = build("SPPFLSKA", 8)
    assert [layer.kernel_size for layer in block.attention.gate] == [(1, 3), (3, 1), (1, 5), (5, 1), (1, 1)]
    matches_equations(block, equations, (2, 8, 9, 14))


def offsets_and_masks(x, predictor):
    predicted = conv(x, predictor.conv)
    return predicted[:, :18], predicted[:, 18:].sigmoid()


def test_c2f_dcnv2_bottleneck(matches_equations):
    def unit(t, layer):
        offsets, masks = offsets_and_masks(t, layer.offsets)
        return F.silu(bn(deform_conv2d(t, offsets, layer.conv.weight, padding=1, mask=masks), layer.bn))

    deformable = {"type": "DeformableConvNormAct"}
    block = build("C2fBottleneck", 8, conv1=deformable, conv2=deformable)
    assert not any(parameter.any() for parameter in block.conv1.offsets.parameters())
    assert 0.9 < block.conv1.conv.weight.abs().max() * math.sqrt(9 * 8) <= 1
    matches_equations(block, lambda block, x: x + unit(unit(x, block.conv1), block.conv2), (2, 8, 5, 7))


class JoinedLevels(DynamicHeadBlock):
    def forward(self, *levels):
        return torch.cat([level.flatten(2) for level in super().forward(levels)], 2)


def test_dyhead(matches_equations):
    def resize(t, like):
        return F.interpolate(t, like.shape[2:], mode="bilinear", align_corners=True)

    def branch(t, layer, offsets, masks, stride=1):
        sampled = deform_conv2d(t, offsets, layer.conv.weight, stride=stride, padding=1, mask=masks)
        return F.group_norm(sampled, 16, layer.norm.weight, layer.norm.bias)

    def level(block, finer, x, coarser):
        guide = offsets_and_masks(x, block.offsets)
        branches = [branch(x, block.same_level, *guide)]
        if finer is not None:
            branches.append(branch(finer, block.from_finer, *guide, stride=2))
        if coarser is not None:
            branches.append(
                resize(branch(coarser, block.from_coarser, *(resize(t, coarser) for t in guide)), x)
            )
        scales = [hs(fc(gap(f), block.scale_attention[0]).relu())[:, :, None, None] for f in branches]
        y = torch.stack([f * scale for f, scale in zip(branches, scales)]).mean(0)
        first, _, second, _ = block.task_attention.coefficients
        u1, v1, u2, v2 = (hs(fc(fc(gap(y), first).relu(), second)) - 0.5)[:, :, None, None].split(32, 1)
        return torch.maximum((1 + 2 * u1) * y + v1, 2 * u2 * y + v2).flatten(2)

    def equations(block, *levels):
        padded = [None, *levels, None]
        return torch.cat([level(block, *padded[index : index + 3]) for index in range(3)], 2)

    matches_equations(JoinedLevels(32), equations, (2, 32, 8, 12), (2, 32, 4, 6), (2, 32, 2, 3))


def test_dyhead_starts_with_small_gates_and_a_regular_grid():
    torch.manual_seed(0)
    block = DynamicHeadBlock(128)
    for layer in (layer for layer in block.modules() if isinstance(layer, nn.Linear)):
        assert layer.weight.std().item() == pytest.approx(0.01, rel=0.2)
        assert not layer.bias.any()
    assert not any(parameter.any() for parameter in block.offsets.parameters())


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize(("height", "width", "dilation"), [(7, 7, 1), (1, 21, 1), (5, 1, 2)])
def test_depthwise_gradients_in_the_types_that_training_uses(dtype, height, width, dilation):
    torch.manual_seed(0)
    layer, x = DepthwiseConv(24, height, width, dilation), torch.randn(3, 24, 10, 13, requires_grad=True)
    leaves, direction = [x, layer.weight, layer.bias], torch.randn_like(x)
    with torch.autocast("cpu", enabled=dtype == torch.bfloat16):
        output = layer(x.contiguous(memory_format=torch.channels_last))
    assert output.dtype == dtype
    expected = torch.autograd.grad(conv(x, layer, dilation), leaves, direction)
    for grad, exact in zip(torch.autograd.grad(output, leaves, direction.to(dtype)), expected):
        assert (grad - exact).norm() < (1e-5 if dtype == torch.float32 else 1e-2) * exact.norm()


def test_tied_maxima_share_their_gradient():
    x = torch.tensor([[3.0, 1, 3, 1], [0, 2, 0, 0]], requires_grad=True)
    peak, mean = max_and_mean(x, 1)
    (peak + 4 * mean).sum().backward()
    assert (peak.tolist(), mean.tolist()) == ([[3], [2]], [[2], [0.5]])
    assert x.grad.tolist() == [[1.5, 1, 1.5, 1], [1, 2, 1, 1]]
