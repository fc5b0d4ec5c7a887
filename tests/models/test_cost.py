import copy

import pytest
import torch
from torch import nn
from torchvision.ops import deform_conv2d

from uav_mmyolo.engine.configs import load_config
from uav_mmyolo.models.checkpoints import build_detector
from uav_mmyolo.models.cost import measure_cost

# Parameters and GFLOPs at 640 pixels with 10 classes, worked out independently of this package.
EXPECTED = {
    "yolov8n": (3_012_782, 8.09),
    "fasternet_yolov8n": (4_177_138, 10.58),
    "triplet_yolov8n": (3_013_082, 8.09),
    "darfcb_only_yolov8n": (3_044_886, 8.18),
    "fasternet_triplet_yolov8n": (4_177_438, 10.58),
    "fasternet_darfcb_yolov8n": (4_209_242, 10.68),
    "triplet_darfcb_yolov8n": (3_045_186, 8.19),
    "darfcb_yolov8n": (4_209_542, 10.68),
    "aifi_yolov8n": (2_940_014, 7.97),
    "bra_yolov8n": (3_278_510, 8.30),
    "cpca_yolov8n": (3_139_822, 8.27),
    "mpca_yolov8n": (3_341_998, 8.11),
    "irmb_yolov8n": (2_657_262, 7.38),
    "msblock_yolov8n": (2_895_950, 7.85),
    "mlca_yolov8n": (3_012_810, 8.09),
    "rfaconv_yolov8n": (3_043_886, 8.17),
    "cbam_yolov8n": (3_016_684, 8.09),
    "dcnv2_yolov8n": (3_075_044, 7.91, 8.14),
    "sppf_lska_yolov8n": (3_285_678, 8.31, 8.31),
    "dyhead_yolov8n": (3_492_586, 9.62, 13.28),
    "wiou_yolov8n": (3_012_782, 8.09, 8.09),
    "improve_yolov8n": (3_827_744, 9.65, 13.55),
}
IN_BACKBONE = {
    "irmb": (2_639_822, 7.03),
    "msblock": (2_891_582, 7.72),
    "mlca": (3_012_822, 8.09),
    "rfaconv": (3_049_070, 8.28),
    "cbam": (3_017_093, 8.10),
}


def rounded_cost(config):
    cost = measure_cost(build_detector(config), 640)
    return cost.params, round(cost.gflops, 2), round(cost.gflops_full, 2)


@pytest.mark.parametrize(("name", "expected"), EXPECTED.items())
def test_shipped_models(name, expected):
    assert rounded_cost(load_config(f"{name}_visdrone"))[: len(expected)] == expected


@pytest.mark.parametrize(("name", "expected"), IN_BACKBONE.items())
def test_neck_blocks_moved_to_the_backbone(name, expected):
    config = load_config(f"{name}_yolov8n_visdrone")
    config.model.backbone.block = config.model.neck.pop("block")
    assert rounded_cost(config)[:2] == expected


class Unprepared(nn.Module):
    def __init__(self):
        super().__init__()
        self.patches = nn.Conv2d(3, 8, 8, 8)
        self.attention = nn.MultiheadAttention(8, 2, batch_first=True)
        self.enlarge = nn.ConvTranspose2d(8, 4, 2, 2)

    def forward(self, image, samples, mode):
        x = self.patches(image)
        tokens = x.flatten(2).mT
        self.attention(tokens, tokens, tokens, need_weights=False)
        torch.einsum("bnc,bmc->bnm", tokens, tokens)
        deform_conv2d(x, torch.zeros(1, 18, 4, 4), torch.ones(5, 8, 3, 3), padding=1)
        return self.enlarge(x)


def test_counts_any_block_by_the_operators_it_runs():
    cost = measure_cost(Unprepared(), 32)
    layers = 16 * (8 * 3 * 64 + 4 * 8 * 8 + 8 * 4 * 4)
    others = 3 * 16 * 16 * 8 + 16 * 5 * 8 * 9
    assert (cost.gflops, cost.gflops_full) == (2 * layers / 1e9, 2 * (layers + others) / 1e9)


def test_leaves_the_model_and_the_random_state_alone():
    model = build_detector(load_config("improve_yolov8n_visdrone")).train()
    weights, random_state = copy.deepcopy(model.state_dict()), torch.get_rng_state()
    measure_cost(model, 64)
    torch.testing.assert_close(model.state_dict(), weights, rtol=0, atol=0)
    assert all(part.training and not part._forward_hooks for part in model.modules())
    assert torch.equal(torch.get_rng_state(), random_state)
