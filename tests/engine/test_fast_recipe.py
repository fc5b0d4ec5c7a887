"""Crops and Muon, through the commands."""

import signal
import sys
from pathlib import Path
from unittest.mock import MagicMock

import numpy as np
import pytest
import torch

from uav_mmyolo.datasets.readers import read_dataset
from uav_mmyolo.datasets.records import ImageRecord, Split
from uav_mmyolo.engine.configs import load_config
from uav_mmyolo.engine.pretrained import Pretrained
from uav_mmyolo.engine.runner import _automatic_batch_size
from uav_mmyolo.engine.training import _fit_imgsz_to_objects
from uav_mmyolo.models.checkpoints import build_detector

AERIAL = "aerial_yolo_n_visdrone"


@pytest.mark.parametrize("name", ["yolov8n", "darfcb_yolov8n", "improve_yolov8n", "aerial_yolo_n"])
def test_any_model_can_take_the_recipe(name, tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(
        '_base_ = "uav_mmyolo::_base_/fast_recipe.py"\n'
        f'model = dict(_borrow_="uav_mmyolo::{name}_visdrone.py")'
    )
    configs = [load_config(source, {"widen_factor": 0.5}) for source in (path, f"{name}_visdrone")]
    mine, theirs = ({key: t.shape for key, t in build_detector(c).state_dict().items()} for c in configs)
    assert mine == theirs
    assert configs[0].model.train_cfg.assigner.min_side > 8


def test_it_learns_from_crops_what_it_finds_in_whole_frames(cli, drawn_data):
    options = ["--imgsz", 256, "--epochs", 25, "--batch-size", 4, "--json"]
    options += ["--cfg-options", "optim_wrapper.nominal_batch_size=4", "train_cfg.val_interval=25"]
    assert cli("train", AERIAL, "--data", drawn_data, *options).json()["scores"]["coco"]["AP50"] > 0.5


def test_large_objects_lower_the_size_unless_it_is_given(cli, last_of, drawn_data, tmp_path):
    records = read_dataset(drawn_data).split("train").records
    sides = np.concatenate([(r.xyxy[:, 2:] - r.xyxy[:, :2]).prod(1) ** 0.5 / max(r.size_wh) for r in records])
    limit = f"median_object_range=0,{384 * np.median(sides)}"
    command = ["train", AERIAL, "--data", drawn_data, "--epochs", 1, "--cfg-options", limit, "--work-dir"]
    assert "scaled to 384 px" in cli(*command, tmp_path / "a").err
    assert cli(*command, tmp_path / "a", "--resume").code == 0
    assert cli(*command, tmp_path / "b", "--imgsz", 416).code == 0
    assert [last_of(tmp_path / name)["meta"]["imgsz"] for name in "ab"] == [384, 416]


@pytest.mark.parametrize(
    ("long_side", "side", "expected"),
    [(1920, 35, 1536), (640, 3, 1536), (4000, 20, 2816), (8000, 10, 4096), (500, 200, 320)],
)
def test_the_size_that_suits_the_objects(long_side, side, expected):
    box, zero = np.array([[0.0, 0, side, side]]), np.zeros(1, np.int64)
    config = load_config(AERIAL, {"source_long_side": long_side})
    _fit_imgsz_to_objects(
        config, Split("train", [ImageRecord(Path("a"), 0, (long_side, 400), box, zero, zero)])
    )
    assert config.train_dataloader.dataset.pipeline[0].imgsz == config.imgsz == expected


@pytest.mark.parametrize(
    ("images", "crop_size", "on_gpu", "expected"),
    [(6471, 224, False, 16), (6471, 224, True, 128), (6471, 1024, True, 8), (20, 224, True, 16)],
)
def test_the_automatic_batch(images, crop_size, on_gpu, expected):
    dataset = MagicMock(crop_size=crop_size, samples_per_image=25, __len__=lambda _: images)
    assert _automatic_batch_size(dataset, 1536, on_gpu) == expected


def test_a_stopped_run_resumes_exactly(cli, launch, last_of, faulty_config, drawn_data, tmp_path):
    config = faulty_config.with_name("faulty_aerial.py")
    config.write_text(
        faulty_config.read_text().replace("improve_yolov8n_visdrone", AERIAL).split("model =")[0]
    )
    command = ["train", config, "--data", drawn_data, "--imgsz", 320, "--epochs", 2, "--work-dir"]
    stopped = launch(
        sys.executable, "-m", "uav_mmyolo", *command, tmp_path / "a", FAULT="signal 15 at 0 on 0"
    )
    assert stopped.returncode == 128 + signal.SIGTERM, stopped.stderr
    assert cli(*command, tmp_path / "a", "--resume").code == cli(*command, tmp_path / "b").code == 0
    resumed, undisturbed = (last_of(tmp_path / name) for name in "ab")
    torch.testing.assert_close(resumed["state_dict"], undisturbed["state_dict"], rtol=0, atol=0)


def test_two_ranks_share_an_epoch_of_crops(launch, last_of, drawn_data, tmp_path):
    options = ["--data", drawn_data, "--imgsz", 384, "--epochs", 1, "--work-dir", tmp_path]
    done = launch("tools/dist_train.sh", AERIAL, 2, *options)
    assert done.returncode == 0, done.stderr
    # Four crops of 192 px cover each of 16 frames, and each rank takes 16 at a time.
    assert last_of(tmp_path)["training"]["state"]["steps"] == 2


def test_fine_tuning_moves_class_outputs_by_name():
    source, target = (
        build_detector(load_config(AERIAL, {"classes": c})) for c in (("a", "b"), ("c", "b", "a"))
    )
    Pretrained("source", source.state_dict(), ("a", "b")).load_into(target, ("c", "b", "a"))
    old, new = (model.bbox_head.head_module.cls_preds[1].weight for model in (source, target))
    assert torch.equal(new[[2, 1]], old)
