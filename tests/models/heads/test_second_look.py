import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from mmyolo.models.losses import bbox_overlaps

from uav_mmyolo.engine.configs import load_config
from uav_mmyolo.models.assigners.task_aligned import Targets, match_boxes
from uav_mmyolo.models.checkpoints import build_detector

NO_BOXES = torch.zeros(0, 6)


def build(**options):
    torch.manual_seed(0)
    options = {f"model.bbox_head.{key}": value for key, value in options.items()}
    return build_detector(load_config("aerial_yolo_n_visdrone", {"classes": ("a", "b"), **options}))


def fix_output(layer, *values):
    layer.weight.data.zero_()
    layer.bias.data = torch.tensor(values)


@torch.no_grad()
def test_the_likeliest_priors_of_each_image_are_corrected_and_the_rest_are_kept():
    model = build(looks=3).eval()
    layers = model.bbox_head.head_module
    fix_output(layers.reg_preds[0], 0.0, 0, math.log(2), 0)
    fix_output(layers.reg_preds[1], 2.5, 0, 0, 5 * math.log(3))
    fix_output(layers.cls_preds[1], 0.0, math.log(3))
    levels = [torch.randn(2, width, side, side) for width, side in zip(model.neck.out_channels, (8, 4, 2))]
    glance = layers(levels)[0].sigmoid()
    xyxy, scores = model.bbox_head(levels)
    for image in range(2):
        likeliest = glance[image].sum(1).argsort(descending=True)[:3].tolist()
        for prior in range(16):
            centre = torch.tensor([prior % 4, prior // 4] * 2) * 8.0 + 4
            box, expected = torch.tensor([-16, -8, 16, 8]), glance[image, prior]
            if prior in likeliest:  # Moved by half of its half width, and three times as high.
                box, expected = (
                    torch.tensor([-8, -24, 24, 24]),
                    (expected.sum() * torch.tensor([0.5, 0.75])) ** 0.5,
                )
            torch.testing.assert_close(xyxy[image, prior], centre + box)
            torch.testing.assert_close(scores[image, prior], expected)


@given(st.integers(0, 999), st.integers(1, 30))
def test_matching_equals_comparing_every_pair(seed, count):
    torch.manual_seed(seed)

    def boxes(count):
        corners = 40 * torch.rand(count, 2)
        return torch.cat([corners, corners + 2 + 30 * torch.rand(count, 2)], 1), torch.randint(3, [count])

    (xyxy, images), (true_xyxy, true_images) = boxes(50), boxes(count)
    pairs = xyxy.repeat_interleave(count, 0), true_xyxy.repeat(50, 1)
    overlaps = bbox_overlaps(*pairs, iou_mode="ciou", bbox_format="xyxy").view(50, count)
    best, objects = (overlaps * (images[:, None] == true_images)).max(1)
    hits = (best > 0.3).nonzero()[:, 0]
    found = match_boxes(xyxy, images, Targets(true_images, true_images, true_xyxy), 0.3)
    torch.testing.assert_close(found, (hits, objects[hits], best[hits]))


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("boxes", [NO_BOXES, torch.tensor([[0, 1, 5, 5, 6, 6], [1, 0, 0, 0, 64, 64.0]])])
def test_every_weight_gets_a_finite_gradient(boxes, dtype):
    model = build().to(memory_format=torch.channels_last)
    with torch.autocast("cpu", dtype, enabled=dtype != torch.float32):
        losses = model.loss(torch.rand(2, 3, 64, 64), {"bboxes_labels": boxes})
    sum(losses.values()).backward()
    assert all(parameter.grad.isfinite().all() for parameter in model.parameters())


def test_an_ignored_region_is_not_learnt_as_background():
    images, whole = torch.rand(1, 3, 64, 64), torch.tensor([[0, -1, 0, 0, 64, 64.0]])
    assert build().loss(images, {"bboxes_labels": NO_BOXES})["loss_cls_2"] > 0
    assert sum(build().loss(images, {"bboxes_labels": NO_BOXES, "ignored": whole}).values()) == 0
