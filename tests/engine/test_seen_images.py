import shutil
from pathlib import Path

import pytest


def test_test_scores_unseen_images_apart_after_fine_tuning_and_export(cli, tiny_run, drawn_data):
    def scores(model, data):
        return cli("test", model, "--data", data, "--json").json()["coco"]

    assert cli("train", "yolov8n_visdrone", "--epochs", 1, *tiny_run, "--work-dir", "first").code == 0
    shutil.copytree(drawn_data, "other", ignore=shutil.ignore_patterns("train"))
    for kind in ("images", "labels"):
        shutil.copytree(drawn_data / kind / "val", f"other/{kind}/train")
    shutil.copytree(drawn_data, "leaky")
    for kind in ("images", "labels"):
        for file in sorted((drawn_data / kind / "train").iterdir())[:3]:
            shutil.copy(file, f"leaky/{kind}/val/renamed-{file.name}")

    clean, leaky = scores("first/best.pth", drawn_data), scores("first/best.pth", "leaky")
    assert "seen_share" not in clean and leaky["seen_share"] == 3 / 8
    assert {key: leaky[f"unseen_{key}"] for key in clean} == pytest.approx(clean)
    assert "trained on 3 of the 8" in cli("test", "first/best.pth", "--data", "leaky", "--out", "out").out
    assert Path("out/seen_in_training.txt").read_text().count("renamed-") == 3

    tuning = ["--data", "other", "--weights", "first/best.pth", "--work-dir", "second"]
    assert cli("train", "yolov8n_visdrone", "--epochs", 1, *tiny_run, *tuning).code == 0
    assert cli("export", "second/best.pth", "--format", "onnx").code == 0
    all_seen = scores("second/best.onnx", "leaky")
    assert (all_seen["seen_share"], all_seen["unseen_AP"]) == (1, None)
