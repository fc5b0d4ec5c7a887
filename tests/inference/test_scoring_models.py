import json
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from uav_mmyolo.engine.testing import score_model

TOOL = Path(__file__).resolve().parents[2] / "tools" / "test.py"


def test_classes_match_by_name_and_result_files_score_the_same(cli, checkpoint, self_labelled):
    scores = cli("test", checkpoint, "--data", self_labelled, "--out", "out", "--json").json()
    assert list(scores) == ["visdrone", "coco", "yolo"] and scores["coco"]["AP50"] > 0.3
    assert cli("score", "out/results.json", "--data", self_labelled, "--json").json() == scores
    assert Path("out/pr_curves.png").is_file()


def test_never_writes_into_the_data(cli, checkpoint, self_labelled):
    result = cli("test", checkpoint, "--data", self_labelled, "--out", self_labelled / "out")
    assert result.code == 1 and not (self_labelled / "out").exists()


def test_absent_training_data_asks_for_it(cli, checkpoint):
    assert "--data" in cli("test", checkpoint).err


def test_an_unlabelled_split_gets_result_files_only(cli, checkpoint, self_labelled):
    shutil.copytree(self_labelled, "data")
    shutil.copytree("data/images/val", "data/images/test")
    Path("data/data.yaml").write_text("names: [boat, car]\nval: images/val\ntest: images/test\n")
    result = cli("test", checkpoint, "--data", "data", "--split", "test", "--out", "out", "--json")
    assert (result.code, result.json()) == (0, {})
    assert [path.name for path in Path("out").iterdir()] == ["results.json"]
    assert len({row["image_id"] for row in json.loads(Path("out/results.json").read_text())}) == 3


@pytest.mark.parametrize("tile", [0, 200])
def test_no_cap_costs_score_in_a_crowd(patch_finder, paint, tmp_path, tile):
    boxes = np.array([[x, y, x + 4, y + 4] for x in range(0, 318, 6) for y in range(0, 318, 6)])
    for folder in ("images", "labels"):
        (tmp_path / folder / "val").mkdir(parents=True)
    (tmp_path / "data.yaml").write_text("names: [red, =green]\nval: images/val\n")
    cv2.imwrite(str(tmp_path / "images/val/a.png"), paint((320, 320), boxes))
    (tmp_path / "labels/val/a.txt").write_text(
        "".join(f"0 {(x + 2) / 320} {(y + 2) / 320} {4 / 320} {4 / 320}\n" for x, y in boxes[:, :2])
    )
    result = score_model(patch_finder, tmp_path, tile=tile)
    assert len(result.detections[0]) == 2809 and result.scores["yolo"]["AP50"] > 0.99


@pytest.mark.parametrize("ranks", [2, 4])
def test_ranks_give_the_scores_of_one_process(checkpoint, self_labelled, tmp_path, ranks):
    """Three images: two ranks share them unevenly, and one of four gets none."""
    launch = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    words = [
        TOOL,
        "yolov8n_visdrone",
        checkpoint,
        "--data",
        self_labelled,
        "--work-dir",
        tmp_path / "out",
        "--json",
    ]
    options = ["--launcher", "pytorch", "--cfg-options", "widen_factor=0.125"]
    run = subprocess.run(
        [*launch, f"--nproc-per-node={ranks}", *words, *options], capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert json.loads(run.stdout) == score_model(checkpoint, self_labelled).scores
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
