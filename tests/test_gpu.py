"""The GPU paths. These skip without one."""

import copy
import math

import pytest
import torch

from uav_mmyolo.engine.configs import load_config
from uav_mmyolo.models.checkpoints import build_detector

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")

MAIN_CONFIGS = [
    "yolov8n_visdrone",
    "darfcb_yolov8n_visdrone",
    "improve_yolov8n_visdrone",
    "aerial_yolo_n_visdrone",
]


@pytest.mark.parametrize("name", MAIN_CONFIGS)
def test_losses_and_gradients_are_the_cpus(name):
    torch.manual_seed(0)
    model = build_detector(load_config(name))
    boxes = torch.tensor([[0, 1, 9, 7, 90, 80], [0, 4, 30, 20, 120, 93], [1, 9, 40.5, 11, 150, 77]])
    images = torch.randint(256, (2, 96, 160, 3), dtype=torch.uint8)
    batch = {"inputs": images, "data_samples": {"bboxes_labels": boxes, "ignored": boxes[2:] + 0.25}}
    results = []
    for replica in (copy.deepcopy(model).cuda(), model):
        torch.manual_seed(0)
        with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            losses = replica(**replica.data_preprocessor(batch, True), mode="loss")
            sum(losses.values()).backward()
        gradient = torch.cat([parameter.grad.flatten() for parameter in replica.parameters()])
        results.append((torch.stack(list(losses.values())).cpu(), gradient.cpu()))
    torch.testing.assert_close(results[0][0], results[1][0], rtol=1e-3, atol=0)
    assert (results[0][1] - results[1][1]).norm() < 0.02 * results[1][1].norm()


@pytest.mark.parametrize("precision", ["auto", "float16", "float32"])
@pytest.mark.parametrize("name", MAIN_CONFIGS)
def test_training_resumes_and_scores(cli, tiny_run, name, precision):
    command = ["train", name, *tiny_run, f"optim_wrapper.precision={precision}", "--json"]
    assert cli(*command, "--epochs", 3).code == 0
    run = cli(*command, "--epochs", 6, "--resume").json()
    history = torch.load(run["last"], weights_only=True)["training"]["state"]["history"]
    assert math.isfinite(history[-1]["loss"])
    tested = cli("test", run["best"], "--json").json()
    assert tested["coco"]["AP50"] == pytest.approx(run["scores"]["coco"]["AP50"], abs=5e-3)
