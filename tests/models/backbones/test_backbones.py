import torch
from mmengine.config import Config
from mmyolo.registry import MODELS
from torch import nn
from torch.nn import functional as F

from uav_mmyolo.engine.configs import load_config
from uav_mmyolo.models.backbones.fasternet import FasterNet
from uav_mmyolo.models.checkpoints import build_detector


def count(module):
    return sum(parameter.numel() for parameter in module.parameters())


def with_varied_norms(model):
    for layer in model.modules():
        if isinstance(layer, nn.BatchNorm2d):
            for tensor, low, high in [
                (layer.weight, 0.8, 1.6),
                (layer.bias, -0.3, 0.3),
                (layer.running_mean, -0.1, 0.1),
                (layer.running_var, 0.3, 0.8),
            ]:
                nn.init.uniform_(tensor, low, high)
    return model.eval()


def test_fasternet_counts():
    backbone = FasterNet(widen_factor=0.25)
    parts = backbone.stages, backbone.output_norms, backbone.last_layers
    assert [count(part) for part in parts] == [2_214_900, 1_120, 215_872]
    assert backbone.out_channels == [80, 160, 256]


@torch.no_grad()
def test_fasternet_follows_its_equations():
    def bn(x, layer):
        return F.batch_norm(x, layer.running_mean, layer.running_var, layer.weight, layer.bias, eps=0.001)

    torch.manual_seed(0)
    backbone = with_varied_norms(FasterNet(widen_factor=0.25)).double()
    x = image = torch.randn(1, 3, 64, 96, dtype=torch.float64)
    trunk = []
    for (merge, *blocks), stride, depth in zip(backbone.stages, (4, 2, 2, 2), (1, 2, 8, 2)):
        assert len(blocks) == depth
        x = bn(F.conv2d(x, merge.conv.weight, stride=stride), merge.bn)
        for block in blocks:
            quarter = x.shape[1] // 4
            p = torch.cat([F.conv2d(x[:, :quarter], block.partial_conv.weight, padding=1), x[:, quarter:]], 1)
            x = x + F.conv2d(
                F.gelu(bn(F.conv2d(p, block.expand.conv.weight), block.expand.bn)), block.project.weight
            )
        trunk.append(x)
    p3, p4, p5 = (bn(x, norm) for x, norm in zip(trunk[1:], backbone.output_norms))
    torch.testing.assert_close(backbone(image), (p3, p4, backbone.last_layers(p5)))


@torch.no_grad()
def test_baseline_loads_stock_weights_and_gives_stock_outputs():
    stock_config = Config._get_cfg_path("mmyolo::yolov8/yolov8_n_syncbn_fast_8xb16-500e_coco.py", "")[0]
    torch.manual_seed(0)
    stock = with_varied_norms(MODELS.build({**Config.fromfile(stock_config).model, "_scope_": "mmyolo"}))
    ours = build_detector(load_config("yolov8n_visdrone", {"classes": tuple(map(str, range(80)))})).eval()
    ours.load_state_dict(stock.state_dict())

    images = torch.rand(2, 3, 64, 96)
    torch.testing.assert_close(ours.extract_feat(images), stock.extract_feat(images))
    logits, sides = (torch.cat([level.flatten(2) for level in part], 2).mT for part in stock(images))
    priors = torch.cat(
        stock.bbox_head.prior_generator.grid_priors([(8, 12), (4, 6), (2, 3)], device="cpu", with_stride=True)
    )
    stock_boxes = stock.bbox_head.bbox_coder.decode(priors[None, :, :2], sides, priors[:, 2])
    boxes, scores = ours(images)
    assert (logits[0] - logits[1]).abs().max() > 0.01, "the outputs must depend on the image"
    torch.testing.assert_close(scores, logits.sigmoid())
    torch.testing.assert_close(boxes, stock_boxes, rtol=1e-4, atol=1e-3)
