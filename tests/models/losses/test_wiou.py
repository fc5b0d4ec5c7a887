import math

import pytest
import torch

from uav_mmyolo.models.losses.wiou import WIoULoss

# They share 2 of 10 units of area. The centres are (1.5, 0.5) apart, in an enclosing box of 4 x 3.
PREDICTED, TARGET = torch.tensor([[0.0, 0, 3, 2]]), torch.tensor([[2.0, 0, 4, 3]])
IOU_LOSS = 1 - 2 / 10
DISTANCE = math.exp((1.5**2 + 0.5**2) / (4**2 + 3**2))


@pytest.mark.parametrize("version", [1, 2, 3])
def test_the_loss_follows_its_equations(version):
    loss = WIoULoss(version, momentum=0.25, loss_weight=7.5)
    mean = 0.75 + 0.25 * IOU_LOSS
    beta = IOU_LOSS / mean
    gain = {1: 1, 2: math.sqrt(beta), 3: beta / (3 * 1.9 ** (beta - 3))}[version]
    assert loss(PREDICTED, TARGET).item() == pytest.approx(7.5 * gain * DISTANCE * IOU_LOSS, rel=1e-5)
    assert loss.state_dict()["mean_iou_loss"].item() == pytest.approx(mean)


def test_no_gradient_flows_through_the_gain_or_the_enclosing_box():
    predicted = PREDICTED.clone().requires_grad_()
    WIoULoss().eval()(predicted, TARGET).backward()
    # Moving the left edge right shrinks the union by 2 a unit, and nears the centres by a half.
    gain = IOU_LOSS / (3 * 1.9 ** (IOU_LOSS - 3))
    expected = gain * DISTANCE * (-2 * 2 / 10**2 + IOU_LOSS * -1.5 / 25)
    assert predicted.grad[0, 0].item() == pytest.approx(expected, rel=1e-4)


def test_validation_and_empty_batches_leave_the_mean_alone():
    loss = WIoULoss(momentum=0.5)
    assert loss(PREDICTED[:0], TARGET[:0]).shape == (0,)
    loss.eval()(PREDICTED, TARGET)
    assert loss.mean_iou_loss == 1


def test_boxes_without_area_give_finite_gradients():
    point = torch.ones(1, 4, requires_grad=True)
    WIoULoss()(point, torch.ones(1, 4)).backward()
    assert point.grad.isfinite().all()
