import sys

import pytest
import torch
from filelock import FileLock

from uav_mmyolo.engine.clock import RunClock


def test_a_new_run_never_overwrites_an_earlier_one(cli, tiny_run, tmp_path):
    command = ["train", "yolov8n_visdrone", "--epochs", 1, *tiny_run, "--json"]
    first = tmp_path / cli(*command).json()["last"]
    files = {path: path.read_bytes() for path in first.parent.iterdir() if path.is_file()}
    assert {"best.pth", "config.py", "curves.png", "history.csv", "train_batch.jpg"} <= {
        p.name for p in files
    }
    assert cli(*command, "--seed", 1).json()["last"] == "work_dirs/yolov8n_visdrone-2/last.pth"
    refused = cli(*command, "--work-dir", first.parent)
    assert (refused.code, "Add --resume" in refused.err) == (1, True)
    assert {path: path.read_bytes() for path in files} == files


def test_two_runs_cannot_share_a_folder(launch, tiny_run, tmp_path):
    with FileLock(tmp_path / ".lock"):
        done = launch(sys.executable, "tools/train.py", "yolov8n_visdrone", *tiny_run, "--work-dir", tmp_path)
    assert (done.returncode, "Another run is using" in done.stderr) == (1, True)


def test_a_passing_non_finite_loss_leaves_no_trace(
    cli, last_of, faulty_config, tiny_run, tmp_path, monkeypatch
):
    monkeypatch.setenv("FAULT", "nan 1 at 2 on 0")
    assert cli("train", faulty_config, "--epochs", 2, *tiny_run, "--work-dir", tmp_path).code == 0
    last = last_of(tmp_path)
    assert last["training"]["state"]["steps"] == 3
    assert all(
        t.isfinite().all() for t in [*last["state_dict"].values(), *last["training"]["weights"].values()]
    )
    assert all(row["loss"] < 1e6 for row in last["training"]["state"]["history"])


def test_a_lasting_non_finite_loss_stops_the_run(
    cli, last_of, faulty_config, tiny_run, tmp_path, monkeypatch
):
    monkeypatch.setenv("FAULT", "nan 999 at 4 on 0")
    done = cli("train", faulty_config, "--epochs", 50, *tiny_run, "--work-dir", tmp_path)
    assert (done.code, "not finite 10 steps in a row" in done.err) == (1, True)
    assert all(tensor.isfinite().all() for tensor in last_of(tmp_path)["training"]["weights"].values())


def test_one_slow_step_does_not_end_a_timed_run(cli, last_of, tiny_run, tmp_path, monkeypatch):
    def tick(clock):
        clock.seconds += 40 if clock.seconds == 3 else 1

    monkeypatch.setattr(RunClock, "tick", tick)
    assert cli("train", "yolov8n_visdrone", "--minutes", 1, *tiny_run, "--work-dir", tmp_path).code == 0
    assert 54 < last_of(tmp_path)["training"]["state"]["seconds"] < 61


def test_running_out_of_memory_names_the_option(cli, faulty_config, tiny_run, monkeypatch):
    monkeypatch.setenv("FAULT", "memory 0 at 0 on 0")
    assert "Out of memory. Lower --batch-size" in cli("train", faulty_config, *tiny_run).err


def test_a_batch_that_cannot_fit_is_refused_before_it_is_tried(cli, drawn_data, monkeypatch):
    if torch.cuda.is_available():
        pytest.skip("a GPU reports it by itself")
    monkeypatch.setattr("psutil.virtual_memory", lambda: type("Memory", (), {"total": 2**30}))
    done = cli("train", "yolov8n_visdrone", "--data", drawn_data)
    assert (done.code, "this machine has 1. Lower --batch-size" in done.err) == (1, True)


def test_a_timed_run_goes_through_its_whole_schedule(cli, last_of, tiny_run, tmp_path, monkeypatch):
    def tick(clock):
        clock.seconds += 1

    monkeypatch.setattr(RunClock, "tick", tick)  # A second for each step and each validation.
    assert cli("train", "yolov8n_visdrone", "--minutes", 0.5, *tiny_run, "--work-dir", tmp_path).code == 0
    state = last_of(tmp_path)["training"]["state"]
    rates = [row["lr"] for row in state["history"]]
    assert 26 <= state["seconds"] <= 30
    assert rates[0] < max(rates) > 0.007
    assert rates[-1] < 0.001
    assert state["closing"]
    assert "coco/AP" in state["history"][-1]


def test_without_data_it_says_how_to_get_visdrone(cli, tmp_path):
    done = cli("train", "darfcb_yolov8n_visdrone")
    assert (done.code, "data/visdrone" in done.err, "--data" in done.err) == (1, True, True)
    assert list(tmp_path.iterdir()) == []


def test_a_run_never_writes_into_the_data(cli, tiny_run, drawn_data):
    assert (
        "never written to"
        in cli("train", "yolov8n_visdrone", *tiny_run, "--work-dir", drawn_data / "run").err
    )
    assert not (drawn_data / "run").exists()


def test_tensorboard_gets_each_epoch_once(cli, tiny_run, tmp_path):
    events = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")
    command = [
        "train",
        "yolov8n_visdrone",
        *tiny_run,
        "default_hooks.logger.tensorboard=True",
        "--work-dir",
        tmp_path,
    ]
    assert cli(*command, "--epochs", 1).code == cli(*command, "--epochs", 2, "--resume").code == 0
    board = events.EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    assert [event.step for event in board.Scalars("coco/AP50")] == [1, 2]


@pytest.mark.parametrize(
    ("name", "classes"), [("widerperson", 3), ("voc", 20), ("roboflow-coco", None), ("roboflow-yolo", None)]
)
def test_sample_sets_train_and_score_with_only_their_folder(cli, shared_data, tiny_run, name, classes):
    data = shared_data / name
    run = cli("train", "yolov8n_visdrone", "--epochs", 1, *tiny_run, "--data", data, "--json").json()
    names = torch.load(run["best"], weights_only=True)["meta"]["dataset_meta"]["classes"]
    assert list(names) == cli("data", data, "--no-pictures", "--json").json()["classes"]
    assert classes in (None, len(names))
    tested = cli("test", run["best"], "--json").json()
    assert tested["coco"]["AP50"] == pytest.approx(run["scores"]["coco"]["AP50"], abs=1e-3)


@pytest.mark.parametrize("name", ["faster_rcnn_r50", "yolov6s", "yolov8n_stock_pipeline"])
def test_comparison_detectors_take_the_same_commands(cli, drawn_data, name):
    options = ["--data", drawn_data, "--imgsz", 96, "--batch-size", 8, "--epochs", 1, "--json"]
    if "rcnn" in name:
        options += [
            "--cfg-options",
            "model.train_cfg.rcnn.sampler.num=16",
            "model.test_cfg.rpn.max_per_img=20",
        ]
    run = cli("train", f"{name}_visdrone", *options).json()
    tested = cli("test", run["best"], "--json").json()
    assert tested["coco"]["AP50"] == pytest.approx(run["scores"]["coco"]["AP50"], abs=1e-3)


def test_a_users_own_config_in_the_work_folder_is_kept(cli, tiny_run, tmp_path):
    own, text = tmp_path / "config.py", "_base_ = 'uav_mmyolo::yolov8n_visdrone.py'  # Mine.\n"
    own.write_text(text)
    done = cli("train", own, "--epochs", 1, *tiny_run, "--work-dir", ".")
    assert (done.code, "config.py" in done.err, own.read_text()) == (1, True, text)
