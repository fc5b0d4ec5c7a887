import pytest
import torch
from mmengine.hub import get_model
from torch.nn import functional

from uav_mmyolo.engine.configs import load_config
from uav_mmyolo.models.assigners.task_aligned import Targets
from uav_mmyolo.models.checkpoints import build_detector
from uav_mmyolo.models.heads.yolov8 import decode_boxes

BOXES = torch.tensor([[0, 1, 9, 7, 90, 80], [0, 4, 30, 20, 120, 93], [1, 9, 40.5, 11, 150, 77]])
STOCK = "mmyolo::yolov8/yolov8_n_syncbn_fast_8xb16-500e_coco.py"


def build(name="yolov8n_visdrone", **options):
    torch.manual_seed(0)
    return build_detector(load_config(name, options))


def test_losses_and_gradients_are_mmyolos():
    ours, stock = build(classes=tuple(map(str, range(80)))), get_model(STOCK)
    stock.load_state_dict(ours.state_dict())
    images, results = torch.rand(2, 3, 96, 160), []
    for model in (ours, stock):
        losses = model(images, {"bboxes_labels": BOXES, "img_metas": [{}, {}]}, mode="loss")
        sum(losses.values()).backward()
        results.append((losses, {name: parameter.grad for name, parameter in model.named_parameters()}))
    torch.testing.assert_close(results[0][0], results[1][0], rtol=1e-4, atol=0)
    for name, gradient in results[1][1].items():
        assert (results[0][1][name] - gradient).norm() <= 1e-3 * gradient.norm() + 1e-6, name


def test_an_ignored_region_leaves_only_its_background_out():
    head = build().bbox_head
    grid = head._grid([torch.empty(1, 1, 96 // stride, 160 // stride) for stride in (8, 16, 32)])
    logits, sides = torch.randn(2, len(grid), 10, requires_grad=True), torch.randn(2, len(grid), 4, 16)

    def gradient(**batch):
        loss = head.loss_by_logits(logits, sides, grid, {"bboxes_labels": BOXES, **batch})["loss_cls"]
        return torch.autograd.grad(loss, logits)[0]

    plain, masked = gradient(), gradient(ignored=torch.tensor([[1, -1, 0, 0, 100, 96.0]]))
    targets = Targets(BOXES[:, 0].long(), BOXES[:, 1].long(), BOXES[:, 2:])
    positives = head.assigner(decode_boxes(sides, grid.centres, grid.strides), logits, grid, targets).rows
    expected = plain.clone()
    expected[1, grid.centres[:, 0] < 100] = 0
    expected.flatten(0, 1)[positives] = plain.flatten(0, 1)[positives]
    assert not torch.equal(expected, plain)
    torch.testing.assert_close(masked, expected)


def test_a_batch_without_boxes_trains_the_background_alone():
    model = build("improve_yolov8n_visdrone")
    images = torch.rand(2, 3, 64, 64)
    losses = model(images, {"bboxes_labels": BOXES[:0]}, mode="loss")
    sum(losses.values()).backward()
    logits, _ = model.bbox_head.head_module(model.extract_feat(images))
    background = functional.binary_cross_entropy_with_logits(
        logits, torch.zeros_like(logits), reduction="sum"
    )
    torch.testing.assert_close(
        list(losses.values()), [0.5 * 2 * background, torch.zeros(()), torch.zeros(())]
    )
    assert all(parameter.grad is not None for parameter in model.parameters())  # Or other ranks would wait.
    assert model.bbox_head.loss_bbox.mean_iou_loss == 1


@pytest.mark.parametrize("name", ["yolov8n_visdrone", "improve_yolov8n_visdrone", "aerial_yolo_n_visdrone"])
def test_boxes_of_1_and_1000_pixels_are_finite_in_mixed_precision(name):
    model = build(name, widen_factor=0.125)
    boxes = torch.tensor([[0, 0, 3.5, 3.5, 4.5, 4.5], [0, 1, 10, 0, 1010, 64], [0, 2, 995, 5, 1020, 60]])
    with torch.autocast("cpu", torch.bfloat16):
        losses = model(torch.rand(1, 3, 64, 1024), {"bboxes_labels": boxes}, mode="loss")
    sum(losses.values()).backward()
    assert all(loss.dtype == torch.float32 and loss < 1e4 for loss in losses.values())
    # An untrained glance may give the second look no box that overlaps an object.
    assert all(loss > 0 for name, loss in losses.items() if name != "loss_bbox_2")
    assert all(parameter.grad.isfinite().all() for parameter in model.parameters())


def test_one_crowded_image_does_not_inflate_the_batch():
    head = build().bbox_head
    grid = head._grid([torch.empty(1, 1, 640 // stride, 640 // stride) for stride in (8, 16, 32)])
    corners = torch.rand(2000, 2) * 620
    crowd = torch.cat([torch.zeros(2000, 2), corners, corners + 5 + 15 * torch.rand(2000, 2)], 1)
    logits, sides = torch.randn(4, len(grid), 10), torch.randn(4, len(grid), 4, 16)
    with torch.profiler.profile(profile_memory=True) as profile:
        head.loss_by_logits(logits, sides, grid, {"bboxes_labels": crowd})
    largest_allocation = max(event.self_cpu_memory_usage for event in profile.events())
    assert largest_allocation < 2 * sides.numel() * 4  # One dense objects x priors matrix is 31 times that.
