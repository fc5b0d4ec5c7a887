"""The zoo, and upstream's own entry points with our configs and checkpoints."""

import numpy as np
import pytest
import torch
import yaml
from mmdet.apis import DetInferencer, inference_detector, init_detector
from mmengine import Config, hub
from mmengine.registry import RUNNERS

from uav_mmyolo import Detector
from uav_mmyolo.cli.main import main
from uav_mmyolo.engine.configs import load_config
from uav_mmyolo.inference.runtimes import open_runtime
from uav_mmyolo.models.checkpoints import build_detector
from uav_mmyolo.paths import CONFIG_ROOT, shipped_configs


def test_the_zoo_lists_every_config_and_marks_the_papers_scores():
    metafiles = yaml.safe_load((CONFIG_ROOT.parent / "model-index.yml").read_text())["Import"]
    entries = [
        e for name in metafiles for e in yaml.safe_load((CONFIG_ROOT.parent / name).read_text())["Models"]
    ]
    listed = {entry["Name"]: CONFIG_ROOT.parent / entry["Config"] for entry in entries}
    assert listed == {name: path for name, path in shipped_configs().items() if path.parent.name != "demo"}
    for entry in entries:
        assert "Weights" in entry or all(
            key.startswith("Paper ") for result in entry.get("Results", []) for key in result["Metrics"]
        )
        parameters = build_detector(load_config(entry["Name"])).parameters()
        assert sum(map(torch.numel, parameters)) == entry["Metadata"]["Parameters"], entry["Name"]


def test_the_hub_builds_our_models():
    model = hub.get_model("uav_mmyolo::darfcb_yolov8n_visdrone.py")
    assert sum(map(torch.numel, model.parameters())) == 4_209_542
    assert (
        hub.get_config("uav_mmyolo::ablations/wiou_yolov8n_visdrone.py").model.bbox_head.loss_bbox.version
        == 3
    )


@pytest.fixture(scope="module")
def run(tiny_run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    assert (
        main(["train", "darfcb_yolov8n_visdrone", *tiny_run, "--epochs", "2", "--work-dir", str(folder)]) == 0
    )
    return folder


@pytest.mark.filterwarnings("ignore")
def test_upstreams_inference_gives_our_detections(run, drawn_data, tmp_path):
    config, weights = str(run / "config.py"), str(run / "best.pth")
    image = str(next((drawn_data / "images" / "val").iterdir()))
    expected = Detector(open_runtime(run / "best.pth", float32=True), conf=0.001)(image)

    found = inference_detector(init_detector(config, weights, device="cpu"), image).pred_instances
    results = [(found.bboxes[0], found.scores[0])]
    for arguments in ({"model": config, "weights": weights}, {"weights": weights}):
        inferencer = DetInferencer(**arguments, device="cpu", show_progress=False)
        found = inferencer(image, out_dir=str(tmp_path))["predictions"][0]
        results.append((found["bboxes"][0], found["scores"][0]))
    for box, score in results:
        assert float(score) == pytest.approx(expected.scores[0], rel=0.02)
        assert np.abs(expected.xyxy - np.asarray(box)).max(1).min() < 1


def test_upstreams_tools_can_train_and_test_our_config(run, tmp_path):
    config = Config.fromfile(run / "config.py")
    config.merge_from_dict({"work_dir": str(tmp_path), "train_cfg.max_epochs": 1})
    trainer = RUNNERS.build(config)
    trainer.train()
    config.load_from = str(tmp_path / "best.pth")
    assert RUNNERS.build(config).test() == trainer.best_scores
