"""Checkpoints describe themselves, and opening one runs none of its code."""

import os
import resource
from pathlib import Path

import numpy as np
import pytest
import torch
from mmdet.apis import DetInferencer
from mmengine.logging import HistoryBuffer
from mmengine.runner import CheckpointLoader

from uav_mmyolo.compat.torch_files import load_plain_data
from uav_mmyolo.engine.configs import load_config
from uav_mmyolo.errors import UserError
from uav_mmyolo.models.checkpoints import build_detector, load_detector, make_checkpoint, save_checkpoint


@pytest.fixture
def checkpoint():
    config = load_config(
        "improve_yolov8n_visdrone", {"widen_factor": 0.125, "classes": ("ü", "b"), "imgsz": 96}
    )
    return make_checkpoint(config, build_detector(config).state_dict())


def saved(checkpoint, tmp_path):
    save_checkpoint(checkpoint, tmp_path / "model.pth")
    return tmp_path / "model.pth"


def test_a_checkpoint_rebuilds_its_own_model(checkpoint, tmp_path):
    path = saved(checkpoint, tmp_path)
    assert torch.load(path, weights_only=True)["meta"]["format_version"] == 1
    model, config = load_detector(path)
    assert (config.classes, config.imgsz, config.test_dataloader.dataset.pipeline[1].imgsz) == (
        ("ü", "b"),
        96,
        96,
    )
    torch.testing.assert_close(dict(model.state_dict()), checkpoint["state_dict"])


def test_a_later_format_asks_for_an_upgrade(checkpoint, tmp_path):
    checkpoint["meta"]["format_version"] = 2
    with pytest.raises(UserError, match=r"version 2\. Upgrade"):
        load_detector(saved(checkpoint, tmp_path))


@pytest.mark.parametrize(
    "part",
    [
        {"type": "this.Anything"},
        {"type": "this"},
        {"type": "SPPF", "_scope_": "this"},
        {"type": "mmdet.KnowledgeDistillationSingleStageDetector"},
        {"type": "print('ran')"},
    ],
)
def test_a_description_may_name_only_registered_parts(checkpoint, tmp_path, capsys, part):
    checkpoint["meta"]["model"]["backbone"]["pooling"] = part
    with pytest.raises(UserError, match="not registered or not safe"):
        load_detector(saved(checkpoint, tmp_path))
    assert capsys.readouterr().out == ""  # Importing `this` prints.


def test_a_description_cannot_link_past_the_checks(checkpoint, tmp_path):
    checkpoint["meta"]["model"]["test_cfg"]["nms"] = "${data_root}"
    with pytest.raises(UserError, match="description of its model is damaged"):
        load_detector(saved(checkpoint, tmp_path))


def test_pickled_code_is_refused(tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    with pytest.raises(UserError, match="would run code"):
        load_plain_data(saved({"state_dict": MakesFolder()}, tmp_path))
    assert not (tmp_path / "ran").exists()


def test_a_stock_checkpoint_opens_without_its_log_history(tmp_path):
    hub = {"log_scalars": {"train/loss": HistoryBuffer([1.0, 2.0], [1, 1])}, "runtime_info": {"epoch": 3}}
    stock = {"state_dict": {"w": torch.ones(2)}, "message_hub": hub, "optimizer": {"lr": np.float64(0.5)}}
    loaded = CheckpointLoader.load_checkpoint(str(saved(stock, tmp_path)))
    assert loaded["message_hub"] == {"log_scalars": {}, "runtime_info": {"epoch": 3}}
    assert (loaded["state_dict"]["w"].tolist(), loaded["optimizer"]["lr"]) == ([1, 1], 0.5)


def test_the_inferencer_does_not_execute_a_stored_config(tmp_path):
    stock = {"state_dict": {}, "meta": {"cfg": f"open({str(tmp_path / 'ran')!r}, 'w')"}}
    with pytest.raises(UserError, match="does not describe its model"):
        DetInferencer(weights=str(saved(stock, tmp_path)), device="cpu")
    assert not (tmp_path / "ran").exists()


def test_a_failed_write_leaves_the_last_good_file(checkpoint, tmp_path):
    path = saved({"good": True}, tmp_path)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        with pytest.raises(UserError, match="is intact"):
            save_checkpoint(checkpoint, path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert load_plain_data(path) == {"good": True}
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("content", [b"", b"not a checkpoint", Path(__file__).read_bytes()], ids=len)
def test_other_files_get_a_message(tmp_path, content):
    (tmp_path / "model.pth").write_bytes(content)
    with pytest.raises(UserError, match="is damaged"):
        load_detector(tmp_path / "model.pth")
