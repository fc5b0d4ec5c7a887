import csv
import json
import statistics

import pytest


def test_one_table_despite_a_failure_and_a_restart(cli, tiny_run, tmp_path):
    (tmp_path / "broken.py").write_text(
        "_base_ = 'uav_mmyolo::yolov8n_visdrone.py'\nmodel = dict(neck=dict(block=dict(type='Nothing')))\n"
    )
    budget = [*tiny_run, "--epochs", 1, "--work-dir", "table", "--json"]
    first = cli("ablate", "broken.py", "yolov8n_visdrone", *budget)
    assert (first.code, "Nothing is registered as 'Nothing'" in first.err) == (1, True)
    assert [(row["seeds"], row["unfinished"]) for row in first.json()] == [(0, 1), (1, 0)]

    runs = tmp_path / "table" / "yolov8n_visdrone"
    finished = (runs / "seed-0" / "result.json").stat().st_mtime_ns
    (row,) = cli("ablate", "yolov8n_visdrone", "--seeds", 0, 1, "--protocol", "yolo", *budget).json()
    assert (runs / "seed-0" / "result.json").stat().st_mtime_ns == finished
    scores = [json.loads(path.read_text())["scores"]["yolo"]["AP50"] for path in runs.glob("*/result.json")]
    assert (row["AP50"], row["AP50_sd"]) == pytest.approx((statistics.mean(scores), statistics.stdev(scores)))
    with (tmp_path / "table" / "table.csv").open(encoding="utf-8-sig") as file:
        (written,) = csv.DictReader(file)
    assert (written["protocol"], written["seeds"], int(written["parameters"])) == ("yolo", "2", row["params"])

    longer = cli("ablate", "yolov8n_visdrone", *budget, "--epochs", 2)
    assert (longer.code, "other settings (max_epochs, train_cfg)" in longer.err) == (1, True)
