"""Runs that are really killed go on to the weights of a run that never was."""

import csv
import signal
import sys

import pytest
import torch

from uav_mmyolo.cli.main import main


@pytest.fixture(scope="module")
def arguments(faulty_config, tiny_run):
    # Eight epochs of four batches. The last two are without mosaic.
    return ["train", str(faulty_config), "--epochs", "8", *tiny_run]


@pytest.fixture(scope="module")
def undisturbed(arguments, tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    assert main([*arguments, "--work-dir", str(folder)]) == 0
    return folder


def timeless_history(folder):
    with (folder / "history.csv").open() as file:
        return [{**row, "seconds": None} for row in csv.DictReader(file)]


@pytest.mark.parametrize(
    ("number", "batch", "code", "saved_batches"),
    [
        (signal.SIGINT, 0, 130, 2),  # Within the first epoch.
        (signal.SIGTERM, 25, 143, 26),  # After mosaic was switched off.
        (signal.SIGKILL, 10, -9, 8),
    ],
)
def test_a_killed_run_resumes_exactly(
    cli, launch, last_of, arguments, undisturbed, tmp_path, number, batch, code, saved_batches
):
    folder = tmp_path / "run"
    command = [sys.executable, "-m", "uav_mmyolo", *arguments, "train_dataloader.num_workers=1"]
    fault = f"signal {int(number)} at {batch} on 0"
    killed = launch(*command, "--work-dir", folder, FAULT=fault)
    assert (killed.returncode, "Traceback" in killed.stderr) == (code, False), killed.stderr
    assert last_of(folder)["training"]["state"]["batches"] == saved_batches

    assert cli(*arguments[:2], "--resume", "--work-dir", folder).code == 0  # It remembers its options.
    resumed, expected = last_of(folder), last_of(undisturbed)
    for checkpoint in (resumed, expected):
        checkpoint["best"] = torch.load((folder if checkpoint is resumed else undisturbed) / "best.pth")
    for part in (
        lambda c: c["state_dict"],
        lambda c: c["training"]["weights"],
        lambda c: c["best"]["state_dict"],
    ):
        torch.testing.assert_close(part(resumed), part(expected), rtol=0, atol=0)
    assert expected["state_dict"]["bbox_head.loss_bbox.mean_iou_loss"] != 1
    assert resumed["training"]["state"]["closing"]
    assert timeless_history(folder) == timeless_history(undisturbed)
    assert [row["epoch"] for row in timeless_history(folder)] == list("12345678")
    assert not (folder / ".frames").exists()


def test_resuming_a_finished_run_changes_nothing(cli, arguments, undisturbed):
    before = (undisturbed / "last.pth").read_bytes()
    assert cli(*arguments, "--resume", undisturbed / "last.pth", "--json").json()["epochs"] == 8
    assert (undisturbed / "last.pth").read_bytes() == before


def test_resuming_with_another_model_is_refused(cli, undisturbed):
    done = cli("train", "yolov8n_visdrone", "--resume", "--work-dir", undisturbed)
    assert (done.code, "another model" in done.err) == (1, True)


def test_a_run_can_be_made_longer(cli, last_of, tiny_run, tmp_path):
    assert cli("train", "yolov8n_visdrone", "--epochs", 1, *tiny_run).code == 0
    assert cli("train", "yolov8n_visdrone", "--epochs", 2, "--resume", "--json").json()["epochs"] == 2
    assert last_of(tmp_path / "work_dirs" / "yolov8n_visdrone")["training"]["state"]["batches"] == 8


def test_options_given_on_resuming_are_remembered_too(cli, faulty_config, tiny_run, monkeypatch):
    assert cli("train", faulty_config, "--epochs", 1, *tiny_run).code == 0
    monkeypatch.setenv("FAULT", "memory 0 at 8 on 0")
    assert cli("train", faulty_config, "--epochs", 3, "--resume").code == 1
    monkeypatch.delenv("FAULT")
    assert cli("train", faulty_config, "--resume", "--json").json()["epochs"] == 3


def test_a_run_that_died_before_its_first_last_pth_starts_again(cli, tiny_run, tmp_path):
    assert cli("train", "yolov8n_visdrone", "--epochs", 1, *tiny_run, "--work-dir", "run").code == 0
    (tmp_path / "run" / "last.pth").unlink()
    assert cli("train", "yolov8n_visdrone", "--resume", "--work-dir", "run", "--json").json()["epochs"] == 1


def test_a_setting_given_again_outranks_the_option_that_first_set_it(cli, tiny_run):
    assert cli("train", "yolov8n_visdrone", "--epochs", 1, *tiny_run).code == 0
    done = cli("train", "yolov8n_visdrone", "--resume", "--json", "--cfg-options", "max_epochs=2")
    assert done.json()["epochs"] == 2


def test_a_resumed_runs_config_starts_another_run(cli, last_of, tiny_run, tmp_path):
    assert cli("train", "yolov8n_visdrone", "--epochs", 1, *tiny_run, "--work-dir", "run").code == 0
    assert cli("train", "yolov8n_visdrone", "--epochs", 2, "--resume", "--work-dir", "run").code == 0
    assert cli("train", "run/config.py", "--epochs", 1, "--work-dir", "new").code == 0
    assert last_of(tmp_path / "new")["training"]["state"]["batches"] == 4
