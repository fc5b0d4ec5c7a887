"""The three main configs train. This file also runs on the older stack with compiled mmcv."""

import pytest


@pytest.mark.parametrize(
    ("name", "parameters"),
    [("yolov8n", 3_012_782), ("darfcb_yolov8n", 4_209_542), ("improve_yolov8n", 3_827_744)],
)
def test_the_loss_falls(cli, last_of, drawn_data, tmp_path, name, parameters):
    config = f"{name}_visdrone"
    assert cli("info", config, "--imgsz", 64, "--json").json()["params"] == parameters
    options = ["--data", drawn_data, "--imgsz", 96, "--batch-size", 4, "--epochs", 5, "--work-dir", tmp_path]
    faster = ["--cfg-options", "optim_wrapper.nominal_batch_size=4", "train_cfg.val_interval=5"]
    done = cli("train", config, *options, *faster, "--json")
    assert done.code == 0, done.err
    history = last_of(tmp_path)["training"]["state"]["history"]
    assert history[-1]["loss"] < history[0]["loss"]
    assert cli("test", tmp_path / "best.pth", "--json").json()["coco"]["AP"] == pytest.approx(
        done.json()["scores"]["coco"]["AP"], abs=1e-3
    )
