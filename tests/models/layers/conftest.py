import pytest
import torch
from torch import nn


@pytest.fixture
def matches_equations():
    """Check a block's output and every gradient against `equations(block, *inputs)`, in float64."""

    def check(block, equations, *shapes):
        torch.manual_seed(0)
        block.double().train()
        for layer in block.modules():
            for parameter in layer.parameters(recurse=False):
                # No zero or one is left to hide a term. Positive biases keep the units of small gates alive.
                is_scale = parameter.ndim == 1 and not isinstance(layer, nn.Conv2d)
                nn.init.normal_(
                    parameter, 0.6 if is_scale else 0, 0.2 if is_scale else parameter[0].numel() ** -0.5
                )
        inputs = [torch.randn(shape, dtype=torch.float64, requires_grad=True) for shape in shapes]
        leaves = [*inputs, *block.parameters()]
        expected = equations(block, *inputs)
        direction = torch.randn_like(expected)
        expected_grads = torch.autograd.grad(expected, leaves, direction)
        for layout in (torch.contiguous_format, torch.channels_last):
            output = block(*(x.contiguous(memory_format=layout) for x in inputs))
            torch.testing.assert_close(output, expected, rtol=1e-5, atol=1e-6)
            grads = torch.autograd.grad(output, leaves, direction)
            torch.testing.assert_close(grads, expected_grads, rtol=1e-5, atol=1e-5)

    return check
