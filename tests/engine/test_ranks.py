"""Real ranks, started by the scripts in tools/."""

import json
import os
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

EXACT = ["optim_wrapper.precision=float32", "optim_wrapper.nominal_batch_size=16"]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return str(probe.getsockname()[1])


def test_four_ranks_step_as_one_process_summing_four_batches(cli, launch, last_of, tiny_run, tmp_path):
    options = [*tiny_run, *EXACT, "optim_wrapper.max_grad_norm=1e9", "--epochs", "1"]
    ranks = launch(
        "tools/dist_train.sh", "yolov8n_visdrone", 4, *options, "--work-dir", tmp_path / "4", "--json"
    )
    assert ranks.returncode == 0, ranks.stderr
    assert json.loads(ranks.stdout)["epochs"] == 1
    assert cli("train", "yolov8n_visdrone", *options, "--work-dir", tmp_path / "1").code == 0

    # After one step, SGD's momentum is the gradient.
    four, one = (
        torch.cat(
            [
                s["momentum_buffer"].flatten()
                for s in checkpoint["training"]["optimiser"]["optimizer"]["state"].values()
            ]
        )
        for checkpoint in (last_of(tmp_path / "4"), last_of(tmp_path / "1"))
    )
    assert (four - one).norm() < 1e-3 * one.norm()
    assert one.norm() > 1
    rows = [last_of(tmp_path / name)["training"]["state"]["history"][0] for name in "41"]
    assert rows[0]["lr"] == rows[1]["lr"] > 0


def test_two_machines_train_though_one_has_no_boxes(launch, last_of, faulty_config, tiny_run, tmp_path):
    command = ["tools/dist_train.sh", faulty_config, 1, *tiny_run, "--epochs", 2, "--work-dir", tmp_path]
    variables = {"NNODES": "2", "PORT": free_port(), "FAULT": "empty 0 at 0 on 1", "OMP_NUM_THREADS": "1"}
    with ThreadPoolExecutor() as pool:
        machines = list(pool.map(lambda node: launch(*command, NODE_RANK=node, **variables), "01"))
    assert [machine.returncode for machine in machines] == [0, 0], machines[0].stderr + machines[1].stderr
    training = last_of(tmp_path)["training"]
    assert training["state"]["steps"] == 4
    assert 0.8 < training["weights"]["bbox_head.loss_bbox.mean_iou_loss"] < 1


def test_one_failing_rank_ends_the_job_with_its_error(launch, faulty_config, tiny_run, tmp_path):
    done = launch(
        "tools/dist_train.sh", faulty_config, 2, *tiny_run, "--work-dir", tmp_path, FAULT="error 0 at 3 on 1"
    )
    assert done.returncode != 0
    assert "this rank is broken" in done.stderr


@pytest.fixture
def slurm(tmp_path):
    """An `srun` that records its options and runs one task here."""
    (tmp_path / "scontrol").write_text("#!/bin/sh\necho 127.0.0.1\n")
    (tmp_path / "srun").write_text(
        f'#!/bin/bash\nwhile [[ $1 == --* ]]; do echo "$1" >> {tmp_path}/options; shift; done\n'
        'SLURM_PROCID=0 SLURM_NTASKS=1 SLURM_LOCALID=0 SLURM_NODELIST=here exec "$@"\n'
    )
    for name in ("scontrol", "srun"):
        (tmp_path / name).chmod(0o755)
    return {"PATH": f"{tmp_path}:{os.environ['PATH']}", "GPUS": "1", "MASTER_PORT": free_port()}


def test_the_slurm_scripts_train_and_score(launch, slurm, tiny_run, tmp_path):
    job, run = ["gpu", "my job", "yolov8n_visdrone"], tmp_path / "run"
    trained = launch("tools/slurm_train.sh", *job, run, *tiny_run, "--epochs", 1, "--json", **slurm)
    assert trained.returncode == 0, trained.stderr
    assert {"--partition=gpu", "--job-name=my job", "--ntasks=1"} <= set(
        (tmp_path / "options").read_text().splitlines()
    )
    job[2] = run / "config.py"
    tested = launch(
        "tools/slurm_test.sh", *job, run / "best.pth", "--out", tmp_path / "out", "--json", **slurm
    )
    assert json.loads(tested.stdout)["coco"]["AP"] == pytest.approx(
        json.loads(trained.stdout)["scores"]["coco"]["AP"], abs=1e-3
    )
