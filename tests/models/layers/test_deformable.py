import pytest
import torch
from torchvision.ops import deform_conv2d

from uav_mmyolo.compat.mmcv_ops import has_compiled_ops
from uav_mmyolo.models.layers import deformable, deformable_cpu
from uav_mmyolo.models.layers.deformable import DeformableConv


def make_case(stride, spread, dtype, device="cpu"):
    torch.manual_seed(0)
    layer = DeformableConv(8, 6, stride).to(device, dtype)
    size = -(-7 // stride), -(-10 // stride)
    tensors = torch.randn(2, 8, 7, 10), torch.randn(2, 18, *size) * spread, torch.rand(2, 9, *size)
    return layer, [tensor.to(device, dtype).requires_grad_() for tensor in tensors]


def output_and_gradients(output, layer, inputs):
    weights = torch.linspace(-1, 1, output.numel()).view(output.shape).to(output.device)
    return [output, *torch.autograd.grad((output * weights).sum(), [*inputs, layer.weight])]


def torchvisions(layer, inputs):
    x, offsets, masks = inputs
    output = deform_conv2d(x, offsets, layer.weight, stride=layer.stride, padding=1, mask=masks)
    return output_and_gradients(output, layer, inputs)


@pytest.mark.parametrize("stride", [1, 2])
@pytest.mark.parametrize("spread", [0, 0.7, 6, 1000])  # On the grid, as at the start, to far outside.
def test_outputs_and_gradients_are_torchvisions(monkeypatch, stride, spread):
    monkeypatch.setattr(deformable_cpu, "_PIXELS_AT_ONCE", 32)
    layer, inputs = make_case(stride, spread, torch.float64)
    torch.testing.assert_close(
        output_and_gradients(layer(*inputs), layer, inputs), torchvisions(layer, inputs)
    )


@pytest.mark.skipif(torch.__version__ < "2.5", reason="older versions train CPUs in float32")
def test_bfloat16_stays_close():
    layer, inputs = make_case(1, 1.5, torch.float32)
    with torch.autocast("cpu", torch.bfloat16):
        output = layer(*inputs)
    for ours, theirs in zip(output_and_gradients(output, layer, inputs), torchvisions(layer, inputs)):
        assert (ours - theirs).norm() < 0.02 * theirs.norm()


@pytest.mark.parametrize("operator", ["torchvision", "mmcv"])
def test_the_operators_for_gpus_agree(monkeypatch, operator):
    if operator == "mmcv" and not has_compiled_ops():
        pytest.skip("mmcv is not compiled")
    layer, inputs = make_case(2, 1.5, torch.float32)
    on_cpu = output_and_gradients(layer(*inputs), layer, inputs)
    monkeypatch.setattr(deformable, "choose_operator", lambda device_type: operator)
    torch.testing.assert_close(
        output_and_gradients(layer(*inputs), layer, inputs), on_cpu, atol=1e-4, rtol=1e-4
    )


def test_the_log_names_the_operator(monkeypatch):
    messages = []
    monkeypatch.setattr(deformable, "print_log", lambda message, logger: messages.append(message))
    assert deformable.choose_operator.__wrapped__("cpu") == "uav_mmyolo"
    assert messages == ["Deformable convolutions on cpu use uav_mmyolo's operator."]
