import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional

from uav_mmyolo.models.layers.box_sampling import sample_in_boxes


@given(st.integers(0, 999), st.sampled_from([4, 8, 16]), st.integers(1, 4))
def test_equals_grid_sample_and_its_gradient(seed, stride, side):
    torch.manual_seed(seed)
    level = torch.randn(3, 5, 6, 9, requires_grad=True)
    size_wh = torch.tensor([9, 6]) * stride
    images, anchors = torch.randint(3, [20]).int(), (torch.rand(20, 2) * size_wh).int()
    shifts, half_sizes = 10 * torch.randn(20, 2), 40 * torch.rand(20, 2)
    ours = sample_in_boxes(level, stride, images, anchors, shifts, half_sizes, side)

    unit = functional.affine_grid(torch.eye(2, 3)[None], [1, 1, side, side], align_corners=False)
    points = (anchors + shifts)[:, None, None] + half_sizes[:, None, None] * unit
    expected = functional.grid_sample(
        level[images], 2 * points / size_wh - 1, padding_mode="border", align_corners=False
    )
    expected = expected.permute(0, 2, 3, 1).flatten(1)
    torch.testing.assert_close(ours, expected, atol=1e-4, rtol=0)
    gradients = [torch.autograd.grad(result.square().sum(), level)[0] for result in (ours, expected)]
    torch.testing.assert_close(*gradients, atol=2e-3, rtol=1e-4)


def test_bfloat16_reads_the_right_cell_far_from_the_origin():
    level = torch.zeros(1, 1, 1, 1000, dtype=torch.bfloat16)
    level[..., 901] = 1
    anchor, nothing = torch.tensor([[901 * 8 + 4, 4]]).int(), torch.zeros(1, 2)
    sample = sample_in_boxes(level, 8, torch.zeros(1).int(), anchor, torch.tensor([[2.0, 0]]), nothing, 1)
    assert sample.item() == pytest.approx(0.75)
