"""Every shipped config, and mixtures of their blocks, trains and predicts on a non-square input."""

import pytest
import torch
from mmdet.structures import DetDataSample
from mmengine.logging import MessageHub

from uav_mmyolo.engine.configs import load_config
from uav_mmyolo.models.checkpoints import build_detector
from uav_mmyolo.paths import shipped_configs

HEIGHT, WIDTH = 96, 160


def train_once_and_predict(config, batch_size, bfloat16):
    torch.manual_seed(0)
    model = build_detector(config)
    if config.get("channels_last", True):
        model.to(memory_format=torch.channels_last)
    model.init_weights()
    MessageHub.get_current_instance().update_info("epoch", 0)  # YOLOv6 chooses its assigner by it.
    images = torch.randint(0, 256, (batch_size, HEIGHT, WIDTH, 3), dtype=torch.uint8)
    boxes = torch.tensor(
        [[0, 0, 10, 8, 40, 50], [0, 0, 100, 60, 116, 80], [batch_size - 1, 0, 30, 5, 150, 90.0]]
    )
    batch = model.data_preprocessor({"inputs": images, "data_samples": {"bboxes_labels": boxes}}, True)
    with torch.autocast("cpu", enabled=bfloat16):
        loss, _ = model.parse_losses(model.train()(**batch, mode="loss"))
    loss.backward()
    assert 0 < loss.item() < float("inf")
    trainable = {name: parameter for name, parameter in model.named_parameters() if parameter.requires_grad}
    # Distributed training stops at a parameter without a gradient.
    assert [name for name, p in trainable.items() if p.grad is None or not p.grad.isfinite().all()] == []
    torch.nn.utils.clip_grad_norm_(trainable.values(), 1.0)
    torch.optim.SGD(trainable.values(), lr=0.001).step()

    shapes = {"img_shape": (HEIGHT, WIDTH), "ori_shape": (2 * HEIGHT, 2 * WIDTH), "scale_factor": (0.5, 0.5)}
    frame = {"inputs": [images[0].permute(2, 0, 1)], "data_samples": [DetDataSample(metainfo=shapes)]}
    with torch.no_grad():
        found = model.eval().test_step(frame)[0].pred_instances
    assert len(found) > 0
    assert found.bboxes.isfinite().all()
    assert ((found.scores > 0) & (found.scores <= 1) & (found.labels < len(config.classes))).all()


def keeping_every_box(config):
    thresholds = config.model.test_cfg
    thresholds.get("rcnn", thresholds).score_thr = 0.0  # An untrained model is sure of nothing.
    return config


@pytest.mark.parametrize("name", shipped_configs())
def test_shipped_config(name):
    train_once_and_predict(keeping_every_box(load_config(name)), batch_size=2, bfloat16=False)


def block(name, **inner):
    return {"type": name, **{slot: {"type": kind} for slot, kind in inner.items()}}


def bottleneck(**inner):
    return block("C2fBottleneck", **inner)


# On Paper 2's model, so with its dynamic head, WIoU and deformable last block.
MIXTURES = {
    "both papers": ("FasterNet", None, "SPPFLSKA", "TripletAttention", bottleneck(conv2="DARFCB")),
    "attention": ("FasterNet", block("IRMB"), "AIFI", "BRA", block("MSBlock")),
    "gates": ("C2fBackbone", bottleneck(conv1="RFAConv", attention="MLCA"), "AIFI", "MPCA", block("IRMB")),
    "wide kernels": (
        "C2fBackbone",
        block("MSBlock"),
        "SPPF",
        "CPCA",
        bottleneck(conv1="BRA", attention="CBAM"),
    ),
    "neck gates": ("FasterNet", bottleneck(conv2="DARFCB"), "SPPF", "MLCA", bottleneck(attention="MPCA")),
}


@pytest.mark.parametrize(("widen_factor", "batch_size", "bfloat16"), [(0.25, 1, True), (0.5, 2, False)])
@pytest.mark.parametrize("mixture", MIXTURES)
def test_blocks_combine_freely(mixture, widen_factor, batch_size, bfloat16):
    backbone, backbone_block, pooling, attention, neck_block = MIXTURES[mixture]
    options = {
        "widen_factor": widen_factor,
        "model.backbone.type": backbone,
        "model.backbone.block": backbone_block,
        "model.backbone.pooling.type": pooling,
        "model.backbone.attention.type": attention,
        "model.neck.block": neck_block,
    }
    config = load_config("improve_yolov8n_visdrone", options)
    train_once_and_predict(keeping_every_box(config), batch_size, bfloat16)
