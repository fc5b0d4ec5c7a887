import math

import pytest
import torch
from mmengine.optim import build_optim_wrapper

from uav_mmyolo.engine.averaging import AveragedModel
from uav_mmyolo.engine.configs import load_config
from uav_mmyolo.engine.optimiser import SummingOptimWrapper
from uav_mmyolo.engine.schedule import WarmupLinearSchedule
from uav_mmyolo.models.checkpoints import build_detector


@pytest.mark.parametrize(
    "name", ["yolov8n", "darfcb_yolov8n", "improve_yolov8n", "aifi_yolov8n", "yolov7_tiny"]
)
def test_every_parameter_reaches_the_optimiser_once(name):
    config = load_config(f"{name}_visdrone")
    model = build_detector(config)
    groups = build_optim_wrapper(model, config.optim_wrapper).optimizer.param_groups
    grouped = [(id(parameter), group["weight_decay"]) for group in groups for parameter in group["params"]]
    assert sorted(grouped) == sorted((id(p), 0.0005 if p.ndim > 1 else 0) for p in model.parameters())


def test_muon_takes_the_inner_layers_and_adamw_the_rest():
    config = load_config("aerial_yolo_n_visdrone")
    model = build_detector(config)
    optimizer = build_optim_wrapper(model, config.optim_wrapper).optimizer
    before = {name: parameter.detach().clone() for name, parameter in model.named_parameters()}
    for parameter in model.parameters():
        parameter.grad = torch.randn_like(parameter)
    for group in optimizer.param_groups:
        group["weight_decay"] = 0
    optimizer.step()
    settings = config.optim_wrapper.optimizer
    for name, parameter in model.named_parameters():
        step = parameter.detach() - before[name]
        if step.ndim > 1 and "_preds" not in name:  # Muon's step is about orthogonal.
            assert 0.6 < torch.linalg.svdvals(step.flatten(1)).median() / settings.lr < 1.3, name
        else:  # Adam's first step is the same in every element.
            assert step.abs().flatten().median() == pytest.approx(1.4 * settings.adamw_lr, rel=0.4), name


def one_weight(**settings):
    weight = torch.nn.Parameter(torch.zeros(1))
    return weight, SummingOptimWrapper(torch.optim.SGD([weight], lr=1.0), **settings)


@pytest.mark.parametrize(("mean_loss_images", "moved"), [(None, -4.0), (64, -1.0)])
def test_gradients_are_summed_to_the_nominal_batch(mean_loss_images, moved):
    weight, wrapper = one_weight(mean_loss_images=mean_loss_images)
    assert wrapper.fit_to_batch(16) == 4
    for batch in range(4):
        assert weight.item() == 0
        wrapper.step_is_due = batch == 3
        wrapper.update_params(weight.sum())
    assert weight.item() == moved
    assert wrapper.share_per_image == (1 if mean_loss_images else 1 / 16)


@pytest.mark.parametrize(("images", "batches", "decay"), [(16, 4, 1), (24, 3, 72 / 64), (128, 1, 2)])
def test_weight_decay_follows_the_images_of_a_step(images, batches, decay):
    wrapper = SummingOptimWrapper(torch.optim.SGD([torch.nn.Parameter(torch.ones(1))], 1, weight_decay=1))
    assert [wrapper.fit_to_batch(images) for _ in range(2)] == [batches, batches]
    assert wrapper.optimizer.param_groups[0]["weight_decay"] == decay


@pytest.mark.parametrize("addend", [math.nan, math.inf])
def test_a_non_finite_loss_moves_no_weight(addend):
    weight, wrapper = one_weight()
    wrapper.update_params(weight.sum() + addend)
    assert (weight.item(), wrapper.skipped_steps) == (0, 1)
    wrapper.update_params(weight.sum())
    assert (weight.item(), wrapper.skipped_steps) == (-1, 0)


@pytest.mark.parametrize(
    ("epoch", "epochs", "weight_lr", "bias_lr", "momentum"),
    [
        (0, 300, 0, 0.1, 0.8),
        (1.5, 300, 0.5 * 0.0099505, 0.05 + 0.5 * 0.0099505, 0.8685),
        (150, 300, 0.00505, 0.00505, 0.937),
        (300, 300, 0.0001, 0.0001, 0.937),
        (0.5, 2, 0.007525, 0.007525, 0.937),  # A short run is warm long before three epochs.
    ],
)
def test_the_schedule(epoch, epochs, weight_lr, bias_lr, momentum):
    groups = [{"lr": 0.01, "momentum": 0.937}, {"lr": 0.01, "momentum": 0.937, "is_bias": True}]
    WarmupLinearSchedule().apply(groups, 0, 0)
    WarmupLinearSchedule().apply(groups, epoch, epoch / epochs)
    assert [groups[0]["lr"], groups[1]["lr"], groups[0]["momentum"]] == pytest.approx(
        [weight_lr, bias_lr, momentum]
    )


@pytest.mark.parametrize(("progress", "rate"), [(0.2, 1), (0.4, 1), (0.7, 0.5), (1, 0)])
def test_the_rate_can_stay_flat_before_it_falls(progress, rate):
    groups = [{"lr": 1.0}]
    WarmupLinearSchedule(flat_share=0.4, final_factor=0).apply(groups, 100 * progress, progress)
    assert groups[0]["lr"] == pytest.approx(rate)


def test_the_average_covers_weights_and_statistics():
    layer = torch.nn.BatchNorm1d(1)
    averaged = AveragedModel(layer)
    layer.bias.data.fill_(1), layer.running_mean.fill_(2)
    averaged.update(step=2000)
    share = 1 - 0.9999 * (1 - math.exp(-1))
    assert [averaged.model.bias.item(), averaged.model.running_mean.item()] == pytest.approx(
        [share, 2 * share]
    )
