import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import torch

ROOT = Path(__file__).parents[2]

FAULTS = '''
import os, signal
import torch
from mmengine.hooks import Hook
from mmengine.registry import HOOKS


@HOOKS.register_module(force=True)
class Fault(Hook):
    """Does what the variable FAULT says, as in "signal 15 at 5 on 0": at batch 5, on rank 0."""

    def before_train_iter(self, runner, batch_idx, data_batch=None):
        kind, amount, _, first, _, rank = os.environ.get("FAULT", "none 0 at 0 on 0").split()
        late_by = runner.iter - int(first)
        if runner.rank != int(rank) or late_by < 0:
            return
        if kind == "signal" and late_by == 0:
            os.killpg(0, int(amount))
        if kind == "error":
            raise ValueError("this rank is broken")
        if kind == "memory":
            torch.empty(2**60, dtype=torch.uint8)
        if kind == "nan" and late_by < int(amount):
            data_batch["inputs"] = data_batch["inputs"] * float("nan")
        if kind == "empty":
            data_batch["data_samples"]["bboxes_labels"] = torch.zeros(0, 6)
'''


@pytest.fixture(scope="session")
def faulty_config(tmp_path_factory):
    """Paper 2's model, which has the most state, with a hook that breaks the run on request."""
    folder = tmp_path_factory.mktemp("config")
    (folder / "faults.py").write_text(FAULTS)
    (folder / "faulty.py").write_text(
        "_base_ = 'uav_mmyolo::improve_yolov8n_visdrone.py'\n"
        "custom_imports = dict(imports=['faults'])\n"
        "custom_hooks = [dict(type='Fault')]\n"
        "model = dict(bbox_head=dict(loss_bbox=dict(momentum=0.1)))\n"
    )
    return folder / "faulty.py"


@pytest.fixture(scope="session")
def launch():
    """Run a program in a session of its own, and check that none of its processes outlives it."""

    def run(*command, **variables):
        environment = os.environ | {"PYTHON": sys.executable, "PYTHONPATH": str(ROOT)} | variables
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        words = [str(word) for word in command]
        with subprocess.Popen(words, cwd=ROOT, env=environment, start_new_session=True, **pipes) as process:
            try:
                out, err = process.communicate(timeout=240)
            finally:
                process.kill()
        _, alive = psutil.wait_procs([p for p in psutil.process_iter() if _runs_in(p, process.pid)], 2)
        assert alive == []
        return subprocess.CompletedProcess(words, process.returncode, out, err)

    return run


def _runs_in(process, session):
    try:
        return os.getsid(process.pid) == session and process.status() != psutil.STATUS_ZOMBIE
    except (OSError, psutil.Error):
        return False


@pytest.fixture(scope="session")
def last_of():
    return lambda folder: torch.load(folder / "last.pth", weights_only=True)
