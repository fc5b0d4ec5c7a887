"""The shipped weights, by name."""

import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
import torch
import yaml
from mmengine import hub

from uav_mmyolo import Detector, weights
from uav_mmyolo.paths import CONFIG_ROOT

NAME = "aerial_yolo_n"
FILE = weights.FOLDER / f"{NAME}.pth"


def test_the_file_is_small_and_names_no_machine():
    checkpoint = torch.load(FILE, weights_only=True)
    assert FILE.stat().st_size <= 8e6
    assert set(checkpoint) == {"meta", "state_dict"}
    assert checkpoint["meta"]["data_root"] == "visdrone-mini"


def test_the_zoo_gives_the_scores_that_test_does(cli, shared_data):
    entries = yaml.safe_load((CONFIG_ROOT / "metafile.yml").read_text())["Models"]
    (entry,) = (entry for entry in entries if entry.get("Weights") == NAME)
    scores = cli("test", NAME, "--data", shared_data / "visdrone-mini", "--json").json()
    stated = entry["Results"][0]["Metrics"]
    assert {
        f"{protocol} {key}": 100 * scores[protocol][key] for protocol in scores for key in ("AP50", "AP")
    } == (pytest.approx(stated, abs=0.1))


@pytest.mark.parametrize("given", [NAME, FILE])
def test_an_export_lands_in_the_current_folder_and_agrees(cli, tmp_path, drawn_data, given):
    before = set(weights.FOLDER.iterdir())
    assert cli("export", given, "--format", "onnx").code == 0
    assert set(weights.FOLDER.iterdir()) == before
    image = cv2.imread(str(min((drawn_data / "images" / "val").iterdir())))
    named, exported = (
        Detector(model, conf=0.01, imgsz=160, float32=True)(image)
        for model in (NAME, tmp_path / f"{NAME}.onnx")
    )
    assert len(named) > 0
    assert "non-commercial" in Detector(tmp_path / f"{NAME}.onnx").card.licence
    np.testing.assert_allclose(exported.xyxy[0], named.xyxy[0], atol=0.05)


def test_fine_tuning_on_other_classes_starts_from_them(cli, tmp_path, drawn_data):
    still = ["optim_wrapper.optimizer.lr=1e-9", "optim_wrapper.optimizer.adamw_lr=1e-9"]
    budget = ["--data", drawn_data, "--epochs", 1, "--imgsz", 64, "--work-dir", "run", "--cfg-options"]
    assert cli("train", "aerial_yolo_n_visdrone", "--weights", NAME, *budget, *still).code == 0
    start, tuned = (torch.load(path, weights_only=True) for path in (FILE, tmp_path / "run" / "best.pth"))
    layer = "bbox_head.head_module.hidden.0.weight"
    torch.testing.assert_close(tuned["state_dict"][layer], start["state_dict"][layer])
    assert tuned["meta"]["dataset_meta"]["classes"] != start["meta"]["dataset_meta"]["classes"]

    assert cli("train", "aerial_yolo_n_visdrone", "--resume", "--work-dir", "run", "--epochs", 2).code == 0
    resumed = torch.load(tmp_path / "run" / "last.pth", weights_only=True)
    assert resumed["meta"]["licence"] == tuned["meta"]["licence"] == start["meta"]["licence"]


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        ([NAME], "Give aerial_yolo_n_visdrone"),
        (["yolov8n_visdrone", "--weights", NAME], "Use aerial_yolo_n_visdrone"),
        (["aerial_yolo_n_visdrone", "--weights", "aerial_yolo"], f"shipped weights: {NAME}"),
    ],
)
def test_a_slip_in_fine_tuning_names_the_remedy(cli, drawn_data, words, remedy):
    done = cli("train", *words, "--data", drawn_data, "--epochs", 1, "--imgsz", 64)
    assert (done.code, remedy in done.err) == (1, True)


def test_the_hub_loads_them():
    model = hub.get_model("uav_mmyolo::aerial_yolo_n_long_visdrone.py", pretrained=True)
    torch.testing.assert_close(model.state_dict(), torch.load(FILE, weights_only=True)["state_dict"])


def test_a_users_own_file_of_that_name_comes_first(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert weights.find_model(Path(NAME)) == FILE
    Path(NAME).touch()
    assert weights.find_model(Path(NAME)) == Path(NAME)


def test_a_run_folder_of_that_name_is_ambiguous(cli, tmp_path, drawn_data):
    (tmp_path / NAME).mkdir()
    assert weights.find_model(Path(NAME)) == FILE
    shutil.copy(FILE, tmp_path / NAME / "best.pth")
    done = cli("predict", NAME, drawn_data / "images" / "val")
    assert done.code == 1
    assert f"{NAME}/best.pth" in done.err
